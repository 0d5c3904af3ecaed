# SPDX-License-Identifier: GPL-2.0
"""make fuzz: random programs must do under kdefer what they do in Go.

values, programs        what a program is made of
expressions, generator  make a program from a seed
c_source, go_source     write programs in each language
traces                  builds and runs them, and collects what they did
mismatches, shrink      find a program that fails, and make it small
planted_bugs, planting  the bugs that MUTATE=1 must find, and that check
compare                 the command
"""

# SPDX-License-Identifier: GPL-2.0
"""make fuzz: random programs must do under kdefer what they do in Go, and in a
tracked module a panic must clean up what a plain return does.

values, programs        what a program is made of
expressions, generator  make a program from a seed
c_source, go_source     write programs in each language
traces                  builds and runs them, and collects what they did
mismatches, shrink      find a program that fails, and make it small
cleanup_programs        writes the programs with guards, __free() and locks
cleanup_runs            builds and runs those
planted_bugs, planting  the bugs that MUTATE=1 must find
options                 reads SEED, COUNT and the choice of compiler
"""

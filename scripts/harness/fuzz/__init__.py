# SPDX-License-Identifier: GPL-2.0
"""make fuzz: random programs must do under kdefer what they do in Go.

values, programs      what a program is made of
generator             makes a program from a seed
c_source, go_source   write programs in each language
traces                builds and runs them, and collects what they did
shrink                reduces a program that fails
planted_bugs          the bugs that MUTATE=1 must find
compare               the command
"""

# SPDX-License-Identifier: GPL-2.0
"""make campaign: plants bugs in the kernel's modules, and counts the results.

subjects            the modules, and how their operations fail
planting, wrapping  put the bugs and the entries into their source
snapshots, runs     build a module, and run its workload once for each bug
outcomes            reads from the log what became of a bug
command, tests      the command, and its stage of "make test"
"""

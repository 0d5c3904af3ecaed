# SPDX-License-Identifier: GPL-2.0
"""make campaign: plants bugs in the kernel's modules, and judges the harm.

subjects                  the modules; their workloads are in scripts/guest
planting, building        put the bugs into a module's source, and build it
bugs                      chooses the places, and the hit at which each faults
console, snapshots, runs  run the workload once for each bug
calls                     reads from the log what each call gave
file_model, sector_model  say what a filesystem or a disk must then hold
exfat_volume, damage      compare that with what it does hold
outcomes                  decides whether a run is worse than the oops
command                   the command
"""

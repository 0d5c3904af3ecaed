# SPDX-License-Identifier: GPL-2.0
"""What the two guests of "make demo" must print."""

PARSER_SHOWS = ("-> accepted", "-> No data available", "buffers=0 locked=0",
                "-> Bad address", "a bug was survived", "running: free_buffer",
                "-> Value too large", "-> 0")
DRIVER_SHOWS = ("released: spinlock", "factorial is restarted\n"
                f"   {'cat /dev/factorial':34} -> 120")

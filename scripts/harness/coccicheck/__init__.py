# SPDX-License-Identifier: GPL-2.0
"""make coccicheck: finds misuse of kdefer in the source of a client.

facts.py runs the Coccinelle rules, which describe one function at a time.
escapes.py works out from those facts which calls can panic, and reports.py
turns all that into warnings.
"""

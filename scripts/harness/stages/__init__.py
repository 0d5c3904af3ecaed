# SPDX-License-Identifier: GPL-2.0
"""The stages of "make test". Each module's jobs() lists what it runs."""

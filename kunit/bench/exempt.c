// SPDX-License-Identifier: GPL-2.0
/* Times the kernel's own locks and guards in a file that Kbuild exempts from tracking. */
#include "locks.h"

const struct bench exempt_benches[] = {
	{ "exempt_one_guard", one_guard, .released = 1 },
	{ "exempt_mutex_pair", mutex_pair },
	{ "exempt_mutex_guard", mutex_guard },
	{ "exempt_spin_pair", spin_pair },
	{}
};

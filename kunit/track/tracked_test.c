// SPDX-License-Identifier: GPL-2.0
/* Tests what becomes of all that a skipped frame may hold, in a tracked module. */
#include "holdings.h"

static_assert(__KDEFER_IF_TRACKED);

KT_SUITE("tracked", cases);

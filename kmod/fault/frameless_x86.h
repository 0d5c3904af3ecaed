/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_FRAMELESS_X86_H
#define _KDEFER_FRAMELESS_X86_H

#include "arch/arch.h"

/* Returns where the function that @walk has interrupted keeps its return address, or 0. */
unsigned long kdefer_x86_return_slot(const struct kdefer_walk *walk);

#endif /* _KDEFER_FRAMELESS_X86_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* Arming a recovery. */
#ifndef _KDEFER_ARM_H
#define _KDEFER_ARM_H

#include "arch/arch.h"

/* __kdefer_arm() saves the registers and jumps here, so it returns what this returns. */
asmlinkage __kdefer_direct int kdefer_arm_finish(struct kdefer_record *rec);

#endif /* _KDEFER_ARM_H */

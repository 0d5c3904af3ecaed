/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_IMPL_VERSION_H
#define _LINUX_KDEFER_IMPL_VERSION_H

#include <linux/compiler.h>

#define KDEFER_VERSION "1.0.0"

/*
 * Clients compile in the layouts of record.h and of struct kpanic.  Rename
 * this symbol whenever one of them changes.
 *
 * Every file that includes kdefer refers to it, so the module loader refuses
 * a stale client, and kdefer can tell which modules are its clients.
 */
#define __KDEFER_ABI __kdefer_abi_1

extern const char __KDEFER_ABI;
static const char *const __kdefer_abi_reference __used = &__KDEFER_ABI;

#endif /* _LINUX_KDEFER_IMPL_VERSION_H */

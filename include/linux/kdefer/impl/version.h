/* SPDX-License-Identifier: GPL-2.0 */
/* The version of kdefer, and of the layouts that it shares with its clients. */
#ifndef _LINUX_KDEFER_IMPL_VERSION_H
#define _LINUX_KDEFER_IMPL_VERSION_H

#include <linux/compiler.h>

#define KDEFER_VERSION "1.2.0"

/*
 * Clients compile in the layouts of records, sites, contexts and struct kpanic.
 * Rename this symbol whenever one of those changes.
 *
 * Every file that includes kdefer refers to it, so the module loader refuses
 * a stale client, and kdefer can tell which modules are its clients.
 */
#define __KDEFER_ABI __kdefer_abi_3

extern const char __KDEFER_ABI;
#ifndef __KDEFER_ITSELF
static const char *const __kdefer_abi_reference __used = &__KDEFER_ABI;
#endif

/* A module that refers to this symbol was built with KDEFER_TRACK. */
extern const char __kdefer_tracked;
#ifdef KDEFER_TRACK
static const char *const __kdefer_tracked_reference __used = &__kdefer_tracked;
#endif

#endif /* _LINUX_KDEFER_IMPL_VERSION_H */

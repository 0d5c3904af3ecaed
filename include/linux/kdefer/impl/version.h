/* SPDX-License-Identifier: GPL-2.0 */
/* The version of kdefer, and of the layouts that it shares with its clients. */
#ifndef _LINUX_KDEFER_IMPL_VERSION_H
#define _LINUX_KDEFER_IMPL_VERSION_H

#include <linux/compiler.h>

#define KDEFER_VERSION "2.0.0"

/*
 * Clients compile in the layouts of records, sites, contexts and struct kpanic.
 * Rename this symbol whenever one of those changes.
 *
 * Every file of a client refers to it, so the module loader refuses
 * a stale client, and kdefer can tell which modules are its clients.
 */
#define __KDEFER_ABI __kdefer_abi_5

extern const char __KDEFER_ABI;

#if defined(__KDEFER_EXEMPT)
#error \
	"this file is exempt from tracking by a KDEFER_TRACK_file.o := n line, so it may not use kdefer"
#elif defined(KDEFER_TRACK)
static const char *const __kdefer_abi_reference __used = &__KDEFER_ABI;
#elif !defined(__KDEFER_ITSELF)
#error "a module that uses kdefer must include scripts/kdefer.mk in its Kbuild file"
#endif

#endif /* _LINUX_KDEFER_IMPL_VERSION_H */

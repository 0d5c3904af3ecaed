/* SPDX-License-Identifier: GPL-2.0 */
/* What gcc must be told about functions that defer and recover.  clang needs none of it. */
#ifndef _LINUX_KDEFER_IMPL_COMPILER_H
#define _LINUX_KDEFER_IMPL_COMPILER_H

/* CONFIG_CC_IS_GCC would tell what built the kernel, not what is building this module. */
#if !defined(__clang__) && !defined(__CHECKER__)

/*
 * After a recovery a function only returns, so it reads no local that could be stale.
 * gcc reports this warning where the variable is declared, which may be before any
 * macro of kdefer's, so it cannot be turned off for one function alone.
 */
#pragma GCC diagnostic ignored "-Wclobbered"

/*
 * In a function with a returns_twice call, gcc hoists the target of a paravirt
 * call out of a loop and into a register, where the kernel cannot patch it.  Any
 * optimize pragma turns -fipa-ra back on, which breaks function_graph, so that
 * is turned off again.  Before gcc 12 the pragma resets other options too, so there
 * kdefer.mk puts the option on the command line instead.
 */
#if defined(CONFIG_X86) && defined(CONFIG_PARAVIRT) && !defined(__KDEFER_NO_LOOP_HOISTING)
/* This header declares an inline function twice, and the pragma must not come between. */
#include <linux/math64.h>
#pragma GCC optimize("no-move-loop-invariants", "no-ipa-ra")
#endif

#endif

#endif /* _LINUX_KDEFER_IMPL_COMPILER_H */

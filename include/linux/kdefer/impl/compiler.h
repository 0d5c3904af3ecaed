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
 * gcc lets a goto jump past a variable with a cleanup function, which then runs
 * on garbage.  No compiler allows a jump into the scope of a variably modified
 * type, so this declares one.
 */
#define __kdefer_forbid_jump(name)					\
	_Pragma("GCC diagnostic push")					\
	_Pragma("GCC diagnostic ignored \"-Wvla\"")			\
	typedef char (*name)[__kdefer_not_constant()] __maybe_unused;	\
	_Pragma("GCC diagnostic pop")

static __always_inline int __kdefer_not_constant(void)
{
	return 1;
}

/*
 * In a function with a returns_twice call, gcc hoists the target of a paravirt
 * call out of a loop and into a register, where the kernel cannot patch it.  Any
 * optimize pragma turns -fipa-ra back on, which breaks function_graph, so that
 * is turned off again.  Before gcc 12 the pragma resets other options too, so there
 * kdefer.mk puts the option on the command line instead.
 */
#if defined(CONFIG_X86) && defined(CONFIG_PARAVIRT) && !defined(__KDEFER_NO_LOOP_HOISTING)
#if __GNUC__ < 12
#error "with CONFIG_PARAVIRT and a gcc older than 12, the Kbuild file must include kdefer.mk"
#endif
/* This header declares an inline function twice, and the pragma must not come between. */
#include <linux/math64.h>
#pragma GCC optimize("no-move-loop-invariants", "no-ipa-ra")
#endif

#else
#define __kdefer_forbid_jump(name)
#endif

#endif /* _LINUX_KDEFER_IMPL_COMPILER_H */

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

#endif

#endif /* _LINUX_KDEFER_IMPL_COMPILER_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* The differences between kernel versions that a client's code meets. */
#ifndef _LINUX_KDEFER_IMPL_COMPAT_H
#define _LINUX_KDEFER_IMPL_COMPAT_H

#include <linux/kdefer/impl/requirements.h>
#include <linux/mutex.h> /* This brings in cleanup.h, if the kernel has one. */

/*
 * kdefer() is a declaration, but it follows the statement that it undoes.  Kernels before 6.5
 * are built with a warning for that.
 */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 5, 0)
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif

/* An older cleanup.h does not say which classes are conditional, but their names do. */
#ifdef __is_cond_ptr
#define __kdefer_is_conditional(class) class##_is_conditional
#else
#define __kdefer_ends_with(text, end)						\
	(sizeof(text) > sizeof(end) && !__builtin_strcmp(&(text)[sizeof(text) - sizeof(end)], end))
#define __kdefer_is_conditional(class) \
	(__kdefer_ends_with(#class, "_try") || __kdefer_ends_with(#class, "_intr"))
#endif

#endif /* _LINUX_KDEFER_IMPL_COMPAT_H */

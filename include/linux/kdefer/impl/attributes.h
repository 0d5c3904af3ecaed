/* SPDX-License-Identifier: GPL-2.0 */
/* The attributes that kdefer puts on local variables. */
#ifndef _LINUX_KDEFER_IMPL_ATTRIBUTES_H
#define _LINUX_KDEFER_IMPL_ATTRIBUTES_H

#define __kdefer_cleanup(fn) __attribute__((__cleanup__(fn), __unused__))

/* This spares a variable, which is written before it is read, CONFIG_INIT_STACK_ALL_*. */
#if __has_attribute(__uninitialized__)
#define __kdefer_uninitialized __attribute__((__uninitialized__))
#else
#define __kdefer_uninitialized
#endif

#endif /* _LINUX_KDEFER_IMPL_ATTRIBUTES_H */

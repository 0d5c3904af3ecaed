/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives CLASS() and guard() a record, so that a panic runs them.  The kernel builds
 * scoped_guard(), scoped_cond_guard(), scoped_class() and ACQUIRE() on CLASS().
 */
#ifndef _LINUX_KDEFER_IMPL_TRACK_CLASSES_H
#define _LINUX_KDEFER_IMPL_TRACK_CLASSES_H

#include <linux/cleanup.h>
#include <linux/kdefer/impl/instance.h>

/* The parentheses reach the constructor behind a macro of the same name, as in class.h. */
#undef CLASS
#define CLASS(name, var) \
	__kdefer_declare_instance(class_##name, var, false, (class_##name##_constructor))

#ifdef CLASS_INIT
#undef CLASS_INIT
#define CLASS_INIT(name, var, value) __kdefer_declare_instance(class_##name, var, false, )(value)
#endif

/* guard() never begins a for loop, so it can find out which block it is in. */
#undef guard
#define guard(name)								\
	__kdefer_enter_block();							\
	__kdefer_declare_guard(class_##name, __UNIQUE_ID(guard))

#define __kdefer_declare_guard(class, var)					\
	__kdefer_declare_instance(class, var, __kdefer_has_frame() && __kdefer_outermost(), \
				  (class##_constructor))

#endif /* _LINUX_KDEFER_IMPL_TRACK_CLASSES_H */

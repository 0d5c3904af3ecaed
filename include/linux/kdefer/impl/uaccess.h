/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Redefines unsafe_put_user() and its kin, so that cleanup functions run when they fail.
 *
 * They jump to the caller's label with "asm goto".  gcc runs no cleanup function
 * on such a jump, which would leave a deferred call unmade and its record linked,
 * and clang refuses the jump.  So each access moves into an inline function, and
 * an ordinary goto does the leaving.  The generated code is the same.
 */
#ifndef _LINUX_KDEFER_IMPL_UACCESS_H
#define _LINUX_KDEFER_IMPL_UACCESS_H

#include <linux/uaccess.h>

/* Kernels with arch_unsafe_put_user() do all this themselves. */
#if !defined(arch_unsafe_put_user) && !defined(__CHECKER__)

#define __KDEFER_ACCESSOR(name, access, ...)				\
	static __always_inline bool name(__VA_ARGS__)			\
	{								\
		access;							\
		return true;						\
fault:									\
		return false;						\
	}

#define __KDEFER_ACCESSORS(size, type)						\
	__KDEFER_ACCESSOR(__kdefer_put_user_##size,				\
			  unsafe_put_user(*(type *)value, (type __user *)at, fault), \
			  void *value, unsigned long at)			\
	__KDEFER_ACCESSOR(__kdefer_get_user_##size,				\
			  unsafe_get_user(*(type *)value, (type __user *)at, fault), \
			  void *value, unsigned long at)			\
	__KDEFER_ACCESSOR(__kdefer_put_kernel_##size,				\
			  __put_kernel_nofault((void *)at, value, type, fault),	\
			  void *value, unsigned long at)			\
	__KDEFER_ACCESSOR(__kdefer_get_kernel_##size,				\
			  __get_kernel_nofault(value, (void *)at, type, fault),	\
			  void *value, unsigned long at)

__KDEFER_ACCESSORS(1, u8)
__KDEFER_ACCESSORS(2, u16)
__KDEFER_ACCESSORS(4, u32)
__KDEFER_ACCESSORS(8, u64)

/* Call the accessor that suits the size of @type, and go to @label if it faults. */
#define __kdefer_access_or_goto(accessor, type, value, at, label)		\
do {										\
	BUILD_BUG_ON(!__native_word(type));					\
	if (unlikely(!__builtin_choose_expr(sizeof(type) == 1, accessor##_1,	\
		      __builtin_choose_expr(sizeof(type) == 2, accessor##_2,	\
		      __builtin_choose_expr(sizeof(type) == 4, accessor##_4,	\
					    accessor##_8)))((void *)(value), \
							    (unsigned long)(at)))) \
		goto label;							\
} while (0)

/* The comma operator drops the qualifiers of what @ptr points to. */
#define __kdefer_user_type(ptr) typeof(((void)0, *(ptr)))

#undef unsafe_put_user
#define unsafe_put_user(x, ptr, label)						\
do {										\
	__kdefer_user_type(ptr) __kdefer_put = (__kdefer_user_type(ptr))(x);	\
										\
	__kdefer_access_or_goto(__kdefer_put_user, __kdefer_put, &__kdefer_put, ptr, label); \
} while (0)

#undef unsafe_get_user
#define unsafe_get_user(x, ptr, label)						\
do {										\
	__kdefer_user_type(ptr) __kdefer_got;					\
										\
	__kdefer_access_or_goto(__kdefer_get_user, __kdefer_got, &__kdefer_got, ptr, label); \
	(x) = __kdefer_got;							\
} while (0)

#undef __put_kernel_nofault
#define __put_kernel_nofault(dst, src, type, label) \
	__kdefer_access_or_goto(__kdefer_put_kernel, type, src, dst, label)

#undef __get_kernel_nofault
#define __get_kernel_nofault(dst, src, type, label) \
	__kdefer_access_or_goto(__kdefer_get_kernel, type, dst, src, label)

#endif

#endif /* _LINUX_KDEFER_IMPL_UACCESS_H */

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * gcc lets a goto or a case label jump past a variable with a cleanup function, which
 * then runs on garbage; clang refuses that.  But no compiler allows a jump into the scope
 * of a pointer to an array of variable length, so kdefer declares such pointers.
 */
#ifndef _LINUX_KDEFER_IMPL_JUMPS_H
#define _LINUX_KDEFER_IMPL_JUMPS_H

#if defined(__clang__) || defined(__CHECKER__)
#define __kdefer_unskippable(name) *name
#define __kdefer_forbid_jump(name)
#else

/*
 * The kernel is built with -Wvla, which would warn of these pointers although no array is ever
 * made.  gcc does not warn of an array in a system header, and takes the array to be wherever
 * it last saw a structure tag.  So this file is a system header, and the expression for the
 * length mentions struct __kdefer_in_system_header.
 */
#pragma GCC system_header

struct __kdefer_in_system_header;

static __always_inline int __kdefer_not_constant(struct __kdefer_in_system_header *unused)
{
	return 1;
}

/*
 * __kdefer_unskippable() is a declarator, which must follow a type.  __kdefer_forbid_jump() is
 * a whole declaration.
 */
#define __kdefer_unskippable(name) \
	(*name)[__kdefer_not_constant((struct __kdefer_in_system_header *)0)]
#define __kdefer_forbid_jump(name) typedef char __kdefer_unskippable(name) __maybe_unused;

#endif

#endif /* _LINUX_KDEFER_IMPL_JUMPS_H */

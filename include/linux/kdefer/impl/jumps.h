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
 * No array is ever made, and -Wvla says nothing of one that lies in a system header.  gcc
 * takes the latest structure tag for the place of an array, so the length has one.
 */
#pragma GCC system_header

struct __kdefer_in_system_header;

static __always_inline int __kdefer_not_constant(struct __kdefer_in_system_header *unused)
{
	return 1;
}

/* The first is a declarator, to follow a type.  The second is a whole declaration. */
#define __kdefer_unskippable(name) \
	(*name)[__kdefer_not_constant((struct __kdefer_in_system_header *)0)]
#define __kdefer_forbid_jump(name) typedef char __kdefer_unskippable(name) __maybe_unused;

#endif

#endif /* _LINUX_KDEFER_IMPL_JUMPS_H */

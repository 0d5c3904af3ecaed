/* SPDX-License-Identifier: GPL-2.0 */
/* What the forms for classes expand to.  @class is "class_" and the name. */
#ifndef _LINUX_KDEFER_IMPL_CLASS_H
#define _LINUX_KDEFER_IMPL_CLASS_H

#include <linux/build_bug.h>
#include <linux/kdefer/impl/instance.h>

/*
 * Only some classes define whether they are conditional.  The first line is a
 * tentative definition, which supplies "false" for the others.
 */
#define __DEFINE_KDEFER_CLASS(class)						\
	static const bool class##_is_conditional __maybe_unused;		\
	static_assert(sizeof(class##_t))

/*
 * The parentheses reach the function behind a macro of the same name, which would
 * declare a second variable and evaluate its argument twice.
 *
 * Some constructors tell sparse of their lock and some do not, and it cannot follow
 * the test in a destructor.  So it checks the types and sees neither run.
 */
#ifdef __CHECKER__
#define __kdefer_construct(class, var, outermost, ...) \
	class##_t var = *(typeof((class##_constructor)(__VA_ARGS__)) *)8UL
#else
#define __kdefer_construct(class, var, outermost, ...) \
	__kdefer_declare_instance(class, var, outermost, (class##_constructor))(__VA_ARGS__)
#endif

#define __kdefer_instance(class, var, ...)					\
	__kdefer_enter_block();							\
	__kdefer_forbid_jump(__UNIQUE_ID(cannot_be_jumped_past))		\
	__kdefer_construct(class, var, __kdefer_has_frame() && __kdefer_outermost(), __VA_ARGS__)

/*
 * The body is that of a loop, so "break" leaves only the guarded block.  The loop's
 * step jumps to a second "break", so the compiler sees that there is no other round.
 */
#define __kdefer_scoped_guard(class, var, ended, ...)				\
	for (__kdefer_construct(class, var, false, __VA_ARGS__); ; ({ goto ended; })) \
		if (__kdefer_is_conditional(class) && !class##_lock_ptr(&var))	\
ended:			break;							\
		else

#endif /* _LINUX_KDEFER_IMPL_CLASS_H */

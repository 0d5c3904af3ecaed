/* SPDX-License-Identifier: GPL-2.0 */
/* What the forms for classes expand to.  @class is "class_" and the name. */
#ifndef _LINUX_KDEFER_IMPL_CLASS_H
#define _LINUX_KDEFER_IMPL_CLASS_H

#include <linux/build_bug.h>
#include <linux/kdefer/impl/instance.h>

/*
 * Some constructors tell sparse of their lock and some do not, and it cannot
 * follow the test in a destructor.  So it checks the types and sees neither run.
 */
#ifdef __CHECKER__
#define __kdefer_construct(call) (*(typeof(call) *)8)
#define __kdefer_destroy(call) do { if (0) call; } while (0)
#else
#define __kdefer_construct(call) call
#define __kdefer_destroy(call) call
#endif

/*
 * Only some classes define whether they are conditional.  The first line is a
 * tentative definition, which supplies "false" for the others.
 */
#define __DEFINE_KDEFER_CLASS(class)						\
	static const bool class##_is_conditional __maybe_unused;		\
	DEFINE_KDEFER(class, class##_t *, instance)				\
	{									\
		__kdefer_destroy(class##_destructor(instance));			\
	}									\
	__kdefer_take_semicolon()

/*
 * The parentheses reach the function behind a macro of the same name, which
 * would declare a second variable and evaluate its argument twice.
 */
#define __kdefer_instance(class, var, ...)					\
	class##_t var = __kdefer_construct((class##_constructor)(__VA_ARGS__));	\
	kdefer_scoped(class, &var)

/*
 * The body is that of a loop, so "break" leaves only the guarded block.  The loop's
 * step jumps to a second "break", so the compiler sees that there is no other round.
 */
#define __kdefer_scoped_guard(class, var, ended, ...)				\
	for (__kdefer_loop_instance(class, var, __VA_ARGS__); ; ({ goto ended; })) \
		if (__kdefer_is_conditional(class) && !class##_lock_ptr(&var))	\
ended:			break;							\
		else

#ifdef __CHECKER__
#define __kdefer_loop_instance(class, var, ...) \
	class##_t var = __kdefer_construct((class##_constructor)(__VA_ARGS__))
#else
#define __kdefer_loop_instance(class, var, ...) \
	__kdefer_declare_instance(class, var, false, (class##_constructor))(__VA_ARGS__)
#endif

#endif /* _LINUX_KDEFER_IMPL_CLASS_H */

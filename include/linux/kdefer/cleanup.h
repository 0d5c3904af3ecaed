/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_CLEANUP_H
#define _LINUX_KDEFER_CLEANUP_H

/**
 * DOC: Panic-safe guards
 *
 * A panic runs guard(), scoped_guard() and CLASS(), but skips __free().  kdefer_free()
 * takes the same free functions, and runs on a panic too.  The other names here are
 * other spellings of the kernel's own macros.
 */

#include <linux/cleanup.h>
#include <linux/kdefer.h>

/*
 * sparse runs no destructor, so it would see a lock taken and never dropped.  For sparse these
 * macros only check the types of the constructor's arguments.
 */
#ifdef __CHECKER__
#define __kdefer_guard_of(name, ...) (void)sizeof((class_##name##_constructor)(__VA_ARGS__))
#define __kdefer_instance_of(name, var, ...) \
	class_##name##_t var = *(typeof((class_##name##_constructor)(__VA_ARGS__)) *)8UL
#else
#define __kdefer_guard_of(name, ...) guard(name)(__VA_ARGS__)
#define __kdefer_instance_of(name, var, ...) CLASS(name, var)(__VA_ARGS__)
#endif

/**
 * DEFINE_KDEFER_CLASS() - let a class that is no lock be used as a guard
 * @name: a class from DEFINE_CLASS()
 *
 * kdefer_guard() and kdefer_scoped_guard() ask whether their class is conditional, and
 * such a class does not say.  For any other class, and for kdefer_class(), this does
 * nothing and can be left out.
 *
 * Context: File scope, after the class.
 */
#define DEFINE_KDEFER_CLASS(name) static const bool class_##name##_is_conditional __maybe_unused

/**
 * kdefer_guard() - hold a lock until this block ends, or a panic leaves it
 * @name: a class from DEFINE_GUARD(), DEFINE_CLASS() or one of their variants
 * @...: the arguments of its constructor, which are evaluated once
 *
 * A conditional class, such as ``mutex_try``, does not compile, since nothing
 * could tell whether it took the lock.  Use kdefer_class() and kdefer_acquired().
 *
 * Context: Any that suits the lock.
 */
#define kdefer_guard(name, ...)							\
	__kdefer_guard_of(name, __VA_ARGS__);					\
	BUILD_BUG_ON_MSG(__kdefer_is_conditional(class_##name),			\
			 "kdefer_guard() of a conditional class; " \
			 "use kdefer_class() and kdefer_acquired()")

/**
 * kdefer_scoped_guard() - hold a lock for the statement that follows, or until a panic leaves it
 * @name: a class from DEFINE_GUARD(), DEFINE_CLASS() or one of their variants
 * @...: the arguments of its constructor, which are evaluated once
 *
 * As with scoped_guard(), ``break`` and ``continue`` leave only that statement, and
 * a conditional class skips it if the lock was not taken.
 *
 * Context: Any that suits the lock.
 */
#define kdefer_scoped_guard(name, ...) scoped_guard(name, __VA_ARGS__)

/**
 * kdefer_class() - declare an instance that ends with this block, or on a panic
 * @name: a class from DEFINE_GUARD(), DEFINE_CLASS() or one of their variants
 * @var: the name of the instance, which this declares
 * @...: the arguments of its constructor, which are evaluated once
 *
 * The destructor gets the value that @var has by then.
 *
 * Context: Any that suits the class.
 */
#define kdefer_class(name, var, ...) __kdefer_instance_of(name, var, __VA_ARGS__)

/**
 * kdefer_acquired() - whether a conditional guard took its lock
 * @name: the class, such as ``mutex_try`` or ``mutex_intr``
 * @var: its instance, from CLASS()
 *
 * Context: Any context.
 * Return: True if the lock is held.  Only then is it released.
 */
#define kdefer_acquired(name, var) (!!class_##name##_lock_ptr(&(var)))

/**
 * DEFINE_KDEFER_FREE() - make a free function usable with kdefer_free()
 * @name: a name from DEFINE_FREE()
 *
 * Context: File scope, after the DEFINE_FREE().
 */
#define DEFINE_KDEFER_FREE(name) DEFINE_KDEFER_FN(__free_##name, void *)

/**
 * kdefer_free() - free what a variable holds when this block ends, or on a panic
 * @name: a name given to DEFINE_KDEFER_FREE()
 * @var: an initialised variable, declared without __free()
 *
 * Unlike kdefer_scoped(), this reads @var at the end, so no_free_ptr() and
 * return_ptr() hand the object over.  After KDEFER_FRAME() with a type, write
 * ``kreturn(no_free_ptr(var))``.
 *
 * Context: Any that suits the free function.
 */
#define kdefer_free(name, var) kdefer_scoped(__free_##name, (void *)&(var))

#endif /* _LINUX_KDEFER_CLEANUP_H */

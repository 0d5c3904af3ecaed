/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kdefer.mk has the compiler read this before every C file of a client, which is a module that
 * uses kdefer.  It sends the file's calls of the kernel functions in stand_ins.h to their
 * stand-ins: wrappers in kdefer.ko that note, for example, which locks the client holds.  The
 * file has not yet defined pr_fmt(), so nothing here may reach printk.h.
 *
 * sparse is shown the kernel's own functions, as it knows how their locks balance.
 */
#ifndef _LINUX_KDEFER_IMPL_TRACK_H
#define _LINUX_KDEFER_IMPL_TRACK_H

#if defined(KDEFER_TRACK) && !defined(__CHECKER__)
#include <linux/kdefer/impl/args.h>
#include <linux/kdefer/impl/scopes.h>
#include <linux/kdefer/impl/version.h>

/* These options would turn the spinlock functions into macros, which cannot be renamed. */
#undef CONFIG_INLINE_SPIN_LOCK
#undef CONFIG_INLINE_SPIN_LOCK_BH
#undef CONFIG_INLINE_SPIN_LOCK_IRQ
#undef CONFIG_INLINE_SPIN_LOCK_IRQSAVE
#undef CONFIG_INLINE_SPIN_TRYLOCK
#undef CONFIG_INLINE_SPIN_TRYLOCK_BH
#undef CONFIG_INLINE_SPIN_UNLOCK_BH
#undef CONFIG_INLINE_SPIN_UNLOCK_IRQ
#undef CONFIG_INLINE_SPIN_UNLOCK_IRQRESTORE
#undef CONFIG_INLINE_READ_LOCK
#undef CONFIG_INLINE_READ_LOCK_BH
#undef CONFIG_INLINE_READ_LOCK_IRQ
#undef CONFIG_INLINE_READ_LOCK_IRQSAVE
#undef CONFIG_INLINE_READ_TRYLOCK
#undef CONFIG_INLINE_READ_UNLOCK
#undef CONFIG_INLINE_READ_UNLOCK_BH
#undef CONFIG_INLINE_READ_UNLOCK_IRQ
#undef CONFIG_INLINE_READ_UNLOCK_IRQRESTORE
#undef CONFIG_INLINE_WRITE_LOCK
#undef CONFIG_INLINE_WRITE_LOCK_BH
#undef CONFIG_INLINE_WRITE_LOCK_IRQ
#undef CONFIG_INLINE_WRITE_LOCK_IRQSAVE
#undef CONFIG_INLINE_WRITE_TRYLOCK
#undef CONFIG_INLINE_WRITE_UNLOCK
#undef CONFIG_INLINE_WRITE_UNLOCK_BH
#undef CONFIG_INLINE_WRITE_UNLOCK_IRQ
#undef CONFIG_INLINE_WRITE_UNLOCK_IRQRESTORE
#define CONFIG_UNINLINE_SPIN_UNLOCK 1

/*
 * The table renames up() and down().  clang would warn that it has not applied that renaming to
 * each local variable that is called "up" or "down".
 */
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wpragmas"
#endif

#define __kdefer_pragma(text) _Pragma(#text)

/*
 * Renaming the symbol, and not the name in the source, also catches the calls that inline
 * helpers such as inode_lock() make.  Where the kernel has no such symbol, it does nothing.
 */
#define KERNEL_FUNCTION(type, fn, ...) __kdefer_pragma(redefine_extname fn __kdefer_track__##fn)
#define KERNEL_VARIANT KERNEL_FUNCTION
#define KERNEL_FORMAT KERNEL_FUNCTION

/*
 * An inline function has no symbol to rename.  So KERNEL_INLINE() defines the function before
 * the kernel does, as a call of its stand-in, and the table then defines a macro of the same
 * name:
 *
 *	#define dget(...) __kdefer_displace(dget)(__VA_ARGS__)
 *
 * The first use of that macro is the kernel's own definition of dget().  __kdefer_displace()
 * renames that to __kdefer_displaced__dget() and removes the macro, so that all later code,
 * even in the same header, calls our dget().
 */
#define KERNEL_INLINE(type, fn, effect, ...)						\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__));	\
	static __always_inline type fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)) \
	{										\
		return __kdefer_track__##fn(__kdefer_list(__kdefer_name, , __VA_ARGS__)); \
	}										\
	__kdefer_pragma(push_macro(#fn))
#define __kdefer_displace(fn) __kdefer_pragma(pop_macro(#fn)) __kdefer_displaced__##fn

/*
 * Without lockdep, the kernel's DECLARE_COMPLETION_ONSTACK() calls no function, so no stand-in
 * would learn of the completion.  The definition here calls init_completion().  push_macro
 * saves it, and __kdefer_displace_completion() brings it back when completion.h defines
 * init_completion(), which is after that header has defined its own version.
 */
#define DECLARE_COMPLETION_ONSTACK(name) \
	struct completion name = COMPLETION_INITIALIZER_ONSTACK(name)
#pragma push_macro("DECLARE_COMPLETION_ONSTACK")
#undef DECLARE_COMPLETION_ONSTACK
#define __kdefer_displace_completion(fn) \
	_Pragma("pop_macro(\"DECLARE_COMPLETION_ONSTACK\")") __kdefer_displace(fn)

#include <linux/kdefer/impl/stand_ins.h>

#undef KERNEL_FUNCTION
#undef KERNEL_VARIANT
#undef KERNEL_FORMAT
#undef KERNEL_INLINE
#endif

#endif /* _LINUX_KDEFER_IMPL_TRACK_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _LINUX_KDEFER_H
#define _LINUX_KDEFER_H

/**
 * DOC: The model
 *
 * kdefer() queues a call that runs when the function ends, last in first out,
 * however it ends.  kpanic() ends functions one after another, running their
 * deferred calls, until one of those stops it with krecover().  The function
 * that deferred that call then returns to its caller as usual::
 *
 *	static int load(struct chip *chip, const struct firmware *fw)
 *	{
 *		struct image *img;
 *
 *		KDEFER_FRAME(int);
 *		kdefer_recover_errno();
 *
 *		mutex_lock(&chip->lock);
 *		kdefer(mutex_unlock, &chip->lock);
 *
 *		img = kcheck(kzalloc(sizeof(*img), GFP_KERNEL));
 *		kdefer_on_error(kfree, img);
 *
 *		parse(img, fw);		// may kpanic() or fault, at any depth
 *
 *		chip->img = img;
 *		kreturn(0);
 *	}
 *
 * The pitfall is what the skipped frames hold.  If parse() takes a lock, and means to
 * drop it on its last line, a panic never gets there.  kdefer sees that, and refuses the
 * recovery with an oops.  So take locks with guard(), release everything else with
 * kdefer() or kdefer_scoped(), and defer the recovery before taking any lock.
 */

/*
 * These come first: they stop a build that cannot work, and turn off warnings that the inline
 * code of the other headers would raise.
 */
#include <linux/kdefer/impl/requirements.h>
#include <linux/kdefer/impl/version.h>
#include <linux/kdefer/impl/compat.h>
#include <linux/kdefer/impl/compiler.h>

#include <linux/kdefer/impl/define.h>
#include <linux/kdefer/impl/stack.h>
#include <linux/kdefer/impl/uaccess.h>
#include <linux/kdefer/types.h>

/**
 * DEFINE_KDEFER() - define a call that can be deferred
 * @name: what kdefer() will call it
 * @...: up to four arguments, each as ``type, name``
 *
 * The body follows in braces.  It may have a frame of its own, defer and panic.
 *
 * Context: File scope.
 */
#define DEFINE_KDEFER(name, ...) \
	__DEFINE_KDEFER(name, 0, const struct kpanic *, __VA_ARGS__)

/**
 * DEFINE_KDEFER_RECOVER() - define a deferred call that can stop a panic
 * @name: what kdefer() will call it
 * @...: up to four arguments, each as ``type, name``
 *
 * Like DEFINE_KDEFER(), and the body may call krecover() and kcatch().
 *
 * Context: File scope.
 */
#define DEFINE_KDEFER_RECOVER(name, ...) \
	__DEFINE_KDEFER(name, 1, struct kpanic *, __VA_ARGS__)

/**
 * DEFINE_KDEFER_FN() - make a function or macro deferrable under its own name
 * @fn: the function or macro
 * @...: the types of its arguments, up to four
 *
 * Context: File scope.
 */
#define DEFINE_KDEFER_FN(fn, ...)						\
	static_assert(__kdefer_count(__VA_ARGS__) <= 4,				\
		      "a deferred call has at most four arguments; pass more in a struct"); \
	__DEFINE_KDEFER_FN(fn, __kdefer_by_count(__kdefer_pairs_, __VA_ARGS__)(__VA_ARGS__))

/**
 * KDEFER_FRAME() - let this function defer calls
 * @...: nothing in a void function; else the result's type and, optionally, a name for it
 *
 * It stands once, in the outermost block, before the first kdefer().  The result
 * starts as zero.  Deferred calls can change a named result through a pointer.
 * After a typed frame the only way out is kreturn().  A plain ``return`` does
 * not build, or with clang may only warn at run time.
 *
 * Context: Any context.
 */
#define KDEFER_FRAME(...) __kdefer_by_count(__KDEFER_FRAME_, __VA_ARGS__)(__VA_ARGS__)

/**
 * kreturn() - set the result, run the deferred calls, return the result
 * @...: the value, or nothing in a void function
 *
 * A void function may also use ``return``.  But only kreturn() makes the calls
 * of nested blocks before an older scoped_guard(), CLASS() or __free() ends.
 *
 * Context: After KDEFER_FRAME().
 */
#define kreturn(...)								\
({										\
	__kdefer_set_result(__VA_ARGS__)(__VA_ARGS__);				\
	__kdefer_return();							\
})

/**
 * kcheck() - use a value, or return its error
 * @expr: a signed integer or a pointer
 * @...: optionally the errno that NULL stands for, instead of ``-ENOMEM``
 *
 * If @expr is negative, an ERR_PTR() or NULL, this is a kreturn() of that errno,
 * as an integer or a pointer.  An errno that the result cannot hold becomes
 * ``-EINVAL``.  No panic is raised, so it is safe beside guard().  In a function
 * that fails with NULL, use kcheck_or().
 *
 * Context: After KDEFER_FRAME() with a signed integer or pointer type.
 * Return: The value of @expr.
 */
#define kcheck(expr, ...) \
	__kdefer_unless_error(__kdefer_return_errno, "", expr, __kdefer_or(-ENOMEM, __VA_ARGS__))

/**
 * kdefer() - make a call when this function ends
 * @name: a name from DEFINE_KDEFER() or one of its variants
 * @...: the arguments, which are evaluated now, once, in no set order
 *
 * The call runs exactly once, on return or on a panic, newest first.  kdefer()
 * is a declaration, so it needs braces after ``if`` and ``case``.  In a nested
 * block, a pointer argument must outlive that block.  A backward ``goto`` over
 * a kdefer() of the outermost block runs it at the jump.
 *
 * It never allocates in the outermost block, nor for the first four in nested
 * blocks that have at most 32 bytes of arguments and do not recover.  Any other
 * kdefer() that finds no memory waits for some, if it can see that it may sleep.
 * Elsewhere its call runs at once, and the function returns ``-ENOMEM`` as from
 * kcheck().  If a recovery is pending, or the result cannot hold an errno, it
 * raises %KPANIC_NOMEM instead.
 *
 * Context: Any context, after KDEFER_FRAME().
 */
#define kdefer(name, ...)							\
	__kdefer_assert_usable(name);						\
	__kdefer_in_frame(__kdefer_id(), name, 0, __VA_ARGS__)

/**
 * kdefer_on_error() - make a call if this function fails
 * @name: as for kdefer()
 * @...: as for kdefer()
 *
 * The call runs on a panic, or if by its turn the result is negative, an
 * ERR_PTR() or NULL.  In a typed frame, a backward ``goto`` over it runs it too.
 * Where such a result means success, use kdefer_named() and kdefer_cancel().
 *
 * Context: As for kdefer().
 */
#define kdefer_on_error(name, ...)						\
	__kdefer_assert_usable(name);						\
	static_assert(__kdefer_result_kind != __KDEFER_OPAQUE,			\
		      "kdefer_on_error() needs a void, signed integer or pointer result; " \
		      "use kdefer_named() and kdefer_cancel()"); \
	__kdefer_in_frame(__kdefer_id(), name, __KDEFER_ON_ERROR, __VA_ARGS__)

/**
 * kdefer_scoped() - make a call when this block ends, or on a panic
 * @name: as for kdefer(), but not from DEFINE_KDEFER_RECOVER()
 * @...: as for kdefer()
 *
 * It ends with its block, as guard() and __free() do.
 *
 * Context: Any context.  Needs no frame and never allocates.
 */
#define kdefer_scoped(name, ...)						\
	__kdefer_assert_usable(name);						\
	__kdefer_in_block(__kdefer_id(), name, 0, __VA_ARGS__)

/**
 * kdefer_named() - kdefer() with a handle
 * @h: the name of the handle, which this declares
 * @name: as for kdefer()
 * @...: as for kdefer()
 *
 * Whatever is done through the handle, the call keeps its place in the order.
 *
 * Context: As for kdefer().
 */
#define kdefer_named(h, name, ...)						\
	__kdefer_assert_usable(name);						\
	__kdefer_with_handle(__kdefer_id(), h, name, __VA_ARGS__)

/**
 * kdefer_run() - make a pending call now, and not again
 * @h: a handle from kdefer_named()
 *
 * Context: Any that suits the call.
 */
#define kdefer_run(h) __kdefer_run_now(__kdefer_frame.ctx, &(h).rec->head, (h).run)

/**
 * kdefer_cancel() - do not make a pending call
 * @h: a handle from kdefer_named()
 *
 * Context: Any context.
 */
#define kdefer_cancel(h) __kdefer_set_idle(&(h).rec->head, true)

/**
 * kdefer_rearm() - make a call pending again
 * @h: a handle from kdefer_named()
 * @...: new arguments, or none to keep the old ones
 *
 * Context: Any context.
 */
#define kdefer_rearm(h, ...)							\
do {										\
	__kdefer_repack(h, __VA_ARGS__);					\
	__kdefer_show_to_sparse(h);						\
	__kdefer_set_idle(&(h).rec->head, false);				\
} while (0)

/**
 * kpanic() - unwind to a recovery
 * @err: a negative errno; anything else raises %KPANIC_BAD_ERRNO
 * @fmt: the message, as for printk()
 * @...: the arguments of @fmt
 *
 * Runs the deferred calls of this task and context, newest first, until one
 * recovers.  If none does, the panic is logged and the task oopses.
 *
 * Context: Any context.  Never returns.  It sleeps only to await a folio or buffer
 * that is left locked.
 */
#define kpanic(err, fmt, ...)							\
({										\
	if (sizeof("" #__VA_ARGS__) == 1 && __kpanic_is_text(fmt))		\
		__kpanic_explicit(err, fmt);					\
	__kpanic_here(__kpanic_format, err, NULL, NULL, fmt, ##__VA_ARGS__);	\
})

/**
 * kpanic_with() - kpanic() that carries a pointer
 * @type: what @ptr points to
 * @ptr: the pointer, for kpanic_value()
 * @err: as for kpanic()
 * @fmt: as for kpanic()
 * @...: as for kpanic()
 *
 * Context: As for kpanic().
 */
#define kpanic_with(type, ptr, err, fmt, ...) \
	__kpanic_here(__kpanic_format, err, #type, (typeof(type) *){ ptr }, fmt, ##__VA_ARGS__)

/**
 * kpanic_value() - the pointer that a panic carries
 * @p: the panic, or NULL
 * @type: the type given to kpanic_with(), spelt the same way
 *
 * Context: Any context.
 * Return: The pointer, good until the recovering call returns, or NULL.
 */
#define kpanic_value(p, type) ((typeof(type) *)__kpanic_value(p, #type))

/**
 * krecover() - stop the panic that is running this deferred call
 *
 * When the body returns, the function that deferred it runs its other deferred
 * calls and returns the latest value of its result.
 *
 * Context: Directly in a DEFINE_KDEFER_RECOVER() body.
 * Return: The panic, good until the body returns.  NULL on a normal return, on
 * a second call, and for kthrow() and kdefer_kthread_exit().
 */
#define krecover()								\
({										\
	__kdefer_assert_recovering("krecover()");				\
	__kdefer_panic ? __kpanic_recover((void *)__kdefer_panic) : NULL;	\
})

/**
 * kpanic_current() - look at the panic that is running this deferred call
 *
 * Context: Directly in any deferred body.
 * Return: The panic, which goes on, or NULL.
 */
#define kpanic_current()							\
({										\
	static_assert(!__same_type(__kdefer_panic, void *),			\
		      "kpanic_current() works only directly in a deferred body; " \
		      "pass its value on"); \
	(const struct kpanic *)__kdefer_panic;					\
})

/**
 * kdefer_recover_errno() - defer a recovery that makes the errno the result
 *
 * Context: After KDEFER_FRAME() with a signed integer or pointer type.
 */
#define kdefer_recover_errno()							\
	__kdefer_assert_errno_result("kdefer_recover_errno()");			\
	__kdefer_assert_usable(__kdefer_recover_errno);				\
	__kdefer_in_frame(__kdefer_id(), __kdefer_recover_errno, __KDEFER_SETS_ERRNO, \
			  __kdefer_frame.result)

/**
 * krepanic() - panic again with the same contents
 * @p: a panic, or a copy of one
 *
 * From the body that recovered @p, with none of that body's own calls pending,
 * the panic resumes where it was and takes no more stack.
 *
 * Context: As for kpanic().
 */
#define krepanic(p) __kpanic_here(__kpanic_again, p)

/**
 * kthrow() - unwind to a kcatch() of the same type
 * @type: what @ptr points to
 * @ptr: the pointer; NULL raises an ordinary panic with ``-EINVAL``
 *
 * No other recovery stops a throw.  Once caught, it leaves no history.
 *
 * Context: As for kpanic().
 */
#define kthrow(type, ptr) __kpanic_here(__kpanic_throw, #type, (typeof(type) *){ ptr })

/**
 * kcatch() - stop the kthrow() that is running this deferred call
 * @type: the type given to kthrow(), spelt the same way
 *
 * Context: Directly in a DEFINE_KDEFER_RECOVER() body.
 * Return: The pointer that was thrown, or NULL; any other panic goes on.
 */
#define kcatch(type)								\
({										\
	__kdefer_assert_recovering("kcatch()");					\
	(typeof(type) *)(__kdefer_panic ? __kpanic_catch((void *)__kdefer_panic, #type) : NULL); \
})

int kpanic_try(int (*fn)(void *), void *arg, struct kpanic *caught);

/**
 * kmust() - use a value, or panic with its error
 * @expr: as for kcheck()
 * @...: as for kcheck()
 *
 * Context: Any context.  Needs no frame.
 * Return: The value of @expr.
 */
#define kmust(expr, ...) \
	__kdefer_unless_error(__kpanic_explicit, #expr, expr, __kdefer_or(-ENOMEM, __VA_ARGS__))

/**
 * kpanic_barrier() - let no panic leave this block
 *
 * A panic that tries is fatal.  For callbacks from code that does not use kdefer.
 *
 * Context: Any context.  Needs no frame.
 */
#define kpanic_barrier() \
	__kdefer_in_block(__kdefer_id(), __kpanic_barrier, __KDEFER_BARRIER, \
			  __kdefer_swap_opt_in(NULL))

/**
 * kdefer_kthread_exit() - run all deferred calls and end this kernel thread
 * @code: what kthread_stop() will return
 *
 * Nothing can recover it.  A panic on the way can be recovered, and the exit
 * goes on.
 *
 * Context: A kernel thread whose thread function is in a client.  Anywhere
 * else, or behind kpanic_barrier(), it panics with ``-EPERM``.
 */
#define kdefer_kthread_exit(code) __kpanic_here(__kpanic_exit, code)

/**
 * kpanic_inject_point() - a place where a test may inject a panic
 *
 * Context: Any context.  Compiles to nothing without KUnit and fault injection.
 */
#define kpanic_inject_point()							\
do {										\
	if (__kdefer_inject())							\
		__kpanic_explicit(-ENOMEM, "injected panic");			\
} while (0)

/**
 * kpanic_load() - read 1, 2, 4 or 8 bytes, or panic
 * @ptr: any address; all but readable kernel memory panics
 *
 * Context: Any context.
 * Return: ``*ptr``.
 */
#define kpanic_load(ptr)							\
({										\
	__kpanic_inject_fault("kpanic_load()");					\
	__auto_type __kdefer_from = (ptr);					\
	__kdefer_value_type(*__kdefer_from) __kdefer_loaded;			\
										\
	__kpanic_access(__kdefer_load, false, __kdefer_loaded, __kdefer_from);	\
	__kdefer_loaded;							\
})

/**
 * kpanic_store() - write 1, 2, 4 or 8 bytes, or panic
 * @ptr: any address; all but writable kernel memory panics
 * @value: what to assign to ``*ptr``
 *
 * Context: Any context.
 */
#define kpanic_store(ptr, value)						\
do {										\
	__kpanic_inject_fault("kpanic_store()");				\
	__auto_type __kdefer_to = (ptr);					\
	__kdefer_value_type(*__kdefer_to) __kdefer_stored = (value);		\
										\
	(void)sizeof(*__kdefer_to = __kdefer_stored); /* This fails if *ptr is const. */ \
	__kpanic_access(__kdefer_store, true, __kdefer_stored, __kdefer_to);	\
} while (0)

/**
 * kpanic_memcpy() - copy a range, or panic
 * @dst: as for kpanic_store()
 * @src: as for kpanic_load()
 * @n: the number of bytes
 *
 * The bytes before the first bad address have been copied when it panics.
 *
 * Context: Any context.
 */
#define kpanic_memcpy(dst, src, n)						\
do {										\
	__kpanic_inject_fault("kpanic_memcpy()");				\
	__kpanic_memcpy(__FILE__, __LINE__, dst, src, n);			\
} while (0)

/**
 * kpanic_div() - divide, or panic if the divisor is 0
 * @a: the dividend
 * @b: the divisor
 *
 * Context: Any context.
 * Return: ``a / b``.  The most negative value divided by -1 is itself.
 */
#define kpanic_div(a, b) __kpanic_divide(a, /, b, -__kdefer_x)

/**
 * kpanic_mod() - take a remainder, or panic if the divisor is 0
 * @a: the dividend
 * @b: the divisor
 *
 * Context: Any context.
 * Return: ``a % b``.
 */
#define kpanic_mod(a, b) __kpanic_divide(a, %, b, 0)

/**
 * kpanic_index() - check an index, or panic
 * @i: the index, of any integer type
 * @n: the number of elements, of any integer type
 *
 * Context: Any context.
 * Return: @i, if ``0 <= i < n``, clamped under speculation too.
 */
#define kpanic_index(i, n)							\
({										\
	__auto_type __kdefer_i = (i) + 0;					\
	__auto_type __kdefer_n = (n) + 0;					\
										\
	(typeof(__kdefer_i))__kpanic_index(__FILE__, __LINE__,			\
			__kdefer_i, is_signed_type(typeof(__kdefer_i)),		\
			__kdefer_n, is_signed_type(typeof(__kdefer_n)));	\
})

/**
 * kdefer_catch_faults() - until this block ends, turn more faults into panics
 *
 * By default only the faults of %KDEFER_SURVIVE_DEFAULT become panics, with a warning.
 * After this, so do wild and read-only addresses and BUG(), and there is no warning.
 * A recovering call must still be pending, with only client code between it and
 * the fault.  The choice does not reach past a kpanic_barrier(), nor into a
 * callback from code that does not use kdefer.
 *
 * Context: Any context.  Needs no frame.
 */
#define kdefer_catch_faults() __kdefer_opt_in(__kdefer_id())

bool __kdefer_can_catch_faults(const void *client);

/**
 * kdefer_can_catch_faults() - tell whether a fault in plain C would become a panic
 *
 * Context: Any context.
 * Return: False if the kernel lacks what the hook needs, if kprobes have been
 * disarmed, in the handler of a kprobe or kretprobe, if the parameter
 * ``catch_faults`` is off, or if this module has reached its ``fault_limit``.
 */
static inline bool kdefer_can_catch_faults(void)
{
	static const char in_this_module;

	return __kdefer_can_catch_faults(&in_this_module);
}

/* The largest need that kdefer_call_with_stack() can meet. */
#define KDEFER_STACK_MAX_NEED (THREAD_SIZE / 2)

size_t kdefer_stack_left(void);
size_t kdefer_stack_used(void);
int kdefer_call_with_stack(size_t need, int (*fn)(void *), void *arg);

/**
 * kdefer_stack_check() - panic if the stack is nearly full
 * @need: the bytes that must remain, beyond a reserve for unwinding
 *
 * Context: Any context.
 */
#define kdefer_stack_check(need)						\
do {										\
	size_t __kdefer_need = (need);						\
										\
	if (unlikely(!__kdefer_has_room(__kdefer_need)))			\
		__kpanic_here(__kpanic_stack, __kdefer_need);			\
} while (0)

/**
 * DEFINE_KDEFER_STACK_FN() - define a static function whose stack grows
 * @type: its result type
 * @name: its name
 * @need: the stack that its body needs, up to the next such call
 * @...: up to four arguments, each as ``type, name``
 *
 * The body follows in braces.  Each call goes through kdefer_call_with_stack().
 *
 * Context: File scope.  The function may sleep.
 */
#define DEFINE_KDEFER_STACK_FN(type, name, need, ...)				\
	__kdefer_assert_pairs(__VA_ARGS__);					\
	static_assert((need) <= KDEFER_STACK_MAX_NEED,				\
		      "a function may need at most KDEFER_STACK_MAX_NEED bytes of stack"); \
	__KDEFER_STACK_BODY(type, name, __VA_ARGS__);				\
	__KDEFER_STACK_THUNK(type, name, __VA_ARGS__)				\
	__KDEFER_STACK_SWITCH(type, name, need, __VA_ARGS__)			\
	__KDEFER_STACK_ENTRY(type, name, need, __VA_ARGS__)			\
	__KDEFER_STACK_BODY(type, name, __VA_ARGS__)

#include <linux/kdefer/impl/names.h>

#endif /* _LINUX_KDEFER_H */

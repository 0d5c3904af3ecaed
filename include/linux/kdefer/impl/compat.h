/* SPDX-License-Identifier: GPL-2.0 */
/* All that differs between kernel versions, and between compilers. */
#ifndef _LINUX_KDEFER_IMPL_COMPAT_H
#define _LINUX_KDEFER_IMPL_COMPAT_H

#include <linux/version.h>

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64) || defined(CONFIG_UML)
#error "kdefer runs on x86-64 and arm64 only"
#elif LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "kdefer needs Linux 6.1 or later"
#elif !defined(CONFIG_KALLSYMS)
#error "kdefer needs CONFIG_KALLSYMS to recognise its clients"
#elif !defined(CONFIG_VMAP_STACK)
#error "kdefer needs CONFIG_VMAP_STACK"
#elif defined(CONFIG_KASAN_SW_TAGS) || defined(CONFIG_KMSAN)
#error "kdefer cannot repair what KASAN_SW_TAGS and KMSAN keep about a stack"
#endif

#ifdef __ASSEMBLY__

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#define KDEFER_UNWIND_HINT_UNDEFINED UNWIND_HINT_EMPTY
#else
#define KDEFER_UNWIND_HINT_UNDEFINED UNWIND_HINT_UNDEFINED
#endif

#else /* !__ASSEMBLY__ */

/* kdefer() is a declaration, and follows the statement that it undoes. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 5, 0)
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif

/* CONFIG_CC_IS_GCC tells what built the kernel, not what is building this module. */
#if !defined(__clang__) && !defined(__CHECKER__)
/* A function that resumes after a recovery reads none of its own locals. */
#pragma GCC diagnostic ignored "-Wclobbered"

/*
 * gcc lets a goto jump past a cleanup variable, which then runs on garbage.
 * No compiler allows a jump into the scope of a variably modified type.
 */
#define __kdefer_forbid_jump(name)					\
	_Pragma("GCC diagnostic push")					\
	_Pragma("GCC diagnostic ignored \"-Wvla\"")			\
	typedef char (*name)[__kdefer_not_constant()] __maybe_unused;	\
	_Pragma("GCC diagnostic pop")

static __always_inline int __kdefer_not_constant(void)
{
	return 1;
}

/*
 * Beside a returns_twice call, gcc hoists the target of a paravirt call out
 * of a loop and into a register, where the kernel cannot patch it.  Any
 * optimize pragma turns -fipa-ra back on, which breaks function_graph, so
 * that is turned off again.  Before gcc 12 it resets other options too.
 */
#if defined(CONFIG_X86) && defined(CONFIG_PARAVIRT)
#if __GNUC__ < 12
#error "kdefer needs gcc 12 or later, or clang, with CONFIG_PARAVIRT"
#endif
#include <linux/math64.h> /* redeclares an inline function, which must not straddle the pragma */
#pragma GCC optimize("no-move-loop-invariants", "no-ipa-ra")
#endif

#else
#define __kdefer_forbid_jump(name)
#endif

#if __has_attribute(__uninitialized__)
#define __kdefer_uninitialized __attribute__((__uninitialized__))
#else
#define __kdefer_uninitialized
#endif

/* Where cleanup.h does not mark its conditional classes, their names tell. */
#include <linux/mutex.h> /* brings cleanup.h, if there is one */
#ifdef __is_cond_ptr
#define __kdefer_is_conditional(class) class##_is_conditional
#else
#define __kdefer_ends_with(text, end)						\
	(sizeof(text) > sizeof(end) && !__builtin_strcmp(&(text)[sizeof(text) - sizeof(end)], end))
#define __kdefer_is_conditional(class) \
	(__kdefer_ends_with(#class, "_try") || __kdefer_ends_with(#class, "_intr"))
#endif

#define KDEFER_CFI (IS_ENABLED(CONFIG_CFI) || IS_ENABLED(CONFIG_CFI_CLANG))

/* Whether a module can take another task's backtrace. */
#define KDEFER_TRACES_TASKS \
	(IS_ENABLED(CONFIG_STACKTRACE) && LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0))

#ifdef KDEFER_TESTS /* For kdefer's own suites alone. */
#include <linux/fs_struct.h>

/* Where this exists, a kernel thread sees no files outside it. */
#ifndef scoped_with_init_fs
#define scoped_with_init_fs()
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
#define kdefer_hrtimer_setup(timer, fn, mode) hrtimer_setup(timer, fn, CLOCK_MONOTONIC, mode)
#else
#define kdefer_hrtimer_setup(timer, fn, mode) \
	({ hrtimer_init(timer, CLOCK_MONOTONIC, mode); (timer)->function = (fn); })
#endif
#endif /* KDEFER_TESTS */

#ifdef KDEFER_MODULE /* The rest is for kdefer.ko alone. */

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/rethook.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>

static inline unsigned int kdefer_save_task_trace(struct task_struct *task,
						  unsigned long *entries,
						  unsigned int size)
{
#if KDEFER_TRACES_TASKS
	return stack_trace_save_tsk(task, entries, size, 0);
#else
	return 0;
#endif
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 10, 0)
#define kdefer_assign_str(field) __assign_str(field)
#else
#define kdefer_assign_str(field) __assign_str(field, field)
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#define kdefer_strip_pac(ip) ptrauth_strip_kernel_insn_pac(ip)
#else
#define kdefer_strip_pac(ip) ptrauth_strip_insn_pac(ip)
#endif

/* The parameters of the sched_process_exit tracepoint. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
#define KDEFER_EXIT_PROTO(task) struct task_struct *task, bool group_dead
#else
#define KDEFER_EXIT_PROTO(task) struct task_struct *task
#endif

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
/* How much of function_graph's stack of return addresses is in use. */
static inline size_t kdefer_graph_bytes(void)
{
	int top = READ_ONCE(current->curr_ret_stack);

	if (__same_type(*current->ret_stack, struct ftrace_ret_stack))
		top++;
	return current->ret_stack ? top * sizeof(*current->ret_stack) : 0;
}
#endif

/*
 * A return probe keeps a node on a list of the task for each call in progress.
 * kdefer_probe_recycle() gives one back, or returns false if its probe is
 * gone; then kdefer_probe_drop() frees it, after an RCU grace period.
 */
#if defined(CONFIG_RETHOOK)
#define kdefer_probe_list (&current->rethooks)
#define kdefer_probe_node rethook_node
#define kdefer_probe_owner(node) ((node)->rethook)
#define kdefer_probe_frame(node) ((node)->frame)
#define kdefer_probe_alive(node) READ_ONCE((node)->rethook->handler)
#define kdefer_probe_freelist(node) (&(node)->rethook->pool)
#elif defined(CONFIG_KRETPROBES)
#define kdefer_probe_list (&current->kretprobe_instances)
#define kdefer_probe_node kretprobe_instance
#define kdefer_probe_owner(node) ((node)->rph)
#define kdefer_probe_frame(node) ((unsigned long)(node)->fp)
#define kdefer_probe_alive(node) get_kretprobe(node)
#define kdefer_probe_freelist(node) (&probe->freelist)
#endif

#ifdef kdefer_probe_list
static inline bool kdefer_probe_recycle(struct kdefer_probe_node *node)
{
	typeof(kdefer_probe_alive(node)) probe = kdefer_probe_alive(node);

	if (!probe)
		return false;
#ifdef _LINUX_OBJPOOL_H
	objpool_push(node, &kdefer_probe_owner(node)->pool);
#else
	freelist_add(&node->freelist, kdefer_probe_freelist(node));
#endif
	return true;
}

static inline void kdefer_probe_drop(struct kdefer_probe_node *node)
{
#ifdef _LINUX_OBJPOOL_H
	objpool_drop(node, &kdefer_probe_owner(node)->pool);
#else
	if (refcount_dec_and_test(&kdefer_probe_owner(node)->ref))
		kfree(kdefer_probe_owner(node));
	kfree(node);
#endif
}
#endif

#if defined(CONFIG_ARM64) && defined(CONFIG_KERNEL_MODE_NEON)
#include <asm/neon.h>
#include <asm/simd.h>

static inline bool kdefer_neon_busy(void)
{
#ifdef TIF_KERNEL_FPSTATE
	return test_thread_flag(TIF_KERNEL_FPSTATE);
#else
	return this_cpu_read(fpsimd_context_busy);
#endif
}

static inline void kdefer_neon_end(void)
{
#ifdef scoped_ksimd
	kernel_neon_end(current->thread.kernel_fpsimd_state);
#else
	kernel_neon_end();
#endif
}
#elif defined(CONFIG_ARM64)
static inline bool kdefer_neon_busy(void) { return false; }
static inline void kdefer_neon_end(void) { }
#endif

#endif /* KDEFER_MODULE */
#endif /* !__ASSEMBLY__ */
#endif /* _LINUX_KDEFER_IMPL_COMPAT_H */

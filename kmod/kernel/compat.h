/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernel versions and configurations, for kdefer.ko alone. */
#ifndef _KDEFER_COMPAT_H
#define _KDEFER_COMPAT_H

#include <linux/fs_struct.h>
#include <linux/kdefer.h>
#include <linux/module.h>
#include <linux/stacktrace.h>

/* The type of an inode's number has been widened. */
#define KDEFER_INODE_NUMBER typeof_member(struct inode, i_ino)

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 19, 0)
#define kdefer_inode_state(inode) inode_state_read_once(inode)
#else
#define kdefer_inode_state(inode) READ_ONCE((inode)->i_state)
#endif

#define KDEFER_CFI (IS_ENABLED(CONFIG_CFI) || IS_ENABLED(CONFIG_CFI_CLANG))

/* Older kernels do not let a module take another task's backtrace. */
#if defined(CONFIG_STACKTRACE) && LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#define kdefer_save_task_trace(task, entries, size) stack_trace_save_tsk(task, entries, size, 0)
#else
#define kdefer_save_task_trace(task, entries, size) 0
#endif

/* Newer kernels may keep a task on its runqueue for a while after it has gone to sleep. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#define kdefer_task_is_runnable(task) task_is_runnable(task)
#else
#define kdefer_task_is_runnable(task) READ_ONCE((task)->on_rq)
#endif

#ifdef CONFIG_SMP
#define kdefer_task_is_on_cpu(task) READ_ONCE((task)->on_cpu)
#else
#define kdefer_task_is_on_cpu(task) ((task) == current)
#endif

/* Whether the kernel may have bpf_arena_handle_page_fault(). */
#define KDEFER_BPF_MENDS_FAULTS (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 0, 0))

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 10, 0)
#define kdefer_assign_str(field) __assign_str(field)
#else
#define kdefer_assign_str(field) __assign_str(field, field)
#endif

/* These are the parameters of the sched_process_exit tracepoint. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
#define KDEFER_EXIT_PROTO(task) struct task_struct *task, bool group_dead
#else
#define KDEFER_EXIT_PROTO(task) struct task_struct *task
#endif

/*
 * A module's memory is in several parts, each with a base and a size.  The text is
 * the code that stays after its init function has run.
 */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 4, 0)
#define KDEFER_MODULE_PARTS			MOD_MEM_NUM_TYPES
#define kdefer_module_part(mod, part)		(&(mod)->mem[part])
#define kdefer_module_part_is_init(part)	mod_mem_type_is_init(part)
#define kdefer_module_text(mod)			((unsigned long)(mod)->mem[MOD_TEXT].base)
#define kdefer_module_text_size(mod)		((mod)->mem[MOD_TEXT].size)
#else
#define KDEFER_MODULE_PARTS			2
#define kdefer_module_part(mod, part)		((part) ? &(mod)->init_layout : &(mod)->core_layout)
#define kdefer_module_part_is_init(part)	(part)
#define kdefer_module_text(mod)			((unsigned long)(mod)->core_layout.base)
#define kdefer_module_text_size(mod)		((mod)->core_layout.text_size)
#endif

/* Newer kernels count nested calls of local_interrupt_disable() in the preempt count. */
#ifdef HARDIRQ_DISABLE_MASK
#define KDEFER_IRQ_DISABLE_MASK HARDIRQ_DISABLE_MASK
#else
#define KDEFER_IRQ_DISABLE_MASK 0
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
#define kdefer_bpf_net_context(task) ((task)->bpf_net_context)
#define kdefer_clear_bpf_net_context(task) ((task)->bpf_net_context = NULL)
#else
#define kdefer_bpf_net_context(task) NULL
#define kdefer_clear_bpf_net_context(task) ((void)0)
#endif

/* This is the fs_struct that a task has of its own, while it may be borrowing another. */
#ifdef scoped_with_init_fs
#define kdefer_real_fs(task) ((task)->real_fs)
#else
#define kdefer_real_fs(task) ((task)->fs)
#endif

/* Under lockdep, newer kernels send mutex_trylock() and mutex_lock_killable() to other symbols. */
#if defined(CONFIG_DEBUG_LOCK_ALLOC) && defined(mutex_trylock_nest_lock)
#define KDEFER_HAS_MUTEX_NEST_VARIANTS 1
#else
#define KDEFER_HAS_MUTEX_NEST_VARIANTS 0
#endif

#define KDEFER_EXPORTS_RTNL_LOCK_KILLABLE (LINUX_VERSION_CODE < KERNEL_VERSION(6, 14, 0))

#endif /* _KDEFER_COMPAT_H */

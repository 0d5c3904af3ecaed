/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernel versions and configurations, for kdefer.ko alone. */
#ifndef _KDEFER_COMPAT_H
#define _KDEFER_COMPAT_H

#include <linux/fs_struct.h>
#include <linux/ftrace.h>
#include <linux/kdefer.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/rethook.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stacktrace.h>

/* The type of an inode's number is wider in newer kernels. */
#define KDEFER_INODE_NUMBER typeof_member(struct inode, i_ino)

/*
 * In newer kernels, write_begin() and write_end() take a folio for a page, and a kiocb for a
 * file.
 */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#define KDEFER_WRITTEN_PAGE struct folio
#define kdefer_written_folio(page) (page)
#else
#define KDEFER_WRITTEN_PAGE struct page
#define kdefer_written_folio(page) page_folio(page)
#endif
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 17, 0)
#define KDEFER_WRITER const struct kiocb
#else
#define KDEFER_WRITER struct file
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 6, 0)
#define KDEFER_FGP_FLAGS fgf_t
#else
#define KDEFER_FGP_FLAGS int
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
#define KDEFER_UEVENT_KOBJECT const struct kobject
#else
#define KDEFER_UEVENT_KOBJECT struct kobject
#endif

/* Kernels before 6.6 have no CONFIG_BUFFER_HEAD, and build buffer heads with the block layer. */
#define KDEFER_HAS_BUFFER_HEADS (IS_ENABLED(CONFIG_BUFFER_HEAD) || \
	(IS_ENABLED(CONFIG_BLOCK) && LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)))

/* This lock keeps the buffers of a mapping's folios from being freed. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 8, 0)
#define kdefer_buffers_lock(mapping) (&(mapping)->i_private_lock)
#else
#define kdefer_buffers_lock(mapping) (&(mapping)->private_lock)
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 10, 0)
#define kdefer_disk_mapping(bdev) ((bdev)->bd_mapping)
#else
#define kdefer_disk_mapping(bdev) ((bdev)->bd_inode->i_mapping)
#endif

/* __wake_up() returns void in early releases of Linux 6.1, and int in later kernels. */
#define KDEFER_WAKE_UP_RESULT typeof(__wake_up(NULL, 0, 0, NULL))

/* This is the type of the socket in sk_skb_reason_drop(), which is const in newer kernels. */
#define KDEFER_DROPPING_SOCKET								\
	typeof(*__builtin_choose_expr(							\
		__same_type(sk_skb_reason_drop,						\
			    void (struct sock *, struct sk_buff *, enum skb_drop_reason)), \
		(struct sock *)NULL, (const struct sock *)NULL))

/* A mutex and a write rwsem keep their owner's address in a word, with flags in the low bits. */
#ifdef CONFIG_PREEMPT_RT
#define kdefer_mutex_owner(lock)	(&(lock)->rtmutex.owner)
#define kdefer_rwsem_owner(lock)	(&(lock)->rwbase.rtmutex.owner)
#define kdefer_rwsem_has_writer(lock)	(kdefer_peek(32, &(lock)->rwbase.readers) == WRITER_BIAS)
#define kdefer_rwsem_has_readers(lock)	(kdefer_peek(32, &(lock)->rwbase.readers) & ~READER_BIAS)
#else
#define kdefer_mutex_owner(lock)	(&(lock)->owner)
#define kdefer_rwsem_owner(lock)	(&(lock)->owner)
#define kdefer_rwsem_has_writer(lock)	(kdefer_peek(64, &(lock)->count) & BIT(0))
#define kdefer_rwsem_has_readers(lock)	(kdefer_peek(64, &(lock)->count) >> 8)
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
#define KDEFER_MODULE_CONSTANTS			MOD_RODATA
#else
#define KDEFER_MODULE_PARTS			2
#define kdefer_module_part(mod, part)		((part) ? &(mod)->init_layout : &(mod)->core_layout)
#define kdefer_module_part_is_init(part)	(part)
#define kdefer_module_text(mod)			((unsigned long)(mod)->core_layout.base)
#define kdefer_module_text_size(mod)		((mod)->core_layout.text_size)
#define KDEFER_MODULE_CONSTANTS			0
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
#define kdefer_bpf_net_context(task) ((task)->bpf_net_context)
#define kdefer_set_bpf_net_context(task, value) ((task)->bpf_net_context = (value))
#else
#define kdefer_bpf_net_context(task) NULL
#define kdefer_set_bpf_net_context(task, value) ((void)0)
#endif

/* This is the fs_struct that a task has of its own, while it may be borrowing another. */
#ifdef scoped_with_init_fs
#define kdefer_real_fs(task) ((task)->real_fs)
#else
#define kdefer_real_fs(task) ((task)->fs)
#endif

#ifdef CONFIG_FUNCTION_GRAPH_TRACER
/* Returns how much of function_graph's stack of return addresses is in use. */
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

/* Whether this is the newest kernel that kdefer has been tested on, or a later one. */
#define KDEFER_IS_NEWEST_OR_LATER (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0))

#endif /* _KDEFER_COMPAT_H */

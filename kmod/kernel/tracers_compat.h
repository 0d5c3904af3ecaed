/* SPDX-License-Identifier: GPL-2.0 */
/* The internals of function_graph and of return probes, which differ between kernel versions. */
#ifndef _KDEFER_TRACERS_COMPAT_H
#define _KDEFER_TRACERS_COMPAT_H

#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/rethook.h>
#include <linux/sched.h>
#include <linux/slab.h>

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

#endif /* _KDEFER_TRACERS_COMPAT_H */

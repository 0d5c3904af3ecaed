// SPDX-License-Identifier: GPL-2.0
/*
 * Walking frames on x86-64, by frame pointers where they are certain and else with ORC,
 * and what else kdefer must ask of that machine.
 */
#include <linux/mm.h>
#include <linux/preempt.h>
#include <linux/sizes.h>
#include <asm/fpu/api.h>
#include <asm/switch_to.h>
#include <asm/trapnr.h>
#include <asm/unwind.h>

#include "arch/arch.h"

noinline size_t kdefer_x86_interrupt_stack_left(unsigned long sp)
{
	struct unwind_state state;

	unwind_start(&state, current, NULL, NULL);
	if (on_stack(&state.stack_info, (void *)sp, 1))
		return sp - (unsigned long)state.stack_info.begin;
	/* An exception handler is running on a segment, which the unwinder does not know. */
	return sp % THREAD_SIZE;
}

static bool follow_frame_pointer(struct kdefer_walk *walk)
{
	unsigned long link = walk->fp, fp, ip;

	if (!__kdefer_load(&fp, link, sizeof(fp)) ||
	    !__kdefer_load(&ip, link + sizeof(fp), sizeof(ip)))
		return false;
	*walk = (struct kdefer_walk){ .ip = ip, .sp = link + sizeof(fp) + sizeof(ip), .fp = fp };
	return true;
}

#ifdef CONFIG_UNWINDER_ORC
/*
 * The ORC unwinder does not know stack segments, but it believes the bounds in stack_info.  So
 * at task level, those are set to the THREAD_SIZE bytes around the stack pointer.  Otherwise
 * they are left empty, which makes the unwinder find the interrupt's stack by itself.
 */
static noinline bool follow_orc_in(struct task_struct *task, struct kdefer_walk *walk,
				   bool task_level)
{
	unsigned long *base = (unsigned long *)ALIGN_DOWN(walk->sp, THREAD_SIZE);
	struct unwind_state state = {
		.task = task, .signal = walk->interrupted,
		.ip = walk->ip, .sp = walk->sp, .bp = walk->fp,
		.stack_info = {
			.type = STACK_TYPE_TASK, .begin = base,
			.end = task_level ? base + THREAD_SIZE / sizeof(long) : base,
		},
	};

	if (!unwind_next_frame(&state) || state.error)
		return false;
	*walk = (struct kdefer_walk){ .ip = state.ip, .sp = state.sp, .fp = state.bp };
	return true;
}
#else
static bool follow_orc_in(struct task_struct *task, struct kdefer_walk *walk, bool task_level)
{
	return false;
}
#endif

static bool follow_orc(struct kdefer_walk *walk, bool task_level)
{
	return follow_orc_in(current, walk, task_level);
}

#ifdef CONFIG_UNWINDER_FRAME_POINTER
static bool leave_interrupted(struct kdefer_walk *walk, bool task_level)
{
	unsigned long slot = walk->return_slot, ip;

	if (slot == walk->fp + sizeof(long))
		return follow_frame_pointer(walk);
	if (!__kdefer_load(&ip, slot, sizeof(ip)))
		return false;
	*walk = (struct kdefer_walk){ .ip = ip, .sp = slot + sizeof(ip), .fp = walk->fp };
	return true;
}
#else
#define leave_interrupted follow_orc
#endif

/*
 * When gcc realigns the stack for a function, it pushes a copy of the return address, so that
 * the frame pointer still has one above it.  The caller's stack pointer is then not at
 * @fp + 16, where follow_frame_pointer() would put it.  In such a frame, @fp + 16 is aligned,
 * and the true return address lies less than that alignment above it.  So this searches that
 * range for a word that equals the copy.
 */
static bool may_be_realigned(unsigned long fp)
{
	unsigned long end = fp + 2 * sizeof(long), alignment = min(end & -end, THREAD_SIZE);
	unsigned long copy, word;

	if (alignment == sizeof(long) || !__kdefer_kernel_address(fp) ||
	    !__kdefer_kernel_address(end + alignment))
		return false;
	__kdefer_arch_load_or_zero(64, copy, fp, sizeof(long));
	for (unsigned long at = end; at != end + alignment; at += sizeof(long)) {
		__kdefer_arch_load_or_zero(64, word, at, 0);
		if (word == copy)
			return true;
	}
	return false;
}

/*
 * Following a frame pointer costs a fiftieth as much as a step with ORC, so it is preferred.
 * But it cannot be trusted in a frame that was interrupted, which may be a leaf or in its
 * prologue, nor if it points outside the stack, as it may in a module's assembly code.  A
 * frame that may be realigned is left to ORC too: its frame pointer would give a wrong stack
 * pointer for the caller, and a later step with ORC needs the exact one.
 */
bool kdefer_arch_walk_next(struct kdefer_walk *walk, bool frame_pointer, bool task_level)
{
	if (walk->ip == (unsigned long)kdefer_x86_segment_return)
		return follow_frame_pointer(walk);
	if (walk->interrupted)
		return leave_interrupted(walk, task_level);
	if ((frame_pointer || IS_ENABLED(CONFIG_FRAME_POINTER)) &&
	    walk->fp - walk->sp < THREAD_SIZE &&
	    !(IS_ENABLED(CONFIG_UNWINDER_ORC) && may_be_realigned(walk->fp)))
		return follow_frame_pointer(walk);
	return follow_orc(walk, task_level);
}

static bool next_of_sleeper(struct task_struct *task, struct kdefer_walk *walk)
{
	if (IS_ENABLED(CONFIG_FRAME_POINTER) ||
	    walk->ip == (unsigned long)kdefer_x86_segment_return)
		return follow_frame_pointer(walk);
	return follow_orc_in(task, walk, true);
}

unsigned int kdefer_arch_save_sleeper(struct task_struct *task, unsigned long *frames,
				      unsigned int size)
{
	const struct inactive_task_frame *saved = (void *)task->thread.sp;
	struct kdefer_walk walk = {
		.ip = READ_ONCE_NOCHECK(saved->ret_addr), .fp = READ_ONCE_NOCHECK(saved->bp),
		.sp = (unsigned long)(saved + 1),
	};
	unsigned int count = 0;

	while (count < size && next_of_sleeper(task, &walk) && __kdefer_kernel_address(walk.ip))
		frames[count++] = walk.ip;
	return count;
}

/* An NMI may never use the FPU, and irq_fpu_usable() warns if it is called in one. */
bool kdefer_arch_simd_open(void)
{
	return !in_nmi() && !irq_fpu_usable();
}

void kdefer_arch_simd_end(void)
{
	kernel_fpu_end();
}

void kdefer_arch_repeat(const struct kdefer_exception *exception, unsigned long addr)
{
	unsigned int low = 0, high = 0;

	switch (exception->trap) {
	case X86_TRAP_PF:
		/* If a write faulted, reading @addr may succeed.  Reading NULL then faults. */
		kdefer_arch_touch((void *)addr);
		kdefer_arch_touch(NULL);
		break;
	case X86_TRAP_DE:
		asm volatile("divl %2" : "+a"(low), "+d"(high) : "r"(0));
		break;
	case X86_TRAP_UD:
		__builtin_trap();
	default:
		kdefer_arch_touch((void *)BIT(63)); /* A non-canonical address raises #GP. */
	}
}

/*
 * vmalloc_to_page() will not do.  Without SPARSEMEM_VMEMMAP, it follows a bad pointer or returns
 * one if @addr is a device's.
 */
struct page *kdefer_arch_mapped_page(const void *addr)
{
	unsigned int level;
	pte_t *found = lookup_address((unsigned long)addr, &level);
	pte_t pte = found ? ptep_get(found) : __pte(0);

	return pte_present(pte) && pfn_valid(pte_pfn(pte)) ? pfn_to_page(pte_pfn(pte)) : NULL;
}

/* The first megabyte is mapped like RAM, but has devices in it. */
bool kdefer_arch_is_ram(unsigned long addr)
{
	struct page *page;

	if (!is_vmalloc_addr((void *)addr) && addr - MODULES_VADDR >= MODULES_LEN)
		return virt_addr_valid(addr) && __pa(addr) >= SZ_1M;
	page = kdefer_arch_mapped_page((void *)addr);
	return page && !PageReserved(page);
}

void kdefer_arch_print_code(const struct kdefer_exception *exception)
{
}

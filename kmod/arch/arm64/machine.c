// SPDX-License-Identifier: GPL-2.0
/*
 * Walking frame records on arm64, where the kernel's unwinder is not open to modules,
 * and what else kdefer must ask of that machine.
 */
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/string.h>

#include "arch/arch.h"

/* An interrupted leaf has no frame record, and only x30 leads to its caller. */
bool kdefer_arch_walk_next(struct kdefer_walk *walk, bool frame_pointer, bool task_level)
{
	unsigned long link = walk->fp, fp = link, ip;

	if (walk->interrupted && walk->lr)
		ip = walk->lr;
	else if (!__kdefer_load(&fp, link, sizeof(fp)) ||
		 !__kdefer_load(&ip, link + sizeof(fp), sizeof(ip)))
		return false;

	*walk = (struct kdefer_walk){ .ip = kdefer_strip_pac(ip), .fp = fp };
	return true;
}

unsigned int kdefer_arch_save_sleeper(struct task_struct *task, unsigned long *frames,
				      unsigned int size)
{
	struct kdefer_walk walk = { .fp = thread_saved_fp(task) };
	unsigned int count = 0;

	while (count < size && kdefer_arch_walk_next(&walk, true, true) && walk.ip)
		frames[count++] = walk.ip;
	return count;
}

void kdefer_arch_repeat(const struct kdefer_exception *exception, unsigned long addr)
{
	if (exception->is_abort) {
		/* If a write faulted, reading @addr may succeed.  Reading NULL then faults. */
		kdefer_arch_touch((void *)addr);
		kdefer_arch_touch(NULL);
	} else {
		asm volatile(".inst 0"); /* This is permanently undefined. */
	}
}

struct page *kdefer_arch_mapped_page(const void *addr)
{
	struct page *page = vmalloc_to_page(addr);

	return page && pfn_valid(page_to_pfn(page)) ? page : NULL;
}

/* Modules, and the kernel's own image, lie in or just below the vmalloc area. */
bool kdefer_arch_is_ram(unsigned long addr)
{
	struct page *page;

	if (!is_vmalloc_addr((void *)addr) && addr - MODULES_VADDR >= MODULES_VSIZE)
		return virt_addr_valid((void *)addr);
	page = vmalloc_to_page((void *)addr);
	return page && pfn_is_map_memory(page_to_pfn(page));
}

/* These are in switch.S, because the kernel's C code is built without the NEON registers. */
asmlinkage void kdefer_neon_store(struct user_fpsimd_state *to);
asmlinkage void kdefer_neon_load(const struct user_fpsimd_state *from);

#define NEON_BYTES offsetofend(struct user_fpsimd_state, fpcr)

/*
 * Each CPU has one of these, which only its softirqs use.  The copies are numbered from 1;
 * regs[0] is where registers_equal() stores the live registers to compare them.
 */
struct copies {
	struct user_fpsimd_state regs[1 + KDEFER_SIMD_COPIES];
};

static struct copies __percpu *copies __ro_after_init;

bool kdefer_arch_simd_open(void)
{
	return kdefer_neon_busy();
}

void kdefer_arch_simd_end(void)
{
	kdefer_neon_end();
}

bool kdefer_arch_simd_needs_copy(void)
{
	return KDEFER_NEON_NESTS && __kdefer_level(preempt_count()) == __KDEFER_SOFTIRQ &&
	       kdefer_neon_busy();
}

static bool registers_equal(const struct user_fpsimd_state *kept)
{
	struct user_fpsimd_state *live = this_cpu_ptr(copies)->regs;

	kdefer_neon_store(live);
	return !memcmp(live, kept, NEON_BYTES);
}

unsigned int kdefer_arch_keep_simd(unsigned int newest)
{
	struct user_fpsimd_state *regs = this_cpu_ptr(copies)->regs;

	if (newest > KDEFER_SIMD_COPIES || (newest && registers_equal(&regs[newest])))
		return newest;
	if (newest < KDEFER_SIMD_COPIES)
		kdefer_neon_store(&regs[newest + 1]);
	return newest + 1;
}

/*
 * If the registers are those that the kernel saved for the task, then a deferred
 * kernel_neon_end() has put them back, and the copy must not replace them.
 */
void kdefer_arch_restore_simd(unsigned int copy)
{
	const struct user_fpsimd_state *of_task = kdefer_neon_of_task();

	if (!of_task || !registers_equal(of_task))
		kdefer_neon_load(&this_cpu_ptr(copies)->regs[copy]);
}

int kdefer_arch_simd_init(void)
{
	if (!KDEFER_NEON_NESTS)
		return 0;
	copies = alloc_percpu(struct copies);
	return copies ? 0 : -ENOMEM;
}

void kdefer_arch_simd_exit(void)
{
	free_percpu(copies);
}

/*
 * This uses printk() and not pr_warn(), so that the line has no "kdefer: " in front and looks
 * like the one in an oops, which decode_stacktrace.sh disassembles.
 */
void kdefer_arch_print_code(const struct kdefer_exception *exception)
{
	__le32 code[5];

	if (!copy_from_kernel_nofault(code, (__le32 *)exception->regs.pc - 4, sizeof(code)))
		printk(KERN_WARNING "Code: %08x %08x %08x %08x (%08x)\n", le32_to_cpu(code[0]),
		       le32_to_cpu(code[1]), le32_to_cpu(code[2]), le32_to_cpu(code[3]),
		       le32_to_cpu(code[4]));
}

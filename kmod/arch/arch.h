/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture provides: saving and loading registers, changing
 * stacks, and walking frames.  Its machine.h has the inline part:
 *
 * struct kdefer_exception		what the oops of a fault would have shown
 * struct kdefer_walk			one frame of a stack; @ip is in its code
 * kdefer_arch_walk_from()		starts at the frame that saved some registers
 * kdefer_arch_walk_from_caller()	starts at the caller of this function
 * kdefer_arch_walk_to()		moves on to the caller that the frame record at @link names
 * kdefer_arch_strip()			the address in a frame record's return address
 * kdefer_arch_walk_position()		the position of that frame
 * kdefer_arch_walk_tracer_key()	what tracers know that frame's latest call by
 * kdefer_arch_walk_interrupted()	whether @ip is no return address
 * kdefer_arch_position()		the position of the frame that saved some registers
 * kdefer_arch_caller_position()	the position of this function's caller
 * kdefer_arch_stack_left_at()		the bytes between an address and its stack's end
 * kdefer_arch_calls_left()		false if a shadow call stack is @sixteenths from full
 * kdefer_arch_rewind_calls()		gives back the shadow call stack below some registers
 * kdefer_arch_hide_frames()		keeps the frames below some registers out of backtraces
 * kdefer_arch_frame_end()		where the locals end of the client that saved some registers
 * kdefer_arch_cpu_is_usual()		true only if, with this preempt count, interrupts are on
 *					and neither user access nor the FPU or NEON seems in use
 * kdefer_arch_user_access_open()	whether user_access_begin() is in force
 * kdefer_arch_user_access_end()	ends that, where objtool would object to user_access_end()
 * kdefer_arch_unmask_after_oops()	lets interrupts in again, for a task that is exiting
 * __kdefer_direct			is for a function that no indirect call reaches
 * KDEFER_ARCH_WALKS_ANY_FRAME		whether code without frame pointers can be walked
 * KDEFER_OOPS_ROOM			the sixteenths of a stack that an oops needs
 * KDEFER_SEGMENT_ALIGN			the alignment that a stack segment needs
 * KDEFER_SEGMENT_PAD_PAGES		the extra pages that make vmap() give that
 *
 * A frame's position is an address in it.  On one stack, older frames have
 * higher positions.
 */
#ifndef _KDEFER_ARCH_H
#define _KDEFER_ARCH_H

#include <linux/kdefer.h>
#include <linux/linkage.h>

/* Whether kernel_fpu_begin() or kernel_neon_begin() is in force, and the call that ends that. */
bool kdefer_arch_simd_open(void);
void kdefer_arch_simd_end(void);

#include <machine.h>

/* Returns 0, and then 1 for each kdefer_arch_jump(). */
asmlinkage int kdefer_arch_save(struct kdefer_regs *regs) __attribute__((__returns_twice__));

/* This never returns, but objtool would disagree with a compiler that knew so. */
asmlinkage void kdefer_arch_jump(const struct kdefer_regs *regs);

/* Calls kdefer_segment_enter(fn, arg), with the stack pointer at @top. */
asmlinkage int kdefer_arch_call_on(int (*fn)(void *), void *arg, void *top);
asmlinkage int kdefer_segment_enter(int (*fn)(void *), void *arg);

/* Calls @fn, which takes a pointer of some type that is not known here, without a kCFI check. */
asmlinkage void kdefer_arch_call_untyped(void *arg, void *fn);

/* Reads one byte, with the instruction at the label.  A fault there counts as the caller's. */
asmlinkage void kdefer_arch_touch(const void *addr);
extern const char kdefer_arch_touch_instruction[];

/*
 * Raises an exception of the same kind as @exception, which was about @addr.  The hook then
 * puts the contents of @exception in its place, so the kernel prints the original's oops.
 */
void kdefer_arch_repeat(const struct kdefer_exception *exception, unsigned long addr);

/* Prints the line "Code:" of an oops, where a WARN() leaves that out. */
void kdefer_arch_print_code(const struct kdefer_exception *exception);

/* Whether @addr is mapped to memory, and not to a device that a read could disturb. */
bool kdefer_arch_is_ram(unsigned long addr);

/*
 * Moves @walk to the calling frame, or returns false if that cannot be found.
 * @frame_pointer says that the present frame was compiled with one.  @task_level
 * says that the stacks are a task's own, and not an interrupt's.
 */
bool kdefer_arch_walk_next(struct kdefer_walk *walk, bool frame_pointer, bool task_level);

/* Saves the return addresses of a task that is kept from waking, and returns their number. */
unsigned int kdefer_arch_save_sleeper(struct task_struct *task, unsigned long *frames,
				      unsigned int size);

static __always_inline size_t kdefer_arch_stack_left(void)
{
	return kdefer_arch_stack_left_at(current_stack_pointer, in_task());
}

#ifdef CONFIG_ARM64
/*
 * A softirq may use NEON on top of a task that is using it too.  Then the kernel
 * keeps no sign of whether the softirq's section is open, so a recovery cannot be
 * refused for it.  Instead, arming keeps a copy of the registers, and a recovery
 * puts them back.
 */
#define KDEFER_SIMD_COPIES 4

bool kdefer_arch_simd_needs_copy(void);

/*
 * Returns the number of a copy, from 1, which is above KDEFER_SIMD_COPIES if none
 * was free.  @newest is the number of the newest copy in use, or 0.
 */
unsigned int kdefer_arch_keep_simd(unsigned int newest);
void kdefer_arch_restore_simd(unsigned int copy);

int kdefer_arch_simd_init(void);
void kdefer_arch_simd_exit(void);
#else
#define KDEFER_SIMD_COPIES 0

static inline bool kdefer_arch_simd_needs_copy(void) { return false; }
static inline unsigned int kdefer_arch_keep_simd(unsigned int newest) { return 0; }
static inline void kdefer_arch_restore_simd(unsigned int copy) { }
static inline int kdefer_arch_simd_init(void) { return 0; }
static inline void kdefer_arch_simd_exit(void) { }
#endif

#endif /* _KDEFER_ARCH_H */

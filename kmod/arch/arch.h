/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture provides: saving and loading registers, changing stacks, and walking
 * frames.
 *
 * A frame's "position" is an address in that frame.  On one stack, older frames have higher
 * positions.  A "frame record" is the saved frame pointer and return address that a frame
 * pointer points to.  A "segment" is an extra stack that kdefer has given to a task.  Below,
 * @regs is the struct kdefer_regs in which some function has saved its registers.
 *
 * The architecture's machine.h has the inline part:
 *
 * struct kdefer_exception		the registers and the cause of a fault, for its oops
 * struct kdefer_walk			a cursor at one frame of a stack; @ip is in its code
 * kdefer_arch_walk_from()		starts a walk at the frame that saved @regs
 * kdefer_arch_walk_from_caller()	starts a walk at the caller of the current function
 * kdefer_arch_walk_to()		moves a walk to the caller, given the @ip and @fp that were
 *					read from the frame record at @link
 * kdefer_arch_strip()			removes the pointer authentication code of a return address
 * kdefer_arch_walk_position()		the position of the frame that a walk is at
 * kdefer_arch_walk_tracer_key()	the key under which a tracer keeps the true return address
 *					into that frame; see kdefer_untrace()
 * kdefer_arch_walk_interrupted()	whether @ip is where an exception stopped the frame, and
 *					so is not a return address
 * kdefer_arch_position()		the position of the frame that saved @regs
 * kdefer_arch_caller_position()	the position of the current function's caller
 * kdefer_arch_stack_left_at()		the bytes from an address down to the far end of its stack
 * kdefer_arch_calls_left()		whether more than @sixteenths of the shadow call stack are
 *					free; true if there is no such stack
 * kdefer_arch_rewind_calls()		resets the shadow call stack to its depth in @regs
 * kdefer_arch_hide_frames()		keeps the frames that are newer than @regs out of backtraces
 * kdefer_arch_frame_end()		the upper end of the locals of the function that saved @regs
 * kdefer_arch_cpu_is_usual()		true only if interrupts are on, and neither user access nor
 *					the FPU or NEON seems in use; @count is the preempt count
 * kdefer_arch_user_access_open()	whether user_access_begin() is in force
 * kdefer_arch_user_access_end()	ends that, where objtool would object to user_access_end()
 * kdefer_arch_unmask_after_oops()	lets interrupts in again, for a task that is exiting
 * __kdefer_direct			marks a function that no indirect call reaches
 * KDEFER_ARCH_WALKS_ANY_FRAME		whether code without frame pointers can be walked
 * KDEFER_OOPS_ROOM			the sixteenths of a stack that an oops needs
 * KDEFER_SEGMENT_ALIGN			the alignment that a segment needs
 * KDEFER_SEGMENT_PAD_PAGES		the extra pages that make vmap() give that alignment
 */
#ifndef _KDEFER_ARCH_H
#define _KDEFER_ARCH_H

#include <linux/kdefer.h>
#include <linux/linkage.h>

/* Whether kernel_fpu_begin() or kernel_neon_begin() is in force, and the call that ends that. */
bool kdefer_arch_simd_open(void);
void kdefer_arch_simd_end(void);

#include <machine.h>

/* Like setjmp(), this returns 0, and returns again with 1 for each kdefer_arch_jump() to @regs. */
asmlinkage int kdefer_arch_save(struct kdefer_regs *regs) __attribute__((__returns_twice__));

/*
 * This never returns.  It is not declared __noreturn, because the compiler would then emit
 * nothing after a call, while objtool would still expect that call to return.
 */
asmlinkage void kdefer_arch_jump(const struct kdefer_regs *regs);

/* Calls kdefer_segment_enter(fn, arg), with the stack pointer at @top. */
asmlinkage int kdefer_arch_call_on(int (*fn)(void *), void *arg, void *top);
asmlinkage int kdefer_segment_enter(int (*fn)(void *), void *arg);

/* Calls @fn, which takes a pointer of some type that is not known here, without a kCFI check. */
asmlinkage void kdefer_arch_call_untyped(void *arg, void *fn);

/*
 * Reads one byte at @addr, in order to fault.  A stand-in calls this on a client's bad
 * pointer, so fault/policy.c counts a fault at kdefer_arch_touch_instruction as the client's.
 */
asmlinkage void kdefer_arch_touch(const void *addr);
extern const char kdefer_arch_touch_instruction[];

/*
 * Raises an exception of the same kind as @exception, a fault at @addr whose recovery has been
 * refused.  The hook in fault/ then replaces the new exception's registers with those in
 * @exception, so the kernel prints the oops of the original fault.
 */
void kdefer_arch_repeat(const struct kdefer_exception *exception, unsigned long addr);

/* Prints the "Code:" line of an oops for @exception, on machines whose WARN() leaves it out. */
void kdefer_arch_print_code(const struct kdefer_exception *exception);

/* Whether @addr is mapped to memory, and not to a device that a read could disturb. */
bool kdefer_arch_is_ram(unsigned long addr);

/* Returns the page behind a vmalloc or module address, or NULL if there is none or a device's. */
struct page *kdefer_arch_mapped_page(const void *addr);

/*
 * Moves @walk to the calling frame, or returns false if that cannot be found.
 * @frame_pointer says that the present frame was compiled with one.  @task_level
 * says that the stacks are a task's own, and not an interrupt's.
 */
bool kdefer_arch_walk_next(struct kdefer_walk *walk, bool frame_pointer, bool task_level);

/*
 * Saves up to @size return addresses of @task in @frames, and returns their number.  @task is
 * asleep, and the caller must keep it from waking.
 */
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
 * Copies the NEON registers, and returns the number of the copy, counting from 1.  A result
 * above KDEFER_SIMD_COPIES means that no copy was free.  @newest is the number of the newest
 * copy in use, or 0; that copy is shared if the registers have not changed since it was made.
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

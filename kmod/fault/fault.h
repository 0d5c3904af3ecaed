/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turning a fault in plain C into a panic, on its way to an oops.  The "hook" is the set of
 * kprobes and notifiers through which kdefer hears of such a fault; see hook_x86.c and
 * hook_arm64.c.
 */
#ifndef _KDEFER_FAULT_H
#define _KDEFER_FAULT_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <linux/types.h>

#include "panic/panic.h"

/* kdefer works without the hook, so this cannot fail.  It says in the log what is missing. */
void kdefer_hook_init(void);
void kdefer_hook_exit(void);

/* If a recovery is pending, this logs why the fault at @regs has become an oops instead. */
void kdefer_hook_explain_oops(struct pt_regs *regs);

/* Installs the hook.  Returns NULL on success, or else text that names what the kernel lacks. */
const char *kdefer_arch_hook(void);
void kdefer_arch_unhook(void);

/*
 * This is the handler of the kprobe on __warn().  For the WARN() that reports a survived
 * fault, it replaces the arguments, so that the kernel prints the fault's place and registers.
 */
int kdefer_arch_on_warning(struct kprobe *probe, struct pt_regs *call);

enum kdefer_probe_state {
	KDEFER_PROBES_FIRE,
	KDEFER_PROBES_NESTED,	/* This is the handler of some probe, where no other can fire. */
	KDEFER_PROBES_DISARMED,
};

enum kdefer_probe_state kdefer_probe_check(void);

int kdefer_probe_check_init(void);
void kdefer_probe_check_exit(void);

enum kdefer_objection {
	KDEFER_NO_OBJECTION,
	KDEFER_NO_RECOVERY,
	KDEFER_CATCHING_IS_OFF,
	KDEFER_OVER_LIMIT,
	KDEFER_INSIDE_KDEFER,
	KDEFER_PAST_STACK_TOP,
	KDEFER_TOO_LITTLE_STACK,
	KDEFER_BEHIND_BARRIER,
	KDEFER_FOREIGN_FRAME,
	KDEFER_UNKNOWN_CALLER,
	KDEFER_NO_OPT_IN,
	KDEFER_NOT_IN_POLICY,
	KDEFER_OPT_IN_OUT_OF_REACH,
	KDEFER_MAY_BE_CFI,
	KDEFER_IN_IDLE_TASK,
	KDEFER_UNDER_PROBE,
	KDEFER_MAY_BE_ARENA,
	KDEFER_OBJECTIONS
};

/*
 * Notes why the fault at @ip cannot become a panic.  Nothing is logged yet, because the kernel
 * may still handle that fault; if it oopses, kdefer_hook_explain_oops() prints the reason.
 * @frame is the code address that the objection is about, or 0.
 */
void kdefer_note_objection(unsigned long ip, enum kdefer_objection objection, unsigned long frame);

/* An architecture's hook fills this in, inside the exception. */
struct kdefer_fault {
	enum kpanic_kind kind;
	int level;
	unsigned long addr, ip;
	unsigned long sp;		/* the stack pointer that the panic would start with */
	bool bad_call;			/* A call has jumped to a bad address, which is @ip. */
	bool may_be_cfi;		/* It may be a failed control-flow check. */
	struct kdefer_walk walk;	/* the faulting frame, or its caller if @bad_call */
};

/* @count is the preempt count of the code that faulted. */
static inline void kdefer_fault_init(struct kdefer_fault *fault, enum kpanic_kind kind,
				     unsigned long addr, unsigned int count)
{
	fault->kind = kind;
	fault->addr = addr;
	fault->bad_call = false;
	fault->may_be_cfi = false;
	fault->level = __kdefer_level(count);
}

/*
 * Judges a fault, from inside its exception.  If it is to become a panic, this returns with
 * preemption off.  The hook then saves the exception in the result, and has the code that
 * faulted go on in kdefer_fault_raise().
 */
struct kdefer_caught_fault *kdefer_fault_claim(struct kdefer_fault *fault);

/* This runs as if it were called from the code that faulted, and never returns. */
asmlinkage void kdefer_fault_raise(const struct kdefer_caught_fault *caught);

/* Returns how many faults @client may survive, or 0 if there is no limit. */
unsigned int kdefer_fault_limit_of(const struct kdefer_client *client);

/* Whether catch_faults and the limit would let the client at @addr survive its next fault. */
bool kdefer_fault_is_allowed(const void *addr);

#ifdef CONFIG_X86
/*
 * Returns the address of the stack word that holds the return address of the interrupted
 * function at @walk, or 0 if that cannot be found.
 */
unsigned long kdefer_x86_return_slot(const struct kdefer_walk *walk);

/*
 * If @ip is in a kprobe's copy of an instruction, this returns the address of the original
 * instruction.  Otherwise it returns @ip.
 */
unsigned long kdefer_x86_unprobed_ip(unsigned long ip);
#endif

#endif /* _KDEFER_FAULT_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* What an architecture's hook asks of the policy for faults in plain C. */
#ifndef _KDEFER_POLICY_H
#define _KDEFER_POLICY_H

#include "arch/arch.h"
#include "kernel/clients.h"

struct kdefer_fault {
	/* The hook fills in these. */
	enum kpanic_kind kind;
	int level;
	unsigned long addr, ip;
	unsigned long sp;		/* where the panic would begin */
	bool bad_call;			/* @ip itself is the bad address. */
	bool may_be_cfi;		/* It may be a failed control-flow check. */
	struct kdefer_walk walk;	/* the newest frame that is code */

	/* kdefer_fault_claim() fills in these, for the hook to pass to kdefer_fault_raise(). */
	unsigned long verdict;
	struct kdefer_record *recovery;

	struct kdefer_client *owner;	/* the module whose policy and limit apply */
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

/* Judges a fault, from inside its exception.  Returns true if it is to become a panic. */
bool kdefer_fault_claim(struct kdefer_fault *fault);

/* This runs in the context that faulted, as if it were called from @ip, and never returns. */
asmlinkage void kdefer_fault_raise(unsigned long verdict, unsigned long addr, unsigned long ip,
				   struct kdefer_record *recovery);

/* Returns how many faults @client may survive, or 0 if there is no limit. */
unsigned int kdefer_fault_limit_of(const struct kdefer_client *client);

/* Whether catch_faults and the limit would let the client at @addr survive its next fault. */
bool kdefer_fault_is_allowed(const void *addr);

#endif /* _KDEFER_POLICY_H */

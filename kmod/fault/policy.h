/* SPDX-License-Identifier: GPL-2.0 */
/* Between an architecture's hook and the policy for faults in plain C. */
#ifndef _KDEFER_FAULT_H
#define _KDEFER_FAULT_H

#include "fault/checked.h"
#include "arch/arch.h"

struct kdefer_fault {
	/* From the hook: */
	enum kpanic_kind kind;
	int level;
	unsigned long addr, ip, sp;
	bool bad_call;			/* @ip itself is the bad address */
	bool trial_only;		/* not to be survived outside a KUnit macro */
	struct kdefer_walk walk;	/* at the newest frame that is code */

	/* From kdefer_fault_claim(), to be passed to kdefer_fault_raise(): */
	unsigned long verdict;
	struct kdefer_record *stop;
};

/* @count is the preempt count of the code that faulted. */
static inline void kdefer_fault_init(struct kdefer_fault *fault, enum kpanic_kind kind,
				     unsigned long addr, unsigned int count)
{
	fault->kind = kind;
	fault->addr = addr;
	fault->bad_call = false;
	fault->trial_only = false;
	fault->level = __kdefer_level(count);
}

bool kdefer_fault_claim(struct kdefer_fault *fault);
asmlinkage void kdefer_fault_raise(unsigned long verdict, unsigned long addr, unsigned long ip,
				   struct kdefer_record *stop);

void kdefer_fault_init_hook(void);
void kdefer_fault_exit_hook(void);

/* canary.c */
int kdefer_canary_init(void);
void kdefer_canary_exit(void);
bool kdefer_canary_sings(void);

#endif /* _KDEFER_FAULT_H */

// SPDX-License-Identifier: GPL-2.0
/*
 * Running a function for a test: every panic is recovered, all that goes wrong is noted,
 * and what the function has left open is closed.
 */
#include <linux/cred.h>
#include <linux/export.h>
#include <linux/kthread.h>
#include <linux/lockdep.h>
#include <linux/sched/mm.h>
#include <linux/srcu.h> /* The next header needs this one, but does not include it. */
#include <linux/rcupdate_trace.h>

#include "testing/testing.h"

/*
 * The functions from here to repair() put the task back to @then, its balance as the recovery
 * was armed.  That lets a test that has already failed go on to report it.  It is no way to
 * recover in earnest: locks stay locked, and only lockdep and the ledger forget them.
 */
static bool has_more(const struct kdefer_balance *then, unsigned long field)
{
	struct kdefer_balance now;

	kdefer_balance_measure(&now);
	return kdefer_balance_more(&now, then) & field;
}

#define leaked(name) has_more(then, KDEFER_FIELD(name))

static void repair_words(const struct kdefer_balance *then)
{
	current->plug = (void *)then->plug;
	current->journal_info = (void *)then->journal;
	current->flags = (current->flags & ~KDEFER_MEMALLOC_FLAGS) | then->memalloc;
	kdefer_set_bpf_net_context(current, (void *)then->bpf_net);
	if (leaked(memcg))
		set_active_memcg((void *)then->memcg);
	if (leaked(cred))
		revert_creds((void *)kdefer_differ(then->cred, current->real_cred));
	if (leaked(fs))
		current->fs = (void *)kdefer_differ(then->fs, kdefer_real_fs(current));
#ifdef CONFIG_LOCKDEP
	if (leaked(lockdep_off))
		current->lockdep_recursion = 0;
#endif
#ifdef CONFIG_KASAN_GENERIC
	current->kasan_depth = then->kasan_off;
#endif
#ifdef CONFIG_DEBUG_ATOMIC_SLEEP
	current->non_block_count = then->non_block;
#endif
}

static void forget_locks(struct kdefer_record *recovery, const struct kdefer_balance *then)
{
	struct kdefer_context *ctx = kdefer_resume_of(recovery)->ctx;
	const struct kdefer_line *line;

#ifdef CONFIG_LOCKDEP
	for (int depth = current->lockdep_depth; depth > then->lockdep_depth; depth--)
		lock_release(current->held_locks[depth - 1].instance, _THIS_IP_);
#endif
	kdefer_for_each_line(line, i, kdefer_ledger(ctx), kdefer_lines_before(recovery))
		kdefer_ledger_remove(ctx, i);
}

/*
 * The order matters.  Some of these states, such as FPU use, raise the preempt count too, and
 * ending them lowers it.  So the count itself is repaired after them.
 */
static void repair(struct kdefer_record *recovery)
{
	const struct kdefer_balance *then =
		kdefer_balance_in_full(&kdefer_resume_of(recovery)->balance);

	if (leaked(user_access))
		kdefer_arch_user_access_end();
	if (leaked(asleep))
		__set_current_state(TASK_RUNNING);
	repair_words(then);

	if (leaked(simd) && !then->simd_copy)
		kdefer_arch_simd_end();
	if (leaked(interrupts))
		__preempt_count_sub((preempt_count() & ~(PREEMPT_MASK | SOFTIRQ_MASK)) -
				    ((u32)then->interrupts << KDEFER_INTERRUPTS_SHIFT));
	if (leaked(irqs_off))
		local_irq_enable();
	while (leaked(pagefaults))
		pagefault_enable();
	while (leaked(softirqs))
		local_bh_enable();
#ifdef CONFIG_TASKS_TRACE_RCU
	while (leaked(rcu_trace))
		rcu_read_unlock_trace();
#endif
	forget_locks(recovery, then);
	while (leaked(rcu))
		__rcu_read_unlock();
	while (leaked(migration))
		migrate_enable();
	while (leaked(preempt))
		preempt_count_dec();
	if (leaked(borrowed_mm))
		kthread_unuse_mm(current->mm);
}

DEFINE_STATIC_KEY_FALSE(__kdefer_sweeping);
EXPORT_SYMBOL_GPL(__kdefer_sweeping);

static struct kdefer_test_run *run_of(struct kdefer_test_hook *hook)
{
	return container_of(hook, struct kdefer_test_run, hook);
}

static void note_refusal(struct kdefer_test_run *run, const struct kdefer_refusal *refusal,
			 struct kdefer_record *recovery)
{
	if (refusal->cause == KDEFER_FOREIGN_CODE || refusal->cause == KDEFER_NO_CALLER)
		run->foreign_ip = refusal->ip;
	else if (!run->refusal.cause)
		run->refusal = *refusal;
	if (recovery)
		repair(recovery);
}

static void note_finding(struct kdefer_test_hook *hook, const struct kdefer_finding *finding)
{
	struct kdefer_test_run *run = run_of(hook);

	switch (finding->what) {
	case KDEFER_FOUND_FAULT:
		run->fault_ip = run->fault_ip ?: finding->ip;
		break;
	case KDEFER_FOUND_SKIPPED_FREE:
		run->skipped_free = finding->site;
		break;
	case KDEFER_FOUND_REFUSAL:
		note_refusal(run, finding->refusal, finding->recovery);
		break;
	}
}

DEFINE_KDEFER_RECOVER(end_test_run, struct kdefer_test_hook *, hook)
{
	const struct kpanic *p = kpanic_current();

	if (!p)
		return;
	run_of(hook)->caught = *p;
	if (!krecover())
		__kpanic_catch(__kdefer_panic, p->type);
}

static_assert(offsetof(struct __kdefer_record__end_test_run, args.hook) ==
	      sizeof(struct kdefer_record) + sizeof(struct kdefer_resume),
	      "kdefer_test_hook_of() looks for the hook there");

/* Notes whatever the tested function has left held, after it has returned without a panic. */
static noinline void check_return(struct kdefer_test_run *run, struct kdefer_record *rec)
{
	struct kdefer_facts facts = {
		.ctx = kdefer_resume_of(rec)->ctx, .sp = kdefer_resume_of(rec)->landing.regs.sp,
	};

	facts.level = kdefer_level(facts.ctx);
	if (!kdefer_verdict(&facts, KDEFER_HAS_RETURNED, rec))
		note_refusal(run, &facts.refusal, rec);
}

static noinline void run_recovering(struct kdefer_test_run *run, int (*fn)(void *), void *arg)
{
	KDEFER_FRAME();
	__kdefer_in_frame(end, end_test_run, __KDEFER_TEST | __KDEFER_CATCH_FAULTS, &run->hook);

	run->result = fn(arg);
	check_return(run, end.rec);
}

/*
 * If the thread exits inside @fn, kdefer_tests_running stays too high.  That only makes later
 * panics search their chain for a test in vain.
 */
void kdefer_test_run(struct kdefer_test_run *run, int (*fn)(void *), void *arg)
{
	run->hook.found = note_finding;
	atomic_inc(&kdefer_tests_running);
	run_recovering(run, fn, arg);
	atomic_dec(&kdefer_tests_running);
}

struct kdefer_test_run *kdefer_sweep_run(void)
{
	struct kdefer_record *rec;
	struct kdefer_test_run *run;

	if (!static_branch_unlikely(&__kdefer_sweeping))
		return NULL;
	rec = kdefer_find(__kdefer_context()->head, __KDEFER_TEST);
	run = rec ? run_of(kdefer_test_hook_of(rec)) : NULL;
	return run && run->fail_at ? run : NULL;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Fails each generated program at each of its steps in turn: by a return, by a panic
 * and by a fault.  The return is the oracle for the other two.  Those must leave the
 * same trace, except that they may skip a __free() if kdefer reports that.  And kdefer
 * must refuse the recovery if, and only if, the return left a newer lock held there, or
 * a plain call has dropped a lock that was held as the recovery was armed.
 *
 * The machinery of <kunit/kdefer.h> tells both things without an oops.
 */
#include <kunit/kdefer.h>
#include <linux/debug_locks.h>
#include <linux/module.h>

#include "program.h"

#define MAX_STEPS	40
#define MAX_EVENTS	4096
#define EVENTS_SHOWN	40
#define MAX_DIFFERENCES	10

enum ending { RETURNS, PANICS, FAULTS };

/* The number of an event is positive for a call or a guard, and negative for a __free(). */
struct event {
	int number;
	u32 held;
};

struct run {
	enum ending ending;
	int steps_left;
	bool met_recovery, left_lock;
	u32 dropped_bare;
	int length;
	struct event trace[MAX_EVENTS];
	char report[__KPANIC_REPORT_SIZE];
};

struct lock locks[LOCKS];
bool failed;

static struct run returned, panicked, *now;
static unsigned long runs, leaky_runs, refused_runs;

const bool *next_step(void)
{
	if (--now->steps_left)
		return &failed;
	failed = true;
	if (now->ending == PANICS)
		kpanic(-EIO, "this step fails");
	return now->ending == FAULTS ? NULL : &failed;
}

bool always(void)
{
	return true;
}

void *object(long event)
{
	return (void *)event;
}

void hand_over(void *object)
{
}

u32 held_locks(void)
{
	u32 held = 0;

	for (int i = 0; i < LOCKS; i++)
		if (mutex_is_locked(&locks[i].mutex) || rwsem_is_locked(&locks[i].rwsem_read) ||
		    rwsem_is_locked(&locks[i].rwsem_write) || !locks[i].semaphore.count)
			held |= BIT(i);
	return held;
}

/* Until the failure all three runs are alike, so the trace starts there. */
void note(int event)
{
	if (failed && !WARN_ON_ONCE(now->length == MAX_EVENTS))
		now->trace[now->length++] = (struct event){ event, held_locks() };
}

/* A variable that holds nothing counts too, since kdefer cannot tell. */
void note_free(void *object)
{
	note(-1 - (long)object);
}

void note_bare_drop(const struct lock *lock)
{
	now->dropped_bare |= BIT(lock - locks);
}

void note_recovery(u32 held_when_armed)
{
	note(0);
	if (failed && !now->met_recovery) {
		now->met_recovery = true;
		now->left_lock = (held_locks() & ~held_when_armed) ||
				 (held_when_armed & ~held_locks() & now->dropped_bare);
	}
}

static noinline void run_under_recovery(const struct program *program)
{
	KDEFER_FRAME();
	kdefer(rescue, NULL, 0);
	program->run();
}

static int run_and_unlock(void *program)
{
	run_under_recovery(program);
	for (struct lock *lock = locks; lock < locks + LOCKS; lock++) {
		if (mutex_is_locked(&lock->mutex))
			mutex_unlock(&lock->mutex);
		if (rwsem_is_locked(&lock->rwsem_read))
			up_read(&lock->rwsem_read);
		if (rwsem_is_locked(&lock->rwsem_write))
			up_write(&lock->rwsem_write);
		if (!lock->semaphore.count)
			up(&lock->semaphore);
	}
	return 0;
}

static void run_once(struct run *run, const struct program *program, int step, enum ending ending)
{
	memset(run, 0, offsetof(struct run, trace));
	run->ending = ending;
	run->steps_left = step;
	run->report[0] = '\0';
	now = run;
	failed = false;
	__kpanic_expect(run->report, &(struct __kpanic_expected){
		"the program", run_and_unlock, (void *)program, .number = KPANIC_NONE,
	});
}

/* Returns how many __free()s the panic has skipped, or -1 if the traces differ otherwise. */
static int skipped_frees(void)
{
	int at = 0;

	for (const struct event *want = returned.trace;
	     want < returned.trace + returned.length; want++)
		if (at < panicked.length && !memcmp(want, &panicked.trace[at], sizeof(*want)))
			at++;
		else if (want->number >= 0)
			return -1;
	return at == panicked.length ? returned.length - at : -1;
}

static const char *difference(void)
{
	bool leaky = strstr(panicked.report, "leaked __free");
	bool refused = strstr(panicked.report, "locks held") ||
		       strstr(panicked.report, "has not taken back");
	int skipped = skipped_frees();

	runs++;
	leaky_runs += leaky;
	refused_runs += refused;
	if (*returned.report || (*panicked.report && !leaky && !refused))
		return "something unexpected is reported";
	if (skipped < 0)
		return "the clean-ups are not the same";
	if (leaky != !!skipped)
		return leaky ? "a leak is reported wrongly" : "a __free() is lost silently";
	if (refused != returned.left_lock)
		return refused ? "a sound recovery is refused" : "a lock is left held silently";
	return NULL;
}

static void show(const char *name, const struct run *run)
{
	char events[512] = "";
	int length = 0;

	for (int i = 0; i < min(run->length, EVENTS_SHOWN); i++)
		length += scnprintf(events + length, sizeof(events) - length, " %d/%x",
				    run->trace[i].number, run->trace[i].held);
	pr_err(" %s:%s %s\n", name, events, run->report);
}

static bool agrees(const struct program *program)
{
	for (int step = 1; step <= MAX_STEPS; step++) {
		run_once(&returned, program, step, RETURNS);
		if (!failed)
			break;
		for (enum ending ending = PANICS; ending <= FAULTS; ending++) {
			const char *why;

			run_once(&panicked, program, step, ending);
			why = difference();
			if (!why)
				continue;
			pr_err("seed %llu differs at step %d: %s\n", program->seed, step, why);
			show("return", &returned);
			show(ending == PANICS ? "panic" : "fault", &panicked);
			return false;
		}
	}
	return true;
}

static int __init fuzz_init(void)
{
	int programs = 0, differences = 0;

	debug_locks_off(); /* Lockdep would see the locks that only tracking is to see. */
	for (struct lock *lock = locks; lock < locks + LOCKS; lock++) {
		mutex_init(&lock->mutex);
		init_rwsem(&lock->rwsem_read);
		init_rwsem(&lock->rwsem_write);
		sema_init(&lock->semaphore, 1);
	}
	for (const struct program *const *batch = batches; *batch; batch++) {
		for (const struct program *program = *batch; program->run; program++) {
			programs++;
			differences += !agrees(program);
			if (differences == MAX_DIFFERENCES)
				return 0;
			cond_resched();
		}
	}
	pr_err("%d programs: %lu panics, of which %lu were leaky and %lu refused\n", programs, runs,
	       leaky_runs, refused_runs);
	return 0;
}
module_init(fuzz_init);

static void __exit fuzz_exit(void)
{
}
module_exit(fuzz_exit);

MODULE_DESCRIPTION("Random programs, to compare a panic with a return");
MODULE_LICENSE("GPL");

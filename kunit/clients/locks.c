// SPDX-License-Identifier: GPL-2.0
/*
 * Each function releases a lock through kdefer, and sparse must find it
 * balanced.  With the deferred unlocks taken out, it must report every one.
 */
#include <linux/kdefer.h>

static DEFINE_SPINLOCK(lock);
static DEFINE_RAW_SPINLOCK(raw_lock);
static DEFINE_RWLOCK(rwlock);
DEFINE_STATIC_SRCU(srcu);

static __used void plain(int *count)
{
	KDEFER_FRAME();
	spin_lock(&lock);
	kdefer(spin_unlock, &lock);
	++*count;
}

static __used int several_exits(int *count)
{
	KDEFER_FRAME(int);
	spin_lock_bh(&lock);
	kdefer(spin_unlock_bh, &lock);
	if (!kcheck(*count))
		kreturn(-ENOENT);
	kreturn(--*count);
}

static __used int recovering(int *count)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	spin_lock_irq(&lock);
	kdefer(spin_unlock_irq, &lock);
	if (*count > 9)
		kpanic(-ERANGE, "count is %d", *count);
	kreturn(kmust(*count));
}

static __used void saving_flags(int *count)
{
	unsigned long flags;

	KDEFER_FRAME();
	raw_spin_lock_irqsave(&raw_lock, flags);
	kdefer(raw_spin_unlock_irqrestore, &raw_lock, flags);
	++*count;
}

static __used void in_a_branch(int *count, bool shared)
{
	KDEFER_FRAME();
	if (shared) {
		write_lock(&rwlock);
		kdefer(write_unlock, &rwlock);
	}
	++*count;
}

static __used void in_a_loop(int *count, int n)
{
	while (n--) {
		read_lock(&rwlock);
		kdefer_scoped(read_unlock, &rwlock);
		++*count;
	}
}

static __used int under_rcu(int __rcu **count)
{
	rcu_read_lock();
	kdefer_scoped(rcu_read_unlock);
	return *rcu_dereference(*count);
}

static __used int under_srcu(int __rcu **count)
{
	int index = srcu_read_lock(&srcu);

	kdefer_scoped(srcu_read_unlock, &srcu, index);
	return *srcu_dereference(*count, &srcu);
}

static __used void released_early(int *count)
{
	KDEFER_FRAME();
	spin_lock(&lock);
	kdefer_named(held, spin_unlock, &lock);
	++*count;
	kdefer_run(held);
}

static __used void dropped_and_retaken(int *count)
{
	KDEFER_FRAME();
	spin_lock(&lock);
	kdefer_named(held, spin_unlock, &lock);
	while (!*count) {
		kdefer_run(held);
		cond_resched();
		spin_lock(&lock);
		kdefer_rearm(held);
	}
}

static __used void taken_by_a_branch(int *count, bool shared)
{
	KDEFER_FRAME();
	__acquire(&lock); /* sparse cannot see that the call is cancelled */
	kdefer_named(held, spin_unlock, &lock);
	kdefer_cancel(held);
	if (shared) {
		spin_lock(&lock);
		kdefer_rearm(held);
	}
	++*count;
}

DEFINE_KDEFER(count_and_unlock, int *, count)
{
	++*count;
	spin_unlock(&lock);
}

static __used void in_a_body(int *count)
{
	KDEFER_FRAME();
	spin_lock(&lock);
	kdefer(count_and_unlock, count);
}

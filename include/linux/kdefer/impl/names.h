/* SPDX-License-Identifier: GPL-2.0 */
/* The ready-made names that every client has.  Further sets are in opt-in headers. */
#ifndef _LINUX_KDEFER_IMPL_NAMES_H
#define _LINUX_KDEFER_IMPL_NAMES_H

#include <linux/bottom_half.h>
#include <linux/file.h>
#include <linux/irqflags.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/rwsem.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/srcu.h>
#include <linux/vmalloc.h>

#define __DEFINE_KDEFER_RELEASE(fn, type)	\
	DEFINE_KDEFER(fn, type, object)		\
	{					\
		if (!IS_ERR_OR_NULL(object))	\
			fn(object);		\
	}					\
	__kdefer_take_semicolon()

__DEFINE_KDEFER_RELEASE(fput, struct file *);
__DEFINE_KDEFER_RELEASE(kfree, const void *);
__DEFINE_KDEFER_RELEASE(kvfree, const void *);
__DEFINE_KDEFER_RELEASE(kfree_sensitive, const void *);
__DEFINE_KDEFER_RELEASE(vfree, const void *);

DEFINE_KDEFER_FN(mutex_unlock, struct mutex *);
DEFINE_KDEFER_FN(spin_unlock, spinlock_t *);
DEFINE_KDEFER_FN(spin_unlock_bh, spinlock_t *);
DEFINE_KDEFER_FN(spin_unlock_irq, spinlock_t *);
DEFINE_KDEFER_FN(spin_unlock_irqrestore, spinlock_t *, unsigned long);
DEFINE_KDEFER_FN(raw_spin_unlock, raw_spinlock_t *);
DEFINE_KDEFER_FN(raw_spin_unlock_bh, raw_spinlock_t *);
DEFINE_KDEFER_FN(raw_spin_unlock_irq, raw_spinlock_t *);
DEFINE_KDEFER_FN(raw_spin_unlock_irqrestore, raw_spinlock_t *, unsigned long);
DEFINE_KDEFER_FN(read_unlock, rwlock_t *);
DEFINE_KDEFER_FN(write_unlock, rwlock_t *);
DEFINE_KDEFER_FN(up_read, struct rw_semaphore *);
DEFINE_KDEFER_FN(up_write, struct rw_semaphore *);
DEFINE_KDEFER_FN(rcu_read_unlock);
DEFINE_KDEFER_FN(srcu_read_unlock, struct srcu_struct *, int);
DEFINE_KDEFER_FN(preempt_enable);
DEFINE_KDEFER_FN(local_bh_enable);
DEFINE_KDEFER_FN(local_irq_restore, unsigned long);

DEFINE_KDEFER(call, void (*)(void *), fn, void *, arg)
{
	fn(arg);
}

/*
 * kpanic_barrier() and kdefer_catch_faults() take effect through the flags of their records'
 * sites.  Their deferred calls only restore ctx->opt_in, which points to the record of the
 * kdefer_catch_faults() that is in force, or is NULL.  With that pointer, a NULL dereference
 * need not search the whole chain to learn whether it should warn.
 */
static __always_inline void *__kdefer_swap_opt_in(void *opt_in)
{
	struct kdefer_context *ctx = __kdefer_context();

	swap(ctx->opt_in, opt_in);
	return opt_in;
}

DEFINE_KDEFER(__kpanic_barrier, void *, older)
{
	__kdefer_swap_opt_in(older);
}

DEFINE_KDEFER(__kdefer_catch_faults, void *, older)
{
	__kdefer_swap_opt_in(older);
}

#define __kdefer_opt_in(id)							\
	__kdefer_in_block(id, __kdefer_catch_faults, __KDEFER_CATCH_FAULTS,	\
			  __kdefer_swap_opt_in(&__PASTE(id, _local)))

/*
 * The body is empty because kdefer_recover_errno() does nothing on a normal return.  On a
 * panic, its site calls __kpanic_recover_errno() and not this body.
 */
DEFINE_KDEFER_RECOVER(__kdefer_recover_errno, void *, result) { }

#endif /* _LINUX_KDEFER_IMPL_NAMES_H */

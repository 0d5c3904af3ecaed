// SPDX-License-Identifier: GPL-2.0
/* Uses every macro of <linux/kdefer/cleanup.h>, for sparse and checkpatch to read. */
#include <linux/file.h>
#include <linux/kdefer/cleanup.h>

struct table {
	struct mutex lock; /* protects name */
	const char *name;
	spinlock_t count_lock; /* protects count */
	int count;
	int __rcu *limit;
};

static __used void table_count(struct table *table)
{
	kdefer_guard(rcu);
	kdefer_guard(spinlock_irqsave, &table->count_lock);

	if (++table->count > *rcu_dereference(table->limit))
		kpanic(-ENOSPC, "the table is full");
}

DEFINE_KDEFER_FREE(kfree);

static __used int table_set_name(struct table *table, const char *name)
{
	char *copy = kmust(kstrdup(name, GFP_KERNEL));

	kdefer_free(kfree, copy);
	CLASS(mutex_intr, held)(&table->lock);
	if (!kdefer_acquired(mutex_intr, held))
		return -EINTR;
	if (table->name)
		kpanic(-EEXIST, "the table is called %s", table->name);

	table->name = no_free_ptr(copy);
	return 0;
}

static __used void table_reset(struct table *table)
{
	kdefer_scoped_guard(spinlock, &table->count_lock)
		table->count = 0;
}

DEFINE_KDEFER_CLASS(fd);

static __used int with_fd(int n, int (*use)(struct fd f))
{
	kdefer_class(fd, f, n);

	return use(f);
}

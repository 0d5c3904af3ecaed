// SPDX-License-Identifier: GPL-2.0
/*
 * Tests each kind of holding in kmod/verdict/kinds.h, by each way to take it.  Left held,
 * it must refuse a recovery by name, and so must dropping it behind a caller's back.
 */
#include <linux/blk-mq.h>
#include <linux/buffer_head.h>
#include <linux/console.h>
#include <linux/cpu.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/i2c.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/kdefer/checks.h>
#include <linux/mount.h>
#include <linux/namei.h>
#include <linux/pagemap.h>
#include <linux/pci.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtnetlink.h>
#include <linux/semaphore.h>
#include <linux/ww_mutex.h>
#include <net/sock.h>

#include "faults.h"

static DEFINE_MUTEX(mutex);
static __maybe_unused DEFINE_MUTEX(outer); /* Only lockdep looks at this one. */
static DECLARE_RWSEM(rwsem);
static struct semaphore sem = __SEMAPHORE_INITIALIZER(sem, 1);
static DEFINE_WW_CLASS(ww_class);
static struct ww_mutex ww;
DEFINE_STATIC_PERCPU_RWSEM(percpu);
DEFINE_STATIC_SRCU(srcu);
static int srcu_index;
static struct inode inode;
static struct address_space mapping;

/*
 * This is one way to take something and to drop it, and what kdefer must call that thing.
 * After a refusal the KUnit macros put the task's counts right, so then a spinlock cannot
 * be dropped, and @tidy makes it new instead.
 */
struct form {
	const char *kind;
	int (*take)(void);
	void (*drop)(void);
	void (*tidy)(void);
	bool is_reference;	/* A function may drop one that its caller has. */
};

/* sparse would object to each of these functions, since none has its locks in balance. */
#ifdef __CHECKER__
#define UNBALANCED(...) ((void)sizeof(({ __VA_ARGS__; 0; })), 0)
#else
#define UNBALANCED(...) ({ __VA_ARGS__; })
#endif

/* Each form is named @name, and @taking gives 0 if it has taken the lock. */
#define FORM_WITH(name, kind, taking, dropping, tidying, ...)	\
	static noinline int take_##name(void)			\
	{							\
		return opaque((int)UNBALANCED(taking));		\
	}							\
	static void drop_##name(void)				\
	{							\
		(void)UNBALANCED(dropping);			\
	}							\
	static void tidy_##name(void)				\
	{							\
		(void)UNBALANCED(tidying);			\
	}							\
	static const struct form name = { kind, take_##name, drop_##name, tidy_##name, __VA_ARGS__ }

#define FORM(name, kind, taking, dropping) FORM_WITH(name, kind, taking, dropping, drop_##name())

#define DONE(statement) ({ statement; 0; })

#define MUTEX_FORM(name, taking) FORM(name, "mutex", taking, mutex_unlock(&mutex))
MUTEX_FORM(plain, DONE(mutex_lock(&mutex)));
MUTEX_FORM(nested, DONE(mutex_lock_nested(&mutex, 1)));
MUTEX_FORM(in_nest, DONE(mutex_lock_nest_lock(&mutex, &outer)));
MUTEX_FORM(for_io, DONE(mutex_lock_io(&mutex)));
MUTEX_FORM(interruptible, mutex_lock_interruptible(&mutex));
MUTEX_FORM(killable, mutex_lock_killable(&mutex));
MUTEX_FORM(tried, !mutex_trylock(&mutex));
MUTEX_FORM(last_count, !atomic_dec_and_mutex_lock(&(atomic_t)ATOMIC_INIT(1), &mutex));
MUTEX_FORM(last_ref, !refcount_dec_and_mutex_lock(&(refcount_t)REFCOUNT_INIT(1), &mutex));

#define WW_FORM(name, taking) FORM(name, "ww_mutex", taking, ww_mutex_unlock(&ww))
WW_FORM(ww_plain, ww_mutex_lock(&ww, NULL));
WW_FORM(ww_interruptible, ww_mutex_lock_interruptible(&ww, NULL));
WW_FORM(ww_tried, !ww_mutex_trylock(&ww, NULL));

#define READ_FORM(name, taking) FORM(name, "rwsem for reading", taking, up_read(&rwsem))
READ_FORM(read_plain, DONE(down_read(&rwsem)));
READ_FORM(read_nested, DONE(down_read_nested(&rwsem, 1)));
READ_FORM(read_interruptible, down_read_interruptible(&rwsem));
READ_FORM(read_killable, down_read_killable(&rwsem));
READ_FORM(read_killable_nested, down_read_killable_nested(&rwsem, 1));
READ_FORM(read_tried, !down_read_trylock(&rwsem));
READ_FORM(downgraded, DONE(down_write(&rwsem); downgrade_write(&rwsem)));
FORM(read_unowned, "rwsem for reading", DONE(down_read_non_owner(&rwsem)),
	up_read_non_owner(&rwsem));

#define WRITE_FORM(name, taking) FORM(name, "rwsem for writing", taking, up_write(&rwsem))
WRITE_FORM(write_plain, DONE(down_write(&rwsem)));
WRITE_FORM(write_nested, DONE(down_write_nested(&rwsem, 1)));
WRITE_FORM(write_in_nest, DONE(down_write_nest_lock(&rwsem, &outer)));
WRITE_FORM(write_killable, down_write_killable(&rwsem));
WRITE_FORM(write_killable_nested, down_write_killable_nested(&rwsem, 1));
WRITE_FORM(write_tried, !down_write_trylock(&rwsem));

FORM(inode_whole, "rwsem for writing", DONE(inode_lock(&inode)), inode_unlock(&inode));
FORM(inode_shared, "rwsem for reading", DONE(inode_lock_shared(&inode)),
	inode_unlock_shared(&inode));
FORM(two_inodes, "rwsem for writing", DONE(lock_two_nondirectories(&inode, NULL)),
	unlock_two_nondirectories(&inode, NULL));
FORM(two_mappings, "rwsem for writing", DONE(filemap_invalidate_lock_two(&mapping, &mapping)),
	filemap_invalidate_unlock_two(&mapping, &mapping));
FORM(percpu_write, "percpu rwsem for writing", DONE(percpu_down_write(&percpu)),
	percpu_up_write(&percpu));
FORM(percpu_read, "percpu rwsem for reading", DONE(percpu_down_read(&percpu)),
	percpu_up_read(&percpu));
FORM(percpu_tried, "percpu rwsem for reading", !percpu_down_read_trylock(&percpu),
	percpu_up_read(&percpu));
FORM(srcu_read, "SRCU read lock", DONE(srcu_index = srcu_read_lock(&srcu)),
	srcu_read_unlock(&srcu, srcu_index));

#define SEMAPHORE_FORM(name, taking) FORM(name, "semaphore", taking, up(&sem))
SEMAPHORE_FORM(down_plain, DONE(down(&sem)));
SEMAPHORE_FORM(down_or_signal, down_interruptible(&sem));
SEMAPHORE_FORM(down_or_kill, down_killable(&sem));
SEMAPHORE_FORM(down_in_time, down_timeout(&sem, HZ));
SEMAPHORE_FORM(down_tried, down_trylock(&sem));

static int take_and_panic(void *form)
{
	return ((struct form *)form)->take() ?: panic_with_eio(NULL);
}

static int drop_and_panic(void *form)
{
	((struct form *)form)->drop();
	return panic_with_eio(NULL);
}

static int take_drop_and_panic(void *form)
{
	return ((struct form *)form)->take() ?: drop_and_panic(form);
}

DEFINE_KDEFER(drop_form, struct form *, form)
{
	form->drop();
}

static int defer_drop_and_panic(void *form)
{
	kdefer_scoped(drop_form, form);
	return panic_with_eio(NULL);
}

/* These two take the lock outside the recovery, and drop it inside. */
static int drop_behind_caller(void *form)
{
	return ((struct form *)form)->take() ?: kpanic_try(drop_and_panic, form, NULL);
}

static int drop_by_deferred_call(void *form)
{
	return ((struct form *)form)->take() ?: kpanic_try(defer_drop_and_panic, form, NULL);
}

static void expect_form_tracked(struct kunit *test, struct form *form)
{
	const char *report = REPORT(test, expect, take_and_panic, form, .number = KPANIC_EXPLICIT);

	form->tidy();
	EXPECT_HAS(test, report, kt_format(test, "locks held (%s, taken by ", form->kind));

	report = REPORT(test, expect, take_drop_and_panic, form, .number = KPANIC_EXPLICIT);
	KUNIT_EXPECT_STREQ_MSG(test, report, "", "%ps", form->take);
	KUNIT_EXPECT_STREQ_MSG(test, REPORT(test, expect, drop_by_deferred_call, form), "", "%ps",
			       form->take);

	report = REPORT(test, expect, drop_behind_caller, form);
	if (form->is_reference)
		KUNIT_EXPECT_STREQ(test, report, "");
	else if (!strcmp(form->kind, "kmap_atomic()")) /* The task's own counts show this one. */
		EXPECT_HAS(test, report, "pagefault_disable()");
	else
		EXPECT_HAS(test, report,
			   kt_format(test, "caller holds: a lock (%s, dropped by ", form->kind));
}

/* With lockdep off, only tracking can see a lock. */
static void expect_tracked(struct kunit *test, const struct form *const *forms)
{
	lockdep_off();
	for (; *forms; forms++)
		expect_form_tracked(test, (struct form *)*forms);
	lockdep_on();
}

#define EXPECT_TRACKED(test, ...) \
	expect_tracked(test, (const struct form *const []){ __VA_ARGS__, NULL })

static void mutexes(struct kunit *test)
{
	EXPECT_TRACKED(test, &plain, &nested, &in_nest, &for_io, &interruptible, &killable, &tried,
		       &last_count, &last_ref);
	ww_mutex_init(&ww, &ww_class);
	EXPECT_TRACKED(test, &ww_plain, &ww_interruptible, &ww_tried);
}

static void rwsems(struct kunit *test)
{
	EXPECT_TRACKED(test, &read_plain, &read_nested, &read_interruptible, &read_killable,
		       &read_killable_nested, &read_tried, &read_unowned, &downgraded);
	EXPECT_TRACKED(test, &write_plain, &write_nested, &write_in_nest, &write_killable,
		       &write_killable_nested, &write_tried, &percpu_write, &percpu_read,
		       &percpu_tried);
}

static void helpers_of_filesystems(struct kunit *test)
{
	init_rwsem(&inode.i_rwsem);
	init_rwsem(&mapping.invalidate_lock);
	EXPECT_TRACKED(test, &inode_whole, &inode_shared, &two_inodes, &two_mappings);
}

static void semaphores(struct kunit *test)
{
	EXPECT_TRACKED(test, &down_plain, &down_or_signal, &down_or_kill, &down_in_time,
		       &down_tried);
}

static void srcu_readers(struct kunit *test)
{
	EXPECT_TRACKED(test, &srcu_read);
}

static DEFINE_SPINLOCK(spinlock);
static DEFINE_RAW_SPINLOCK(raw_spinlock);
static DEFINE_RWLOCK(rwlock);
static unsigned long irq_flags, bits;

#define SPIN_FORM(name, taking, dropping) \
	FORM_WITH(name, "spinlock", taking, dropping, spin_lock_init(&spinlock))
SPIN_FORM(spin_plain, DONE(spin_lock(&spinlock)), spin_unlock(&spinlock));
SPIN_FORM(spin_bh, DONE(spin_lock_bh(&spinlock)), spin_unlock_bh(&spinlock));
SPIN_FORM(spin_irq, DONE(spin_lock_irq(&spinlock)), spin_unlock_irq(&spinlock));
SPIN_FORM(spin_saving, DONE(spin_lock_irqsave(&spinlock, irq_flags)),
	  spin_unlock_irqrestore(&spinlock, irq_flags));
SPIN_FORM(spin_tried, !spin_trylock(&spinlock), spin_unlock(&spinlock));
SPIN_FORM(spin_last_ref, !refcount_dec_and_lock(&(refcount_t)REFCOUNT_INIT(1), &spinlock),
	  spin_unlock(&spinlock));

FORM_WITH(spin_raw, IS_ENABLED(CONFIG_PREEMPT_RT) ? "raw spinlock" : "spinlock",
	  DONE(raw_spin_lock(&raw_spinlock)), raw_spin_unlock(&raw_spinlock),
	  raw_spin_lock_init(&raw_spinlock));
FORM_WITH(rwlock_read, "rwlock for reading", DONE(read_lock(&rwlock)), read_unlock(&rwlock),
	  rwlock_init(&rwlock));
FORM_WITH(rwlock_write, "rwlock for writing", DONE(write_lock_irq(&rwlock)),
	  write_unlock_irq(&rwlock), rwlock_init(&rwlock));
FORM_WITH(spin_on_bit, "bit spinlock", DONE(bit_spin_lock(13, &bits)), bit_spin_unlock(13, &bits),
	  bits = 0);

static void spinlocks(struct kunit *test)
{
	EXPECT_TRACKED(test, &spin_plain, &spin_bh, &spin_irq, &spin_saving, &spin_tried,
		       &spin_last_ref, &spin_raw, &rwlock_read, &rwlock_write, &spin_on_bit);
}

static seqcount_t count = SEQCNT_ZERO(count);

FORM(seqcount_write, "seqcount for writing", DONE(raw_write_seqcount_begin(&count)),
	raw_write_seqcount_end(&count));

static void seqcounts(struct kunit *test)
{
	EXPECT_TRACKED(test, &seqcount_write);
}

static struct folio *folio;
static struct buffer_head buffer;
static void *mapped;

FORM(folio_locked, "folio lock", DONE(folio_lock(folio)), folio_unlock(folio));
FORM(buffer_held, "buffer lock", DONE(lock_buffer(&buffer)), unlock_buffer(&buffer));
FORM_WITH(atomic_mapping, "kmap_atomic()", DONE(mapped = kmap_atomic(&folio->page)),
	  kunmap_atomic(mapped), 0);

static void unlock_folio_later(struct work_struct *work)
{
	folio_unlock(folio);
}

static DECLARE_DELAYED_WORK(end_of_io, unlock_folio_later);

static int hand_folio_to_io(void *unused)
{
	folio_lock(folio);
	schedule_delayed_work(&end_of_io, 3);
	return panic_with_eio(NULL);
}

static void folios_and_buffers(struct kunit *test)
{
	folio = folio_alloc(GFP_KERNEL, 0);
	KUNIT_ASSERT_NOT_NULL(test, folio);
	EXPECT_TRACKED(test, &folio_locked, &buffer_held, &atomic_mapping);

	/* A lock that some I/O is about to drop is waited for. */
	KUNIT_EXPECT_KPANIC(test, hand_folio_to_io, NULL, KPANIC_EXPLICIT);
	flush_delayed_work(&end_of_io);
	folio_put(folio);
}

static void lock_no_bus(struct i2c_adapter *adapter, unsigned int flags)
{
}

static struct i2c_adapter adapter = {
	.lock_ops =
		&(struct i2c_lock_operations){ .lock_bus = lock_no_bus, .unlock_bus = lock_no_bus },
};

static DECLARE_TASKLET(tasklet, NULL);
static int irq;

FORM(cpus, "cpus_read_lock()", DONE(cpus_read_lock()), cpus_read_unlock());
FORM(console, "console_lock()", DONE(console_lock()), console_unlock());
FORM(pci, "PCI lock", DONE(pci_lock_rescan_remove()), pci_unlock_rescan_remove());
FORM(i2c_bus, "I2C bus lock", DONE(i2c_lock_bus(&adapter, 0)), i2c_unlock_bus(&adapter, 0));
FORM(tasklet_off, "tasklet_disable()", DONE(tasklet_disable(&tasklet)), tasklet_enable(&tasklet));
FORM(irq_off, "disable_irq()", DONE(disable_irq(irq)), enable_irq(irq));

static irqreturn_t never_fires(int number, void *data)
{
	return IRQ_NONE;
}

static void what_drivers_switch_off(struct kunit *test)
{
	irq = irq_alloc_desc_from(64, NUMA_NO_NODE);
	KUNIT_ASSERT_GE(test, irq, 0);
	irq_set_chip_and_handler(irq, &dummy_irq_chip, handle_simple_irq);
	irq_clear_status_flags(irq, IRQ_NOREQUEST);
	KUNIT_ASSERT_EQ(test, request_irq(irq, never_fires, 0, KBUILD_MODNAME, NULL), 0);

	EXPECT_TRACKED(test, &cpus, &console, &pci, &i2c_bus, &tasklet_off, &irq_off);
	free_irq(irq, NULL);
	irq_free_desc(irq);
}

#ifdef CONFIG_RT_MUTEXES
static DEFINE_RT_MUTEX(rt_mutex);

FORM(rt_plain, "rt_mutex", DONE(rt_mutex_lock(&rt_mutex)), rt_mutex_unlock(&rt_mutex));

static void rt_mutexes(struct kunit *test)
{
	EXPECT_TRACKED(test, &rt_plain);
}
#else
static void rt_mutexes(struct kunit *test)
{
	kunit_skip(test, "needs CONFIG_RT_MUTEXES");
}
#endif

static blk_status_t refuse_request(struct blk_mq_hw_ctx *hardware,
				   const struct blk_mq_queue_data *data)
{
	return BLK_STS_IOERR;
}

static struct request_queue *queue;

FORM(frozen_queue, "frozen queue", DONE(kt_freeze_queue(queue)), kt_unfreeze_queue(queue));
FORM(quiesced_queue, "quiesced queue", DONE(blk_mq_quiesce_queue(queue)),
	blk_mq_unquiesce_queue(queue));

static void block_queues(struct kunit *test)
{
	static const struct blk_mq_ops ops = { .queue_rq = refuse_request };
	static const struct block_device_operations disk_ops = { .owner = THIS_MODULE };
	static struct blk_mq_tag_set tags;
	struct gendisk *disk;

	KUNIT_ASSERT_EQ(test, blk_mq_alloc_sq_tag_set(&tags, &ops, 1, 0), 0);
	disk = kt_alloc_disk(&tags);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, disk);
	disk->fops = &disk_ops;
	strscpy(disk->disk_name, "kdefer", sizeof(disk->disk_name));
	KUNIT_ASSERT_EQ(test, add_disk(disk), 0);
	queue = disk->queue;

	EXPECT_TRACKED(test, &frozen_queue, &quiesced_queue);
	del_gendisk(disk);
	put_disk(disk);
	blk_mq_free_tag_set(&tags);
}

/* Any filesystem will do that can have inodes which are in no directory. */
static struct path root_path;
static struct super_block *sb;
static struct inode *got;

static int any_inode(struct inode *inode, void *data)
{
	return 0;
}

#define UNUSED_NUMBER 0xdefe7000
#define INODE_FORM(name, getting, putting) \
	FORM_WITH(name, "inode reference", ({ got = getting; !got; }), putting(got), \
		  putting(got), true)
INODE_FORM(inode_made, new_inode(sb), iput);
INODE_FORM(inode_by_number, iget_locked(sb, UNUSED_NUMBER), iget_failed);
INODE_FORM(inode_by_test, iget5_locked(sb, UNUSED_NUMBER, any_inode, any_inode, NULL),
	discard_new_inode);

FORM(sb_writer, "percpu rwsem for reading", DONE(sb_start_write(sb)), sb_end_write(sb));
FORM(mount_writer, "mnt_want_write()", mnt_want_write(root_path.mnt),
	mnt_drop_write(root_path.mnt));
#if KT_HAS_LOCK_RENAME
FORM(renaming, "lock_rename()", IS_ERR(lock_rename(root_path.dentry, root_path.dentry)),
	unlock_rename(root_path.dentry, root_path.dentry));
#endif

/*
 * The reference is used up, although the inode stays in the cache with a
 * count of someone else's.
 */
static int alias_and_put(void *unused)
{
	dput(d_obtain_alias(iget_locked(sb, UNUSED_NUMBER)));
	return panic_with_eio(NULL);
}

static int get_cached_inode(void *unused)
{
	iget_locked(sb, UNUSED_NUMBER);
	return panic_with_eio(NULL);
}

/* A module may keep such a reference on purpose, so only a bug is taken to have leaked it. */
static int keep_dentry(void *is_bug)
{
	dget(root_path.dentry);
	kpanic_on(is_bug);
	return panic_with_eio(NULL);
}

static void expect_references_followed(struct kunit *test)
{
	struct inode *cached = iget_locked(sb, UNUSED_NUMBER);
	struct dentry *alias;

	KUNIT_ASSERT_NOT_NULL(test, cached);
	cached->i_mode = S_IFREG;
	set_nlink(cached, 0);
	unlock_new_inode(cached);
	alias = d_obtain_alias(cached);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, alias);

	KUNIT_EXPECT_KPANIC(test, alias_and_put, NULL, KPANIC_EXPLICIT);
	KUNIT_EXPECT_EQ(test, atomic_read(&cached->i_count), 1);
	EXPECT_HAS(test, REPORT(test, expect, get_cached_inode, NULL, .number = KPANIC_EXPLICIT),
		   "inode reference, taken by get_cached_inode+");
	iput(cached);
	d_drop(alias);
	dput(alias);

	KUNIT_EXPECT_KPANIC(test, keep_dentry, NULL, KPANIC_EXPLICIT);
	EXPECT_HAS(test, REPORT(test, expect, keep_dentry, test, .number = KPANIC_TRAP),
		   "dentry reference, taken by keep_dentry+");
	dput(root_path.dentry);
	dput(root_path.dentry);
}

static int hand_inode_over(void *dentry)
{
	*(struct dentry **)dentry = d_make_root(new_inode(sb));
	return panic_with_eio(NULL);
}

static int add_folio(void *cache)
{
	return filemap_add_folio(cache, folio, 0, GFP_KERNEL) ?: panic_with_eio(NULL);
}

static int take_folio_to_read(void *cache)
{
	DEFINE_READAHEAD(request, NULL, NULL, cache, 0);

	request._nr_pages = 1;
	return readahead_folio(&request) ? panic_with_eio(NULL) : 0;
}

/* The folio stays locked from the first failure on, and readahead_folio() drops our reference. */
static void expect_locks_of_the_page_cache_seen(struct kunit *test)
{
	struct inode *host = new_inode(sb);

	folio = folio_alloc(GFP_KERNEL, 0);
	KUNIT_ASSERT_TRUE(test, host && folio);
	EXPECT_HAS(test, REPORT(test, expect, add_folio, host->i_mapping,
				.number = KPANIC_EXPLICIT),
		   "folio lock, taken by add_folio+");
	EXPECT_HAS(test, REPORT(test, expect, take_folio_to_read, host->i_mapping,
				.number = KPANIC_EXPLICIT), "folio lock, taken by ");
	folio_unlock(folio);
	truncate_inode_pages(host->i_mapping, 0);
	iput(host);
}

#if KT_HAS_START_CREATING
static int start_creating_child(void *child)
{
	*(struct dentry **)child = simple_start_creating(root_path.dentry, "kdefer");
	return panic_with_eio(NULL);
}

static void expect_locked_parent_seen(struct kunit *test)
{
	struct dentry *child;
	const char *report;

	lockdep_off();
	report = REPORT(test, expect, start_creating_child, &child, .number = KPANIC_EXPLICIT);
	simple_done_creating(child);
	lockdep_on();
	EXPECT_HAS(test, report, "rwsem for writing, taken by start_creating_child+");
}
#endif

static void inodes(struct kunit *test)
{
	struct file *root = kt_open(test, "/", O_RDONLY | O_DIRECTORY);
	struct dentry *dentry = NULL;

	sb = file_inode(root)->i_sb;
	root_path = root->f_path;
	EXPECT_TRACKED(test, &inode_made, &inode_by_number, &inode_by_test, &sb_writer,
		       &mount_writer);
#if KT_HAS_LOCK_RENAME
	EXPECT_TRACKED(test, &renaming);
#endif
	KUNIT_EXPECT_KPANIC(test, hand_inode_over, &dentry, KPANIC_EXPLICIT);
	KUNIT_EXPECT_NOT_NULL(test, dentry);
	dput(dentry);
	expect_references_followed(test);
	expect_locks_of_the_page_cache_seen(test);
#if KT_HAS_START_CREATING
	expect_locked_parent_seen(test);
#endif
	fput(root);
}

#ifdef CONFIG_NET
static struct socket *socket;

FORM(sock_plain, "socket lock", DONE(lock_sock(socket->sk)), release_sock(socket->sk));
FORM(sock_option, "socket lock", DONE(sockopt_lock_sock(socket->sk)),
	sockopt_release_sock(socket->sk));
FORM(rtnl_plain, "RTNL", DONE(rtnl_lock()), rtnl_unlock());
FORM(rtnl_tried, "RTNL", !rtnl_trylock(), rtnl_unlock());
FORM(rtnl_last_ref, "RTNL", !refcount_dec_and_rtnl_lock(&(refcount_t)REFCOUNT_INIT(1)),
	rtnl_unlock());

static struct net_device *netdev;
static struct napi_struct napi;

FORM(napi_off, "napi_disable()", DONE(napi_disable(&napi)), napi_enable(&napi));
FORM_WITH(tx_queues, "netif_tx_lock()", DONE(netif_tx_lock(netdev)), netif_tx_unlock(netdev),
	  spin_lock_init(&netdev->tx_global_lock));

static int poll_nothing(struct napi_struct *unused, int budget)
{
	return 0;
}

static void set_nothing_up(struct net_device *dev)
{
}

static void sockets_and_rtnl(struct kunit *test)
{
	netdev = alloc_netdev(0, "kdefer%d", NET_NAME_UNKNOWN, set_nothing_up);
	KUNIT_ASSERT_NOT_NULL(test, netdev);
	netif_napi_add(netdev, &napi, poll_nothing);
	napi_enable(&napi);
	/* Unlocking would schedule each queue that is awake, and this device has no qdisc. */
	netif_tx_stop_all_queues(netdev);
	EXPECT_TRACKED(test, &napi_off, &tx_queues);
	napi_disable(&napi);
	free_netdev(netdev);

	KUNIT_ASSERT_EQ(test, sock_create_kern(&init_net, AF_NETLINK, SOCK_RAW, 0, &socket), 0);
	EXPECT_TRACKED(test, &sock_plain, &sock_option, &rtnl_plain, &rtnl_tried, &rtnl_last_ref);
	sock_release(socket);
}
#else
static void sockets_and_rtnl(struct kunit *test)
{
	kunit_skip(test, "needs CONFIG_NET");
}
#endif

static struct kunit_case cases[] = {
	KUNIT_CASE(mutexes),
	KUNIT_CASE(rwsems),
	KUNIT_CASE(helpers_of_filesystems),
	KUNIT_CASE(inodes),
	KUNIT_CASE(semaphores),
	KUNIT_CASE(srcu_readers),
	KUNIT_CASE(sockets_and_rtnl),
	KUNIT_CASE(spinlocks),
	KUNIT_CASE(seqcounts),
	KUNIT_CASE(folios_and_buffers),
	KUNIT_CASE(what_drivers_switch_off),
	KUNIT_CASE(rt_mutexes),
	KUNIT_CASE(block_queues),
	{}
};

KT_SUITE("kinds", cases);

// SPDX-License-Identifier: GPL-2.0
/* Tests the default policy: what stops a module, what a stopped module still does, and what not. */
#include <linux/anon_inodes.h>
#include <linux/blkdev.h>
#include <linux/delay.h>
#include <linux/file.h>
#include <linux/kdefer/checks.h>
#include <linux/kdefer/entry.h>
#include <linux/kthread.h>
#include <linux/notifier.h>
#include <linux/pagemap.h>
#include <linux/seq_file.h>

#include "endings.h"

#define FOLDER SYSFS KBUILD_MODNAME "/"

static int run(void *data)
{
	struct attempt *attempt = data;

	return attempt->fn(attempt->arg);
}

DEFINE_KDEFER_ENTRY(entry, run, -EUCLEAN, void *);

/* The entry of a stopped module fails without calling its function. */
static bool is_stopped(void)
{
	return entry(ATTEMPT(end, RETURNS));
}

static void stop(struct kunit *test)
{
	kt_sh(test, "echo 1 >" FOLDER "blown");
}

/* Each case ends with this, so the next one finds the module going on. */
static void expect_stopped_and_mend(struct kunit *test, const void *culprit)
{
	KUNIT_EXPECT_TRUE_MSG(test, is_stopped(), "after %ps", culprit);
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cd " FOLDER "; cat blown pinned; echo 0 >blown"),
			   "1\n0\n");
	KUNIT_EXPECT_FALSE(test, is_stopped());
}

static void expect_bug(struct kunit *test, int (*fn)(void *), void *arg)
{
	KUNIT_EXPECT_EQ_MSG(test, entry(ATTEMPT(fn, arg)), -EUCLEAN, "in %ps", fn);
	expect_stopped_and_mend(test, fn);
}

static DEFINE_MUTEX(mutex);

static noinline int panic_under_guard(void *unused)
{
	guard(mutex)(&mutex);
	return end(PANICS);
}

static noinline int recover_inside(void *unused)
{
	return opted_in(ATTEMPT(end, FAULTS));
}

static void a_panic_that_was_meant_stops_nothing(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, entry(ATTEMPT(end, PANICS)), -EUCLEAN);
	KUNIT_EXPECT_EQ(test, entry(ATTEMPT(panic_under_guard, NULL)), -EUCLEAN);
	if (IS_ENABLED(CONFIG_KPROBES))
		KUNIT_EXPECT_EQ(test, entry(ATTEMPT(recover_inside, NULL)), -EFAULT);
	KUNIT_EXPECT_FALSE(test, is_stopped());
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cat " FOLDER "bugs"), "0\n");
}

static noinline int fail_assertion(void *unused)
{
	kpanic_on(opaque(1));
	return 0;
}

static noinline int leave_mutex(void *unused)
{
	mutex_lock(&mutex);
	return end(PANICS);
}

static noinline int skip_free(void *unused)
{
	const char *letter __free(letter) = "f";

	return end(PANICS);
}

static void an_assertion_or_a_leak_stops_the_module(struct kunit *test)
{
	kt_trouble_begin();
	expect_bug(test, fail_assertion, NULL);
	expect_bug(test, leave_mutex, NULL);
	expect_bug(test, skip_free, NULL);
	EXPECT_HAS(test, kt_trouble_end(test), "the fuse of " KBUILD_MODNAME " has blown");
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&mutex));
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cat " FOLDER "bugs"), "3\n");
}

static void so_does_a_fault_or_a_bug_on(struct kunit *test)
{
	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived", "kernel BUG at ");
	expect_bug(test, read_from, NULL);
	expect_bug(test, hit_bug, NULL);
	kt_trouble_end(test);
}

static noinline int raise_copy_of_fault(void *unused)
{
	struct attempt attempt = { read_from, NULL };

	opted_in(&attempt);
	krepanic(&attempt.caught);
}

static void a_fault_that_is_raised_again_is_still_a_bug(struct kunit *test)
{
	NEED_HOOK(test);
	expect_bug(test, raise_copy_of_fault, NULL);
}

static noinline int fail_in_library(void *unused)
{
	return opaque(kt_under_support_lock(fail_assertion, NULL));
}

static void a_library_that_is_cut_short_is_stopped_too(struct kunit *test)
{
	expect_bug(test, fail_in_library, NULL);
	KUNIT_EXPECT_STREQ(test,
			   kt_sh(test, "cd " SYSFS "kdefer_test_support; cat blown; echo 0 >blown"),
			   "1\n");
}

/* The two balances add up to 0 whenever the mutex is free, unless a transfer has failed. */
struct bank {
	struct kt_thread auditor;
	int from, to;
	bool audited;
};

static noinline int audit(void *data)
{
	struct bank *bank = data;

	guard(mutex)(&mutex);
	bank->audited = true;
	return bank->from + bank->to;
}

static int enter_audit(void *data)
{
	struct bank *bank = data;

	while (!READ_ONCE(bank->from))
		schedule_timeout_interruptible(1);
	return entry(ATTEMPT(audit, bank));
}

static int transfer_half(struct bank *bank)
{
	WRITE_ONCE(bank->from, -1);
	while (READ_ONCE(bank->auditor.task->__state) != TASK_UNINTERRUPTIBLE)
		msleep(20);
	return fail_assertion(NULL);
}

static noinline int transfer_under_bare_lock(void *bank)
{
	mutex_lock(&mutex);
	return transfer_half(bank);
}

static noinline int transfer_under_guard(void *bank)
{
	guard(mutex)(&mutex);
	return transfer_half(bank);
}

static void a_waiter_never_sees_half_an_update(struct kunit *test)
{
	int (*const transfers[])(void *) = { transfer_under_bare_lock, transfer_under_guard };

	for (int i = 0; i < ARRAY_SIZE(transfers); i++) {
		struct bank bank = {};

		kt_start(test, &bank.auditor, "auditor", enter_audit, &bank);
		KUNIT_EXPECT_EQ(test, entry(ATTEMPT(transfers[i], &bank)), -EUCLEAN);
		KUNIT_EXPECT_EQ(test, kt_join(&bank.auditor), -EUCLEAN);
		KUNIT_EXPECT_FALSE(test, bank.audited);
		KUNIT_EXPECT_FALSE(test, mutex_is_locked(&mutex));
		expect_stopped_and_mend(test, transfers[i]);
	}
}

static DEFINE_SPINLOCK(spinlock);

static noinline int fail_under_spinlock(void *unused)
{
	spin_lock(&spinlock);
	fail_assertion(NULL);
	spin_unlock(&spinlock);
	return 0;
}

static void a_spinlock_is_released_in_a_softirq(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test,
			kt_at_level(__KDEFER_SOFTIRQ, entry, ATTEMPT(fail_under_spinlock, NULL)),
			-EUCLEAN);
	KUNIT_EXPECT_FALSE(test, spin_is_locked(&spinlock));
	expect_stopped_and_mend(test, fail_under_spinlock);
}

static int open_or_release(struct inode *inode, struct file *file)
{
	kt_note('f');
	return 0;
}

static void *start(struct seq_file *seq, loff_t *position)
{
	kt_note('(');
	return seq ? ERR_PTR(fail_assertion(NULL)) : NULL;
}

static void finish(struct seq_file *seq, void *item)
{
	kt_note(')');
}

static void map(struct vm_area_struct *area)
{
	kt_note('m');
}

static void complete_work(struct work_struct *work)
{
	kt_note('w');
}

static void notify(int event)
{
	kt_note('v');
}

DEFINE_KDEFER_ENTRY(file_entry, open_or_release, -EIO, struct inode *, struct file *);
DEFINE_KDEFER_ENTRY(start_entry, start, ERR_PTR(-EIO), struct seq_file *, loff_t *);
DEFINE_KDEFER_ENTRY(finish_entry, finish, (void)0, struct seq_file *, void *);
DEFINE_KDEFER_ENTRY(map_entry, map, (void)0, struct vm_area_struct *);
DEFINE_KDEFER_ENTRY(work_entry, complete_work, (void)0, struct work_struct *);
DEFINE_KDEFER_ENTRY(void_entry, notify, (void)0, int);

/* None of these entries has KDEFER_TEARDOWN. */
static void what_must_still_run_runs(struct kunit *test)
{
	static const struct file_operations ops = { .owner = THIS_MODULE, .release = file_entry };
	struct file *file = anon_inode_getfile("kdefer", &ops, NULL, O_RDONLY);

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, file);
	stop(test);
	KUNIT_EXPECT_EQ(test, file_entry(file_inode(file), file), -EIO);
	EXPECT_TRAIL(test, "");

	__fput_sync(file);
	finish_entry(NULL, start_entry(NULL, NULL));
	map_entry(NULL);
	work_entry(NULL);
	void_entry(0);
	EXPECT_TRAIL(test, "f()mwv");
	expect_stopped_and_mend(test, stop);
}

static int fail_in_start(void *unused)
{
	return PTR_ERR(start_entry(&(struct seq_file){}, NULL));
}

static void expect_refused(struct kunit *test, int (*fn)(void *), void *arg, const char *reason)
{
	EXPECT_HAS(test, REPORT(test, expect, fn, arg, .number = KPANIC_NONE), reason);
	expect_stopped_and_mend(test, fn);
}

static void half_of_a_pair_cannot_fail(struct kunit *test)
{
	expect_refused(test, fail_in_start, NULL, "this operation is one of a pair");
}

static int pass_on(struct notifier_block *block, unsigned long event, void *data)
{
	kt_note('0' + block->priority);
	return block->priority ? fail_assertion(NULL) : NOTIFY_OK;
}

DEFINE_KDEFER_ENTRY(notifier_entry, pass_on, NOTIFY_DONE, struct notifier_block *, unsigned long,
		    void *);

static void a_chain_of_notifiers_goes_on(struct kunit *test)
{
	struct notifier_block last = { notifier_entry };
	static struct notifier_block first = { notifier_entry, .priority = 1 };
	struct raw_notifier_head chain = RAW_NOTIFIER_INIT(chain);

	raw_notifier_chain_register(&chain, &first);
	raw_notifier_chain_register(&chain, &last);
	KUNIT_EXPECT_EQ(test, raw_notifier_call_chain(&chain, 0, NULL), NOTIFY_OK);
	EXPECT_TRAIL(test, "10");
	expect_stopped_and_mend(test, pass_on);
}

static bool unlocks_first;

static int read_folio(struct file *file, struct folio *folio)
{
	if (unlocks_first)
		folio_unlock(folio);
	return fail_assertion(NULL);
}

DEFINE_KDEFER_ENTRY(plain_folio_entry, read_folio, -EIO, struct file *, struct folio *);

DEFINE_KDEFER_ENTRY_RECOVER(folio_entry, read_folio, struct file *, file, struct folio *, folio)
{
	kt_note(kdefer_was_called() ? 'c' : 'n');
	if (!kdefer_passed_on(folio)) {
		kt_note('u');
		folio_unlock(folio);
	}
	return -EIO;
}

static void expect_unlocked_by(struct kunit *test, int (*reader)(struct file *, struct folio *))
{
	struct folio *folio = folio_alloc(GFP_KERNEL, 0);

	KUNIT_ASSERT_NOT_NULL(test, folio);
	folio_lock(folio);
	KUNIT_EXPECT_EQ(test, reader(NULL, folio), -EIO);
	KUNIT_EXPECT_FALSE(test, folio_test_locked(folio));
	folio_put(folio);
}

static void a_folio_is_unlocked_exactly_once(struct kunit *test)
{
	unlocks_first = true;
	expect_unlocked_by(test, folio_entry);
	expect_stopped_and_mend(test, read_folio);

	unlocks_first = false;
	expect_unlocked_by(test, folio_entry);
	expect_unlocked_by(test, folio_entry);
	expect_unlocked_by(test, plain_folio_entry);
	EXPECT_TRAIL(test, "ccunu");
	expect_stopped_and_mend(test, read_folio);
}

/* The disk notes 'W' for each write or flush that reaches it, and 'R' for each read. */
static void serve(struct bio *bio)
{
	kt_note(op_is_write(bio_op(bio)) ? 'W' : 'R');
	bio_endio(bio);
}

static void note_status(struct bio *bio)
{
	kt_note(bio->bi_status ? '!' : '.');
}

static void use_disk(struct block_device *disk, struct page *page)
{
	struct bio *bio = bio_alloc(disk, 1, REQ_OP_WRITE, GFP_KERNEL);

	__bio_add_page(bio, page, PAGE_SIZE, 0);
	bio->bi_end_io = note_status;
	submit_bio(bio);
	for (int writes = 0; writes < 2; writes++) {
		bio_reset(bio, disk, writes ? REQ_OP_WRITE : REQ_OP_READ);
		__bio_add_page(bio, page, PAGE_SIZE, 0);
		kt_note(submit_bio_wait(bio) ? '!' : '.');
	}
	bio_put(bio);
	kt_note(blkdev_issue_flush(disk) ? '!' : '.');
}

static void a_stopped_module_writes_to_no_disk(struct kunit *test)
{
	static const struct block_device_operations ops = {
		.owner = THIS_MODULE, .submit_bio = serve
	};
	struct page *page = virt_to_page(kt_new_text(test, PAGE_SIZE));
	struct gendisk *disk = kt_alloc_bio_disk();

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, disk);
	disk->fops = &ops;
	disk->flags = GENHD_FL_NO_PART;
	strscpy(disk->disk_name, "kdefer", sizeof(disk->disk_name));
	set_capacity(disk, SZ_1K);
	KUNIT_ASSERT_EQ(test, add_disk(disk), 0);

	use_disk(disk->part0, page);
	EXPECT_TRAIL(test, "W.R.W..");
	kt_init(test);
	stop(test);
	use_disk(disk->part0, page);
	EXPECT_TRAIL(test, "!R.!!");

	expect_stopped_and_mend(test, stop);
	del_gendisk(disk);
	put_disk(disk);
}

static void a_thread_that_has_failed_waits_to_be_stopped(struct kunit *test)
{
	struct task_struct *task = kthread_create(entry, ATTEMPT(fail_assertion, NULL), "failing");

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, task);
	get_task_struct(task);
	wake_up_process(task);
	while (!is_stopped() || task_is_running(task))
		msleep(20);
	KUNIT_EXPECT_EQ(test, READ_ONCE(task->exit_state), 0);
	KUNIT_EXPECT_NE(test, READ_ONCE(task->__state), TASK_DEAD);
	KUNIT_EXPECT_EQ(test, kthread_stop(task), -EUCLEAN);
	put_task_struct(task);
	expect_stopped_and_mend(test, fail_assertion);
}

static void expire(struct timer_list *unused)
{
}

static DEFINE_TIMER(timer, expire);

static noinline int arm_timer(void *unused)
{
	mod_timer(&timer, jiffies + 600 * HZ);
	return fail_assertion(NULL);
}

static void a_timer_that_teardown_knows_pins_nothing(struct kunit *test)
{
	expect_bug(test, arm_timer, NULL);
	KUNIT_EXPECT_TRUE(test, timer_delete_sync(&timer));
}

static int fill_super(struct super_block *sb, struct fs_context *context)
{
	timer_setup(&timer, expire, 0);
	return arm_timer(NULL);
}

static void put_super(struct super_block *sb)
{
	fail_assertion(NULL);
}

DEFINE_KDEFER_ENTRY(constructor, fill_super, -EIO, struct super_block *, struct fs_context *);
DEFINE_KDEFER_ENTRY(destructor, put_super, (void)0, struct super_block *);

static int construct(void *unused)
{
	return constructor(NULL, NULL);
}

static int destroy(void *unused)
{
	destructor(NULL);
	return 0;
}

static int open_interface(struct net_device *dev)
{
	return fill_super(NULL, NULL);
}

DEFINE_KDEFER_ENTRY(open_entry, open_interface, -EIO, struct net_device *);

static int bring_up(void *unused)
{
	return open_entry(NULL);
}

static void nothing_is_freed_under_what_still_runs(struct kunit *test)
{
	expect_refused(test, construct, NULL, "would free an object under the timer");
	KUNIT_EXPECT_TRUE(test, timer_delete_sync(&timer));
	expect_refused(test, bring_up, NULL,
		       "the device could be removed, and freed, under the timer");
	KUNIT_EXPECT_TRUE(test, timer_delete_sync(&timer));
	expect_refused(test, destroy, NULL, "would free what this teardown has not yet stopped");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_panic_that_was_meant_stops_nothing),
	KUNIT_CASE(an_assertion_or_a_leak_stops_the_module),
	KUNIT_CASE(so_does_a_fault_or_a_bug_on),
	KUNIT_CASE(a_fault_that_is_raised_again_is_still_a_bug),
	KUNIT_CASE(a_library_that_is_cut_short_is_stopped_too),
	KUNIT_CASE(a_waiter_never_sees_half_an_update),
	KUNIT_CASE(a_spinlock_is_released_in_a_softirq),
	KUNIT_CASE(what_must_still_run_runs),
	KUNIT_CASE(half_of_a_pair_cannot_fail),
	KUNIT_CASE(a_chain_of_notifiers_goes_on),
	KUNIT_CASE(a_folio_is_unlocked_exactly_once),
	KUNIT_CASE(a_stopped_module_writes_to_no_disk),
	KUNIT_CASE(a_thread_that_has_failed_waits_to_be_stopped),
	KUNIT_CASE(a_timer_that_teardown_knows_pins_nothing),
	KUNIT_CASE(nothing_is_freed_under_what_still_runs),
	{}
};

/* Guest: warning */
KT_SUITE("stop", cases);

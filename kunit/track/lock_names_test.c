// SPDX-License-Identifier: GPL-2.0
/*
 * Tests that every way to take or drop a tracked lock really reaches kdefer.  Tracking
 * goes by the names of symbols, so if a kernel renames one, it is this suite that fails.
 */
#include <linux/file.h>
#include <linux/fs.h>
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

/* One way to take a lock and to drop it, and what kdefer must call that lock. */
struct form {
	const char *kind;
	int (*take)(void);
	void (*drop)(void);
};

/* Each form is named @name, and @taking gives 0 if it has taken the lock. */
#define FORM(name, kind, taking, dropping)			\
	static noinline int take_##name(void)			\
	{							\
		return opaque((int)(taking));			\
	}							\
	static void drop_##name(void)				\
	{							\
		dropping;					\
	}							\
	static const struct form name = { kind, take_##name, drop_##name }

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
FORM(srcu_read, "SRCU read lock", DONE(srcu_index = srcu_read_lock(&srcu); __release(&srcu)),
	__acquire(&srcu); srcu_read_unlock(&srcu, srcu_index));

#define SEMAPHORE_FORM(name, taking) FORM(name, "semaphore", taking, up(&sem))
SEMAPHORE_FORM(down_plain, DONE(down(&sem)));
SEMAPHORE_FORM(down_or_signal, down_interruptible(&sem));
SEMAPHORE_FORM(down_or_kill, down_killable(&sem));
SEMAPHORE_FORM(down_in_time, down_timeout(&sem, HZ));
SEMAPHORE_FORM(down_tried, down_trylock(&sem));

/* A recovery notes how many lines the task's ledger has, and this reads that note. */
static noinline int lines_in_ledger(void)
{
	const struct kdefer_balance *balance;

	KDEFER_FRAME(int);
	kdefer_recover_errno();
	balance = &kdefer_resume_of(__kdefer_context()->head)->balance;
	kreturn(balance->anything_open ? balance->ledger_lines : 0);
}

static int take_and_panic(void *form)
{
	return ((struct form *)form)->take() ?: panic_with_eio(NULL);
}

static int take_and_drop(void *arg)
{
	const struct form *form = arg;
	int before = lines_in_ledger();

	if (form->take())
		return -EBUSY;
	form->drop();
	return lines_in_ledger() - before;
}

/* With lockdep off, only tracking can see a lock. */
static void expect_tracked(struct kunit *test, const struct form *const *forms)
{
	lockdep_off();
	for (; *forms; forms++) {
		void *form = (void *)*forms;
		const char *report = REPORT(test, expect, take_and_panic, form,
					    .number = KPANIC_EXPLICIT);

		(*forms)->drop();
		EXPECT_HAS(test, report, kt_format(test, "locks held (%s, taken by ", (*forms)->kind));
		KUNIT_EXPECT_EQ_MSG(test, kpanic_try(take_and_drop, form, NULL), 0,
				    "%ps is not tracked", (*forms)->drop);
	}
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
		       &read_killable_nested, &read_tried, &downgraded, &read_unowned);
	EXPECT_TRACKED(test, &write_plain, &write_nested, &write_in_nest, &write_killable,
		       &write_killable_nested, &write_tried, &percpu_write);
}

static void helpers_of_filesystems(struct kunit *test)
{
	init_rwsem(&inode.i_rwsem);
	init_rwsem(&mapping.invalidate_lock);
	EXPECT_TRACKED(test, &inode_whole, &inode_shared, &two_inodes, &two_mappings);
}

static void semaphores(struct kunit *test)
{
	EXPECT_TRACKED(test, &down_plain, &down_or_signal, &down_or_kill, &down_in_time, &down_tried);
}

static void srcu_readers(struct kunit *test)
{
	EXPECT_TRACKED(test, &srcu_read);
}

/* Any filesystem will do that can have inodes which are in no directory. */
static struct super_block *sb;
static struct inode *got;

static int any_inode(struct inode *inode, void *data)
{
	return 0;
}

#define UNUSED_NUMBER 0xdefe7000
#define INODE_FORM(name, getting, putting) \
	FORM(name, "inode without a dentry", ({ got = getting; !got; }), putting(got))
INODE_FORM(inode_made, new_inode(sb), iput);
INODE_FORM(inode_by_number, iget_locked(sb, UNUSED_NUMBER), iget_failed);
INODE_FORM(inode_by_test, iget5_locked(sb, UNUSED_NUMBER, any_inode, any_inode, NULL),
	discard_new_inode);

static int hand_inode_over(void *dentry)
{
	*(struct dentry **)dentry = d_make_root(new_inode(sb));
	return panic_with_eio(NULL);
}

static void inodes(struct kunit *test)
{
	struct file *root = kt_open(test, "/", O_RDONLY | O_DIRECTORY);
	struct dentry *dentry = NULL;

	sb = file_inode(root)->i_sb;
	EXPECT_TRACKED(test, &inode_made, &inode_by_number, &inode_by_test);
	KUNIT_EXPECT_KPANIC(test, hand_inode_over, &dentry, KPANIC_EXPLICIT);
	KUNIT_EXPECT_NOT_NULL(test, dentry);
	dput(dentry);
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

static void sockets_and_rtnl(struct kunit *test)
{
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
	{}
};

KT_SUITE("lock_names", cases);

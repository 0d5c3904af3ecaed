// SPDX-License-Identifier: GPL-2.0
/* Tests what an operator sees of a bug, and can change: the report, sysfs, and the file "bugs". */
#include <linux/delay.h>
#include <linux/kdefer/checks.h>
#include <linux/kdefer/entry.h>
#include <linux/netdevice.h>

#include "faults.h"

KDEFER_POLICY(.fuse = KDEFER_FUSE_NEVER);

#define FOLDER	SYSFS KBUILD_MODNAME "/"
#define MARK	0x1234feed5678beef

static DEFINE_MUTEX(mutex);

/* The mark is in a register as the store faults. */
static __faults int set_mtu(struct net_device *dev, int mtu)
{
	mutex_lock(&mutex);
	*(u64 *)opaque(NULL) = opaque(MARK);
	mutex_unlock(&mutex);
	return 0;
}

DEFINE_KDEFER_ENTRY_FLAGS(mtu_entry, set_mtu, KDEFER_RELEASE_LOCKS, -EIO, struct net_device *, int);

static struct net_device *interface_named(struct kunit *test, const char *name)
{
	struct net_device *dev = (void *)kt_new_text(test, sizeof(*dev));

	strscpy(dev->name, name, sizeof(dev->name));
	return dev;
}

static void the_first_fault_at_a_place_is_reported_in_full(struct kunit *test)
{
	struct net_device *dev = interface_named(test, "e\"%n\n");
	const char *log;

	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived: NULL pointer dereference at set_mtu+");
	KUNIT_EXPECT_EQ(test, mtu_entry(dev, 0), -EIO);
	log = kt_trouble_end(test);

	EXPECT_HAS(test, strstr(log, "WARNING:") ?: "", "at set_mtu+");
	EXPECT_HAS(test, log, IS_ENABLED(CONFIG_X86) ? "RIP: 0010:set_mtu+" : "pc : set_mtu+");
	EXPECT_HAS(test, log, "1234feed5678beef");
	EXPECT_HAS(test, log, "Code: ");
	EXPECT_HAS(test, log, " mtu_entry");
	EXPECT_HAS(test, log, "failed: set_mtu(), for the interface \"e\\\"%n\\n\"\n");
	EXPECT_HAS(test, log, "released: mutex, taken by set_mtu+");
	EXPECT_HAS(test, log, "next: " KBUILD_MODNAME " goes on");
	KUNIT_EXPECT_TRUE(test, test_taint(TAINT_WARN));
}

static __faults int copy_from(void *from)
{
	static char to[32];

	memcpy(opaque(&to[0]), opaque(from), opaque(sizeof(to)));
	return opaque(0);
}

static __faults int copy_again_from(void *from)
{
	static char to[64];

	memcpy(opaque(&to[0]), opaque(from), opaque(sizeof(to)));
	return opaque(0);
}

static long events_so_far(struct kunit *test)
{
	long events = 0;

	msleep(200);
	KUNIT_EXPECT_EQ(test,
			kstrtol(kt_sh(test, "cat /sys/kernel/uevent_seqnum"), 10, &events), 0);
	return events;
}

static void a_storm_is_only_counted_and_hides_nothing(struct kunit *test)
{
	long events = events_so_far(test), bugs = kt_bugs_of(test, KBUILD_MODNAME);
	const char *log;

	NEED_HOOK(test);
	kt_trouble_begin("a bug was survived");
	for (int i = 0; i < 100; i++)
		KUNIT_EXPECT_EQ(test, mtu_entry(NULL, 0), -EIO);
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(write_to, NULL)), -EFAULT);
	log = kt_trouble_end(test);
	EXPECT_LACKS(test, log, "at set_mtu");
	EXPECT_HAS(test, log, "a bug was survived: NULL pointer dereference at write_to+");
	KUNIT_EXPECT_EQ(test, kt_bugs_of(test, KBUILD_MODNAME) - bugs, 101);
	KUNIT_EXPECT_EQ(test, events_so_far(test) - events, 1);

	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	log = kt_sh(test, "cat " DEBUGFS "bugs");
	EXPECT_HAS(test, log,
		   "module=" KBUILD_MODNAME " count=101 kind=null_deref origin=set_mtu+");
	EXPECT_HAS(test, log, " function=set_mtu object=\"e\\\"%n\\n\"\n");
	EXPECT_HAS(test, log, "count=1 kind=null_deref origin=write_to+");
}

static void two_callers_of_one_routine_are_two_places(struct kunit *test)
{
	const char *log;

	NEED_HOOK(test);
	if (IS_ENABLED(CONFIG_KASAN))
		kunit_skip(test, "KASAN stops the copy before it faults");
	kt_trouble_begin("a bug was survived");
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(copy_from, NULL)), -EFAULT);
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(copy_again_from, NULL)), -EFAULT);
	log = kt_trouble_end(test);
	EXPECT_HAS(test, log, ", called by copy_from+");
	EXPECT_HAS(test, log, ", called by copy_again_from+");
}

static int look_up(struct inode *folder, struct dentry *name)
{
	kpanic_on(opaque(1));
	return 0;
}

DEFINE_KDEFER_ENTRY(look_up_entry, look_up, -EIO, struct inode *, struct dentry *);

static void an_assertion_is_reported_with_its_mount(struct kunit *test)
{
	static struct file_system_type type;
	struct super_block *sb = (void *)kt_new_text(test, sizeof(*sb));
	struct inode *inode = (void *)kt_new_text(test, sizeof(*inode));
	const char *log;

	sb->s_type = &type;
	strscpy(sb->s_id, "sdz9", sizeof(sb->s_id));
	inode->i_sb = sb;
	kt_trouble_begin();
	KUNIT_EXPECT_EQ(test, look_up_entry(inode, WILD), -EIO);
	log = kt_trouble_end(test);
	EXPECT_HAS(test, log, "a bug was contained: ");
	EXPECT_HAS(test, log, " at operator_test.c:");
	EXPECT_HAS(test, log, "failed: look_up(), for the mount \"sdz9\"");
}

/* Each typed value is followed by what the file then reads, or by "-" if it must be refused. */
static void expect_values(struct kunit *test, const char *file, const char *const *pairs)
{
	kt_trouble_begin();
	for (; *pairs; pairs += 2)
		KUNIT_EXPECT_STREQ_MSG(test,
				       kt_sh(test, "if printf '%s' 2>/dev/null >" FOLDER "%s; "
						   "then cat " FOLDER "%s; else echo -; fi",
						   pairs[0], file, file),
				       kt_format(test, "%s\n", pairs[1]), "for '%s'", pairs[0]);
	EXPECT_HAS(test, kt_trouble_end(test), kt_format(test, "kdefer: %s takes ", file));
}

static void values_work_as_people_type_them(struct kunit *test)
{
	expect_values(test, "blown", KT_TEXTS(" Y", "1", "off\\n", "0", "2", "-"));
	expect_values(test, "fuse",
		      KT_TEXTS("010", "10", "0", "default", " 3\\r\\n", "3", "3 4", "-",
			       " -1", "-", "soon", "-", "Never\\n", "never"));
	expect_values(test, "faults",
		      KT_TEXTS("Wild, null\\n", "null wild", "+bug -null", "wild bug",
			       "none", "none",
			       "KDEFER_SURVIVE_DEFAULT|KDEFER_SURVIVE_WILD", "null divide wild",
			       "0xf", "null divide wild bug", "wilder", "-", "\\n", "-", "0", "-",
			       "default", "null divide"));
}

static void root_changes_the_policy(struct kunit *test)
{
	long events = events_so_far(test);

	NEED_HOOK(test);
	kt_sh(test, "cd " FOLDER "; echo +wild >faults; echo default >fuse");
	kt_trouble_begin("a bug was survived");
	KUNIT_EXPECT_EQ(test, by_default(ATTEMPT(read_from, WILD)), -EFAULT);
	kt_trouble_end(test);
	KUNIT_EXPECT_EQ(test, look_up_entry(NULL, NULL), -EIO);
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cd " FOLDER "; cat blown; echo 0 >blown"), "1\n");

	/* These are the new place, the blowing and the mending. */
	KUNIT_EXPECT_EQ(test, events_so_far(test) - events, 3);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(the_first_fault_at_a_place_is_reported_in_full),
	KUNIT_CASE(a_storm_is_only_counted_and_hides_nothing),
	KUNIT_CASE(two_callers_of_one_routine_are_two_places),
	KUNIT_CASE(an_assertion_is_reported_with_its_mount),
	KUNIT_CASE(values_work_as_people_type_them),
	KUNIT_CASE(root_changes_the_policy),
	{}
};

/* Guest: warning */
KT_SUITE("operator", cases);

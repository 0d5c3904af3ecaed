// SPDX-License-Identifier: GPL-2.0
/*
 * Tests that nothing outlives its memory or its code, and that no more is
 * pinned than that needs.
 */
#include <linux/kdefer/checks.h>
#include <linux/kdefer/entry.h>

#include "support.h"

/* Loads a copy of victim.c, has it run into @bug, and returns its state.  It must be stopped. */
static const char *state_after(struct kunit *test, const char *module, const char *bug)
{
	return kt_sh(test, "m=%s; insmod /work/$m.ko; echo %s >/sys/module/$m/parameters/bug; "
		     "cd " SYSFS "$m; grep -qx 1 blown; echo bugs=$(cat bugs) pinned=$(cat pinned)",
		     module, bug);
}

/* rmmod must fail at once, and finds its reason among the module's holders. */
static void expect_pinned(struct kunit *test, const char *module, const char *bug,
			  const char *reason)
{
	kt_trouble_begin();
	KUNIT_EXPECT_STREQ(test, state_after(test, module, bug), "bugs=1 pinned=1\n");
	EXPECT_HAS(test, kt_trouble_end(test),
		   kt_format(test, "%s is pinned until the next boot: the failed call %s",
			     module, reason));
	kt_sh(test, "m=%s; if rmmod $m; then exit 1; fi; "
	      "until [ -e /sys/module/$m/holders/kdefer_pinned_it_after_a_bug ]; do sleep 0.1; done",
	      module);
}

static void a_failed_probe_keeps_its_memory(struct kunit *test)
{
	expect_pinned(test, "kdefer_victim_1", "probe", "may have left a timer");
	EXPECT_TRAIL(test, "u");
}

static void a_registration_keeps_its_code(struct kunit *test)
{
	expect_pinned(test, "kdefer_victim_2", "node", "may have left a timer");
	kt_sh(test, "if echo 0 >" SYSFS "kdefer_victim_2/blown; then exit 1; fi");
}

#define MOUNT "mkdir -p /tmp/victim; mount -t ramfs none /tmp/victim"

static void an_inode_that_was_handed_on_pins_nothing(struct kunit *test)
{
	kt_sh(test, MOUNT);
	KUNIT_EXPECT_STREQ(test, state_after(test, "kdefer_victim_3", "consumed_inode"),
			   "bugs=1 pinned=0\n");
	EXPECT_TRAIL(test, "1");
	kt_sh(test, "umount /tmp/victim; rmmod kdefer_victim_3");
}

/* The kernel would complain of a busy inode if the filesystem were shut down. */
static void a_leaked_inode_keeps_its_filesystem(struct kunit *test)
{
	kt_sh(test, MOUNT);
	expect_pinned(test, "kdefer_victim_3", "leaked_inode", "has leaked an inode");
	EXPECT_TRAIL(test, "12");
	kt_sh(test, "umount /tmp/victim");
}

static void a_waiter_that_cannot_fail_has_no_oops_of_its_own(struct kunit *test)
{
	kt_trouble_begin();
	EXPECT_HAS(test, state_after(test, "kdefer_victim_4", "waiter"), "bugs=1 ");
	kt_sh(test, "until grep -qx 1 " SYSFS "kdefer_victim_4/pinned; do sleep 0.1; done");
	EXPECT_HAS(test, kt_trouble_end(test), "so it waits for ever: locks held (semaphore");
	EXPECT_TRAIL(test, "");
}

/* Loads a copy of ring.c, and has it poll twice and then clean up.  Returns what it has done. */
static const char *ring_after_failed_poll(struct kunit *test, const char *module)
{
	return kt_sh(test, "m=%s; insmod /work/$m.ko; cd /sys/module/$m/parameters; "
		     "echo poll >step; echo poll >step; echo clean >step; "
		     "echo $(cat polls cleanings) pinned=$(cat " SYSFS "$m/pinned)", module);
}

static void teardown_leaks_the_ring_of_a_failed_poll(struct kunit *test)
{
	kt_trouble_begin();
	KUNIT_EXPECT_STREQ(test, ring_after_failed_poll(test, "kdefer_ring_seen"), "1 1 pinned=0\n");
	EXPECT_HAS(test, kt_trouble_end(test), "leaked: the memory that the module frees from now");
	kt_sh(test, "if echo 0 >" SYSFS "kdefer_ring_seen/blown; then exit 1; fi");
	kt_sh(test, "rmmod kdefer_ring_seen");
}

static void no_setting_lets_a_spoilt_ring_be_polled(struct kunit *test)
{
	KUNIT_EXPECT_STREQ(test, ring_after_failed_poll(test, "kdefer_ring_unfused"),
			   "1 1 pinned=0\n");
	kt_sh(test, "rmmod kdefer_ring_unfused");
}

#define RING_STEP(step) "cd /sys/module/kdefer_ring_seen/parameters; echo " step " >step; "

static void a_request_that_is_turned_away_is_still_freed(struct kunit *test)
{
	ring_after_failed_poll(test, "kdefer_ring_seen");
	KUNIT_EXPECT_STREQ(test, kt_sh(test, RING_STEP("request") "cat cleanings"), "2\n");
	kt_sh(test, "rmmod kdefer_ring_seen");
}

static void no_packet_of_a_spoilt_ring_is_received(struct kunit *test)
{
	const char *log;

	NEED_CONFIG(test, CONFIG_NET);
	ring_after_failed_poll(test, "kdefer_ring_seen");
	kt_trouble_begin();
	kt_sh(test, RING_STEP("receive") "rmmod kdefer_ring_seen");
	log = kt_trouble_end(test);
	EXPECT_HAS(test, log, "ring: receiving");
	EXPECT_LACKS(test, log, "ring: received");
}

static void a_driver_that_may_free_unseen_is_pinned_instead(struct kunit *test)
{
	kt_trouble_begin();
	KUNIT_EXPECT_STREQ(test, ring_after_failed_poll(test, "kdefer_ring_unseen"),
			   "1 1 pinned=1\n");
	EXPECT_HAS(test, kt_trouble_end(test), "which kfree_sensitive() could free again");
}

static int poll(struct napi_struct *napi, int budget)
{
	kpanic_on(budget);
	return 0;
}

DEFINE_KDEFER_ENTRY_FLAGS(bodiless_poll, poll, 0, KDEFER_PINS, struct napi_struct *, int);

static int fail_in_bodiless_poll(void *unused)
{
	return bodiless_poll(NULL, 1);
}

/* Nothing would complete the poll.  This stops the suite's own module for good, so it runs last. */
static void a_poll_with_no_body_is_refused(struct kunit *test)
{
	EXPECT_HAS(test, REPORT(test, expect, fail_in_bodiless_poll, NULL, .number = KPANIC_NONE),
		   "the caller needs this operation finished");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_failed_probe_keeps_its_memory),
	KUNIT_CASE(a_registration_keeps_its_code),
	KUNIT_CASE(an_inode_that_was_handed_on_pins_nothing),
	KUNIT_CASE(a_leaked_inode_keeps_its_filesystem),
	KUNIT_CASE(a_waiter_that_cannot_fail_has_no_oops_of_its_own),
	KUNIT_CASE(teardown_leaks_the_ring_of_a_failed_poll),
	KUNIT_CASE(no_setting_lets_a_spoilt_ring_be_polled),
	KUNIT_CASE(a_request_that_is_turned_away_is_still_freed),
	KUNIT_CASE(no_packet_of_a_spoilt_ring_is_received),
	KUNIT_CASE(a_driver_that_may_free_unseen_is_pinned_instead),
	KUNIT_CASE(a_poll_with_no_body_is_refused),
	{}
};

/* Guest: pinned */
KT_SUITE("pin", cases);

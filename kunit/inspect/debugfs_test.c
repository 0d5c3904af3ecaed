// SPDX-License-Identifier: GPL-2.0
/* Tests what kdefer shows of itself: its files in debugfs, and its tracepoints. */
#include <linux/delay.h>

#include "faults.h"

/* This text would garble a terminal or a parser unless it were escaped. */
#define NASTY		"a\"b\nc %s\033[2J\\"
#define NASTY_ESCAPED	"\"a\\\"b\\nc %s\\e[2J\\\\\""

/* The lines of this file that debugfs and the tracepoints must name. */
static int raise_line, recover_line, kfree_line, hang_line;

static DECLARE_COMPLETION(go_on);
static DECLARE_COMPLETION(stuck);

DEFINE_KDEFER(hang)
{
	complete(&stuck);
	wait_for_completion(&go_on);
	barrier(); /* After a tail call, a backtrace would not show this frame. */
}

static noinline int raise(void *text)
{
	if (opaque(1)) {
		SAVE_LINE(raise_line, kpanic(-EIO, "%s", (char *)text));
	}
	return 0;
}

DEFINE_KDEFER(raise_later, char *, text)
{
	raise(text);
}

static int hang_in_cleanup(void *text)
{
	KDEFER_FRAME(int);
	SAVE_LINE(recover_line, kdefer_recover_errno());
	for (int i = 0; i < 1000; i++) {
		SAVE_LINE(kfree_line, kdefer_on_error(kfree, NULL));
	}
	SAVE_LINE(hang_line, kdefer(hang));
	kdefer(raise_later, text);
	kreturn(raise("first"));
}

/* With no spare segment, a stack of 16 KiB has room for few more than these. */
static int hang_in_eight_panics(void *unused)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kdefer(hang);
	for (int i = 0; i < 7; i++) {
		kdefer(raise_later, "one of many");
	}
	kreturn(raise("one of many"));
}

static void start_stuck(struct kunit *test, struct kt_thread *threads, int count,
			int (*fn)(void *))
{
	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	reinit_completion(&go_on);
	for (int i = 0; i < count; i++) {
		kt_start(test, &threads[i], NASTY, fn, NASTY);
		wait_for_completion(&stuck);
	}
	msleep(50); /* Only a sleeping task has a backtrace, so let them fall asleep. */
}

static void release(struct kunit *test, struct kt_thread *threads, int count)
{
	complete_all(&go_on);
	for (int i = 0; i < count; i++)
		KUNIT_EXPECT_EQ(test, kt_join(&threads[i]), -EIO);
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "cat " DEBUGFS "panics " DEBUGFS "defers"), "");
}

static void panics_shows_which_cleanup_is_stuck(struct kunit *test)
{
	unsigned long long id = 0, parent = 0, first_id = 1;
	struct kt_thread thread;
	const char *text;
	int pid = 0;

	start_stuck(test, &thread, 1, hang_in_cleanup);
	text = kt_sh(test, "cat " DEBUGFS "panics");
	KUNIT_ASSERT_TRUE(test,
			  sscanf(text, "id=%llu parent=%llu pid=%d", &id, &parent, &pid) == 3);
	KUNIT_EXPECT_EQ(test, pid, thread.task->pid);
	KUNIT_ASSERT_TRUE(test, sscanf(strstr(text, "\nid=") ?: "", "\nid=%llu", &first_id) == 1);
	KUNIT_EXPECT_EQ(test, parent, first_id);
	KUNIT_EXPECT_NE(test, id, first_id);

	EXPECT_HAS(test, text, " comm=" NASTY_ESCAPED " cpu=");
	EXPECT_HAS(test, text, " ctx=task time=");
	EXPECT_HAS(test, text, kt_format(test,
		   " kind=explicit err=-5 state=unwinding origin=debugfs_test.c:%d msg=%s\n"
		   "  running: hang from hang_in_cleanup() at debugfs_test.c:%d\n",
		   raise_line, NASTY_ESCAPED, hang_line));
	EXPECT_HAS(test, text, kt_format(test,
		   "state=aborted origin=debugfs_test.c:%d msg=\"first\"\n", raise_line));
	EXPECT_HAS(test, text, "    hang_in_cleanup+");
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "dd bs=1 status=none <" DEBUGFS "panics"), text);
	release(test, &thread, 1);
}

static noinline int on_first_segment(void *text)
{
	return opaque(kt_on_segment(hang_in_cleanup, text));
}

static noinline int on_own_stack(void *text)
{
	return opaque(kt_on_segment(on_first_segment, text));
}

static void a_backtrace_crosses_segments(struct kunit *test)
{
	static const char *const frames[] = {
		"    __kdefer_call__hang+", "    hang_in_cleanup+", "    on_first_segment+",
		"    on_own_stack+", "    kthread+",
	};
	struct kt_thread thread;
	const char *text;

	start_stuck(test, &thread, 1, on_own_stack);
	text = kt_sh(test, "cat " DEBUGFS "panics");
	for (int i = 0; i < ARRAY_SIZE(frames); i++) {
		EXPECT_HAS(test, text, frames[i]);
		text = strstr(text, frames[i]) ?: text;
	}
	release(test, &thread, 1);
}

static void defers_lists_pending_calls(struct kunit *test)
{
	struct kt_thread thread;
	const char *text;

	start_stuck(test, &thread, 1, hang_in_cleanup);
	text = kt_sh(test, "cat " DEBUGFS "defers");
	EXPECT_HAS(test, text, " comm=" NASTY_ESCAPED " cpu=");
	EXPECT_HAS(test, text, kt_format(test, " ctx=task\n"
		   "  hang from hang_in_cleanup() at debugfs_test.c:%d idle\n"
		   "  kfree from hang_in_cleanup() at debugfs_test.c:%d on_error count=1000\n"
		   "  kdefer_recover_errno from hang_in_cleanup() at debugfs_test.c:%d recovers\n",
		   hang_line, kfree_line, recover_line));
	release(test, &thread, 1);
}

static void a_damaged_chain_is_reported(struct kunit *test)
{
	struct kdefer_record *rec, *next;

	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	kdefer_scoped(note, 'a');
	rec = __kdefer_context()->head;
	next = rec->next;
	rec->next = WILD;
	EXPECT_HAS(test, kt_sh(test, "cat " DEBUGFS "defers"), "or is damaged");
	rec->next = next;
}

static void a_thousand_panics_at_once(struct kunit *test)
{
	static struct kt_thread threads[125];

	start_stuck(test, threads, ARRAY_SIZE(threads), hang_in_eight_panics);
	KUNIT_EXPECT_STREQ(test, kt_sh(test, "grep -c '^id=.*one of many' " DEBUGFS "panics"),
			   "1000\n");
	release(test, threads, ARRAY_SIZE(threads));
}

static int try_raise(void *text)
{
	return kpanic_try(raise, text, NULL);
}

static int load_wild(void *unused)
{
	return kpanic_load((int *)WILD);
}

static void history_keeps_the_latest(struct kunit *test)
{
	long size = kt_stat(test, "history_size"), dropped;
	const char *text;
	char name[24];

	set_cpus_allowed_ptr(current, cpumask_of(0));
	for (int i = 0; i < size; i++)
		try_raise("filler");
	dropped = kt_stat(test, "history_dropped");
	for (int i = 0; i < 100; i++) {
		snprintf(name, sizeof(name), "number %d", i);
		try_raise(name);
	}
	KUNIT_EXPECT_EQ(test, kt_stat(test, "history_dropped"), dropped + 100);
	text = kt_sh(test, "cat " DEBUGFS "history");
	KUNIT_EXPECT_EQ(test, kt_count(text, "state=recovered"), size);
	KUNIT_EXPECT_EQ(test,
			kt_count(text, "\n  recovered by: keep_panic from kpanic_try()"), size);
	EXPECT_HAS(test, kt_sh(test, "tail -2 " DEBUGFS "history"), "msg=\"number 99\"");
}

static void history_has_every_context_and_hides_addresses(struct kunit *test)
{
	static const char *const contexts[] = {
		"ctx=task", "ctx=softirq", "ctx=hardirq", "ctx=nmi"
	};

	NEED_CONFIG(test, CONFIG_DEBUG_FS);
	for (int level = 0; level < KT_LEVELS; level++) {
		kt_at_level(level, try_raise, NASTY);
		EXPECT_HAS(test, kt_sh(test, "tail -2 " DEBUGFS "history"), contexts[level]);
	}
	EXPECT_HAS(test, kt_sh(test, "tail -2 " DEBUGFS "history"), "msg=" NASTY_ESCAPED "\n");

	kpanic_try(load_wild, NULL, NULL);
	EXPECT_HAS(test, kt_sh(test, "tail -2 " DEBUGFS "history"), "kind=bad_address");
	EXPECT_LACKS(test, kt_sh(test, "cat " DEBUGFS "history"), "dead0000");
	KUNIT_EXPECT_STREQ(test,
			   kt_sh(test, "cd " DEBUGFS "; stat -c %%a panics defers history stats"),
			   "400\n400\n400\n400\n");
}

static int throw(void *value)
{
	kthrow(struct kunit, value);
}

static int abort_one(void *unused)
{
	kdefer_scoped(raise_later, "second");
	return raise("first");
}

static void stats_counts(struct kunit *test)
{
	long panics = kt_stat(test, "panics"), recovered = kt_stat(test, "recovered"),
	     aborted = kt_stat(test, "aborted"), throws = kt_stat(test, "throws");

	kpanic_try(abort_one, NULL, NULL);
	KUNIT_EXPECT_KPANIC(test, throw, test, KPANIC_THROW);
	KUNIT_EXPECT_EQ(test, kt_stat(test, "panics"), panics + 2);
	KUNIT_EXPECT_EQ(test, kt_stat(test, "recovered"), recovered + 1);
	KUNIT_EXPECT_EQ(test, kt_stat(test, "aborted"), aborted + 1);
	KUNIT_EXPECT_EQ(test, kt_stat(test, "throws"), throws + 1);
	EXPECT_LACKS(test, kt_sh(test, "cat " DEBUGFS "history"), "kind=throw");
}

static void tracepoints_can_be_filtered(struct kunit *test)
{
	const char *text;

	NEED_CONFIG(test, CONFIG_EVENT_TRACING);
	kt_sh(test, "cd " TRACEFS "; : >trace; cd events/kdefer; %s; %s; echo 1 >enable",
	      "echo 'err == -5 && msg ~ \"a*\"' >kdefer_panic/filter",
	      "echo 'kind == \"bad_address\"' >kdefer_recover/filter");
	try_raise(NASTY);
	try_raise("filtered out");
	kpanic_try(load_wild, NULL, NULL);
	text = kt_sh(test, "cd " TRACEFS "; echo 0 >events/enable; cat trace");
	kt_sh(test, "cd " TRACEFS "events/kdefer; %s",
	      "echo 0 >kdefer_panic/filter; echo 0 >kdefer_recover/filter");
	KUNIT_EXPECT_EQ(test, kt_count(text, "kdefer_panic: id="), 1);
	KUNIT_EXPECT_EQ(test, kt_count(text, "kdefer_recover: id="), 1);
	EXPECT_HAS(test, text,
		   kt_format(test, "kind=explicit err=-5 origin=debugfs_test.c:%d msg=%s\n",
					 raise_line, NASTY_ESCAPED));
	EXPECT_HAS(test, text, "kind=bad_address err=-14");
}

static struct kunit_case cases[] = {
	KUNIT_CASE(panics_shows_which_cleanup_is_stuck),
	KUNIT_CASE(a_backtrace_crosses_segments),
	KUNIT_CASE(defers_lists_pending_calls),
	KUNIT_CASE(a_damaged_chain_is_reported),
	KUNIT_CASE(a_thousand_panics_at_once),
	KUNIT_CASE(history_keeps_the_latest),
	KUNIT_CASE(history_has_every_context_and_hides_addresses),
	KUNIT_CASE(stats_counts),
	KUNIT_CASE(tracepoints_can_be_filtered),
	{}
};

KT_SUITE("debugfs", cases);

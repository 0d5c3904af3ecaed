// SPDX-License-Identifier: GPL-2.0
/* Tests the history while its writer is interrupted by more panics than it has room for. */
#include <linux/kprobes.h>

#include "support.h"

#define BURST		70	/* This is more than two rounds of a CPU's ring. */
#define PLACES		32	/* how many of the writer's instructions get a probe */

static int bursts;

/* The errno and the message both tell the number, so an entry that mixes two panics shows. */
static noinline int raise_number(void *number)
{
	if (opaque(1))
		kpanic(-(long)number, "number %ld", (long)number);
	return 0;
}

static int raise_burst(struct kprobe *probe, struct pt_regs *regs)
{
	bursts++;
	for (long n = 1; n <= BURST; n++)
		kpanic_try(raise_number, (void *)n, NULL);
	return 0;
}

static void expect_whole_entries(struct kunit *test, int last)
{
	const char *entry = kt_sh(test, "exec grep msg= " DEBUGFS "history");
	int err, number = 0;

	while ((entry = strstr(entry + 1, " err="))) {
		if (sscanf(strstr(entry, " msg="), " msg=\"number %d", &number) != 1)
			continue;
		KUNIT_ASSERT_TRUE(test, sscanf(entry, " err=%d", &err) == 1);
		KUNIT_EXPECT_EQ(test, err, -number);
	}
	KUNIT_EXPECT_EQ_MSG(test, number, last, "the history has stalled");
}

static bool lies_in(struct kunit *test, const void *addr, const char *function)
{
	return str_has_prefix(kt_format(test, "%ps", addr), function);
}

/* Returns the size of a function of kdefer's, and where it starts. */
static unsigned int size_of(struct kunit *test, const char *function, void **start)
{
	struct kprobe probe = { .symbol_name = kt_format(test, "kdefer:%s", function) };
	unsigned int size = 0;

	KUNIT_ASSERT_EQ(test, register_kprobe(&probe), 0);
	*start = probe.addr;
	unregister_kprobe(&probe);
	while (lies_in(test, *start + size + 16, function))
		size += 16;
	return size;
}

static void interrupt_all_over(struct kunit *test, const char *function)
{
	void *start = NULL;
	unsigned int size = size_of(test, function, &start);

	for (unsigned int offset = 0; offset < size; offset++) {
		struct kprobe probe = { .addr = start + offset, .pre_handler = raise_burst };

		if (register_kprobe(&probe))
			continue; /* No instruction begins there. */
		kpanic_try(raise_number, (void *)BURST + 1, NULL);
		unregister_kprobe(&probe);

		kpanic_try(raise_number, (void *)BURST + 2, NULL);
		expect_whole_entries(test, BURST + 2);
		offset += size / PLACES;
	}
}

static void an_interrupted_writer_tears_and_stalls_nothing(struct kunit *test)
{
	NEED_CONFIG(test, CONFIG_KPROBES);
	interrupt_all_over(test, "kdefer_history_add");
	KUNIT_EXPECT_GT(test, bursts, 3);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(an_interrupted_writer_tears_and_stalls_nothing),
	{}
};

KT_SUITE("history", cases);

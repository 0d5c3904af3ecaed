// SPDX-License-Identifier: GPL-2.0
/* Tests when deferred calls run, in what order, and with which arguments. */
#include "support.h"

static void arguments_are_fixed_at_the_defer(struct kunit *test)
{
	char event = 'a';

	{
		kdefer_scoped(note, event++);
		kdefer_scoped(note, event++);
		event = 'z';
	}
	EXPECT_TRAIL(test, "ba");
	KUNIT_EXPECT_EQ(test, event, 'z');
}

static noinline void every_kind_of_record(int loops)
{
	KDEFER_FRAME();
	kdefer(note, 'a');
	for (int i = 0; i < loops; i++) {
		kdefer(note, '0' + i);
	}
	kdefer(note, 'b');
	if (loops) {
		kdefer(note, 'c');
	}
	kt_note('.');
}

static void last_in_first_out(struct kunit *test)
{
	every_kind_of_record(7);
	every_kind_of_record(0);
	EXPECT_TRAIL(test, ".cb6543210a.ba");
}

DEFINE_KDEFER(times_ten, int *, t)
{
	*t *= 10;
}

static noinline int named_result(void)
{
	KDEFER_FRAME(int, t);
	kdefer(times_ten, &t);
	kreturn(1);
}

static noinline int unnamed_result(void)
{
	int t = 1;

	KDEFER_FRAME(int);
	kdefer(times_ten, &t);
	kreturn(t);
}

static void only_a_named_result_can_change(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, named_result(), 10);
	KUNIT_EXPECT_EQ(test, unnamed_result(), 1);
}

struct triple {
	long a, b, c;
};

DEFINE_KDEFER(add_all, struct triple *, to, struct triple, t, u8, small, const char *, text)
{
	to->a += t.a + t.b + t.c;
	to->b += small;
	to->c += strlen(text);
}

static noinline struct triple wide_arguments(int loops)
{
	KDEFER_FRAME(struct triple, sum);
	kdefer(add_all, &sum, (struct triple){ 1, 2, 3 }, 200, "four");
	while (loops--) {
		kdefer(add_all, &sum, (struct triple){ 10, 20, 30 }, 1, "x");
	}
	kreturn(sum);
}

static void arguments_and_results_of_any_type(struct kunit *test)
{
	struct triple sum = wide_arguments(2);

	KUNIT_EXPECT_EQ(test, sum.a, 126);
	KUNIT_EXPECT_EQ(test, sum.b, 202);
	KUNIT_EXPECT_EQ(test, sum.c, 6);
}

static noinline int check_values(int number, void *pointer)
{
	KDEFER_FRAME(int);
	kdefer_on_error(note, 'e');
	kcheck(pointer, -ENODEV);
	kreturn(kcheck(number) + 1);
}

static noinline void *check_as_pointer(void *pointer, s64 number)
{
	KDEFER_FRAME(void *);
	kcheck(number);
	kreturn(kcheck(pointer));
}

static void kcheck_returns_the_errno(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, check_values(4, test), 5);
	EXPECT_TRAIL(test, "");
	KUNIT_EXPECT_EQ(test, check_values(-EIO, test), -EIO);
	KUNIT_EXPECT_EQ(test, check_values(0, NULL), -ENODEV);
	KUNIT_EXPECT_EQ(test, check_values(0, ERR_PTR(-EBUSY)), -EBUSY);
	EXPECT_TRAIL(test, "eee");

	KUNIT_EXPECT_PTR_EQ(test, check_as_pointer(test, 0), (void *)test);
	KUNIT_EXPECT_EQ(test, PTR_ERR(check_as_pointer(NULL, 0)), -ENOMEM);
	KUNIT_EXPECT_EQ(test, PTR_ERR(check_as_pointer(test, -EIO)), -EIO);
	KUNIT_EXPECT_EQ(test, PTR_ERR(check_as_pointer(test, S64_MIN)), -EINVAL);
}

static noinline int step(int number, int failing, bool by_panic)
{
	if (number == failing && by_panic)
		kpanic(-EIO, "number %d", number);
	return number == failing ? -EIO : 0;
}

/* Steps 3 to 8 are in a loop, so their records lie in slots and in the pool. */
static noinline int set_up(int failing, bool by_panic)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kcheck(step(1, failing, by_panic));
	kdefer_on_error(note, '1');
	kcheck(step(2, failing, by_panic));
	kdefer_on_error(note, '2');
	for (int i = 3; i <= 8; i++) {
		kcheck(step(i, failing, by_panic));
		kdefer_on_error(note, '0' + i);
	}
	kcheck(step(9, failing, by_panic));
	kdefer_on_error(note, '9');
	kreturn(0);
}

static void failing_step_k_undoes_those_before(struct kunit *test)
{
	for (int by_panic = 0; by_panic < 2; by_panic++) {
		for (int k = 1; k <= 9; k++) {
			kt_init(test);
			KUNIT_EXPECT_EQ(test, set_up(k, by_panic), -EIO);
			EXPECT_TRAIL(test, &"87654321"[9 - k]);
		}
	}
	kt_init(test);
	KUNIT_EXPECT_EQ(test, set_up(0, false), 0);
	EXPECT_TRAIL(test, "");
}

DEFINE_KDEFER(set_result, int *, ret, int, value)
{
	*ret = value;
}

static noinline int changed_result(int first, int last)
{
	KDEFER_FRAME(int, ret);
	kdefer_on_error(note, 'o');
	kdefer(set_result, &ret, last);
	kdefer_on_error(note, 'n');
	kreturn(first);
}

static noinline void *pointer_result(void *result)
{
	KDEFER_FRAME(void *);
	kdefer_on_error(note, 'p');
	kreturn(result);
}

static void on_error_looks_at_the_result_in_its_turn(struct kunit *test)
{
	changed_result(0, -EIO);
	changed_result(-EIO, 1);
	pointer_result(test);
	pointer_result(NULL);
	pointer_result(ERR_PTR(-EIO));
	EXPECT_TRAIL(test, "onpp");
}

static noinline int retry(int attempts)
{
	KDEFER_FRAME(int);
	kdefer(note, 'x');
again:
	kt_note('.');
	kdefer(note, 'a');
	kdefer_on_error(note, 'e');
	if (attempts) {
		kdefer_on_error(note, 'n');
	}
	if (attempts--)
		goto again;
	kreturn(0);
}

static void a_retry_undoes_its_attempt(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, retry(2), 0);
	EXPECT_TRAIL(test, ".nea.nea.ax");
}

static noinline int scoped_beside_deferred(void *panic)
{
	KDEFER_FRAME(int);
	{
		kdefer_scoped(note, 's');
		kdefer(note, 'd');
		if (panic)
			kpanic(-EIO, "leaving");
	}
	kt_note('.');
	kreturn(0);
}

static void scoped_calls_end_with_their_block(struct kunit *test)
{
	KUNIT_EXPECT_NO_KPANIC(test, scoped_beside_deferred, NULL);
	KUNIT_EXPECT_KPANIC(test, scoped_beside_deferred, test, KPANIC_EXPLICIT);
	EXPECT_TRAIL(test, "s.dds");
}

static noinline int handles(void *panic)
{
	KDEFER_FRAME(int);
	kdefer_named(early, note, 'e');
	kdefer_named(never, note, 'n');
	kdefer_named(again, note, 'a');
	kdefer_named(other, note, 'o');
	kdefer(note, 'l');

	kdefer_run(early);
	kdefer_run(early);
	kdefer_cancel(never);
	kdefer_run(never);
	kdefer_run(again);
	kdefer_rearm(again);
	kdefer_rearm(other, 'O');
	for (int i = 0; i < 6; i++) {
		kdefer_named(nested, note, '0' + i);
		if (i % 2)
			kdefer_cancel(nested);
	}
	kt_note('.');
	if (panic)
		kpanic(-EIO, "leaving");
	kreturn(0);
}

static void handles_keep_their_place(struct kunit *test)
{
	KUNIT_EXPECT_NO_KPANIC(test, handles, NULL);
	KUNIT_EXPECT_KPANIC(test, handles, test, KPANIC_EXPLICIT);
	EXPECT_TRAIL(test, "ea.420lOaea.420lOa");
}

static noinline int panicking_argument(void *unused)
{
	KDEFER_FRAME(int);
	for (int i = 0; i < 6; i++) {
		kdefer(note, '0' + i + step(i, 5, true));
	}
	kreturn(0);
}

static void nothing_is_deferred_if_an_argument_panics(struct kunit *test)
{
	KUNIT_EXPECT_KPANIC(test, panicking_argument, NULL, KPANIC_EXPLICIT);
	EXPECT_TRAIL(test, "43210");
}

DEFINE_KDEFER(with_own_frame, char, event)
{
	KDEFER_FRAME();
	kdefer(note, event);
	kt_note('(');
}

static void a_body_may_defer(struct kunit *test)
{
	{
		kdefer_scoped(note, 'z');
		kdefer_scoped(with_own_frame, ')');
	}
	EXPECT_TRAIL(test, "()z");
}

static DEFINE_MUTEX(mutex);
static DEFINE_SPINLOCK(spinlock);
static DEFINE_RAW_SPINLOCK(raw_spinlock);
static DEFINE_RWLOCK(rwlock);
static DECLARE_RWSEM(rwsem);
DEFINE_STATIC_SRCU(srcu);

static void note_call(void *event)
{
	kt_note(*(char *)event);
}

static noinline int take_sleeping_locks(void *unused)
{
	KDEFER_FRAME(int);
	kdefer(call, note_call, "c");
	kdefer(kfree, kmalloc(8, GFP_KERNEL));
	kdefer(kfree, ERR_PTR(-ENOMEM));
	kdefer(kvfree, kvmalloc(8, GFP_KERNEL));
	kdefer(kfree_sensitive, kmalloc(8, GFP_KERNEL));
	kdefer(vfree, vmalloc(8));
	kdefer(vfree, ERR_PTR(-ENOMEM));
	kdefer(srcu_read_unlock, &srcu, srcu_read_lock(&srcu));
	mutex_lock(&mutex);
	kdefer(mutex_unlock, &mutex);
	down_write(&rwsem);
	kdefer_named(writer, up_write, &rwsem);
	kdefer_run(writer);
	down_read(&rwsem);
	kdefer(up_read, &rwsem);
	kpanic(-EIO, "leaving");
}

#define PANIC_UNDER(name, take, release, ...)			\
	static noinline int name(void *unused)			\
	{							\
		unsigned long flags __maybe_unused;		\
								\
		take;						\
		kdefer_scoped(release, ##__VA_ARGS__);		\
		kpanic(-EIO, "leaving");			\
	}

PANIC_UNDER(spin, spin_lock(&spinlock), spin_unlock, &spinlock)
PANIC_UNDER(spin_bh, spin_lock_bh(&spinlock), spin_unlock_bh, &spinlock)
PANIC_UNDER(spin_irq, spin_lock_irq(&spinlock), spin_unlock_irq, &spinlock)
PANIC_UNDER(spin_save, spin_lock_irqsave(&spinlock, flags), spin_unlock_irqrestore, &spinlock,
	    flags)
PANIC_UNDER(raw, raw_spin_lock(&raw_spinlock), raw_spin_unlock, &raw_spinlock)
PANIC_UNDER(raw_bh, raw_spin_lock_bh(&raw_spinlock), raw_spin_unlock_bh, &raw_spinlock)
PANIC_UNDER(raw_irq, raw_spin_lock_irq(&raw_spinlock), raw_spin_unlock_irq, &raw_spinlock)
PANIC_UNDER(raw_save, raw_spin_lock_irqsave(&raw_spinlock, flags), raw_spin_unlock_irqrestore,
	    &raw_spinlock, flags)
PANIC_UNDER(reader, read_lock(&rwlock), read_unlock, &rwlock)
PANIC_UNDER(writer, write_lock(&rwlock), write_unlock, &rwlock)
PANIC_UNDER(rcu, rcu_read_lock(), rcu_read_unlock)
PANIC_UNDER(preempt, preempt_disable(), preempt_enable)
PANIC_UNDER(bh, local_bh_disable(), local_bh_enable)
PANIC_UNDER(irq, local_irq_save(flags), local_irq_restore, flags)

static void ready_made_names_release(struct kunit *test)
{
	static int (*const takers[])(void *) = {
		take_sleeping_locks, spin, spin_bh, spin_irq, spin_save, raw, raw_bh, raw_irq,
		raw_save, reader, writer, rcu, preempt, bh, irq,
	};

	for (int i = 0; i < ARRAY_SIZE(takers); i++)
		KUNIT_EXPECT_KPANIC(test, takers[i], NULL, KPANIC_EXPLICIT);
	EXPECT_TRAIL(test, "c");
	KUNIT_EXPECT_FALSE(test, mutex_is_locked(&mutex));
	KUNIT_EXPECT_FALSE(test, rwsem_is_locked(&rwsem));
	KUNIT_EXPECT_FALSE(test, spin_is_locked(&spinlock));
	synchronize_srcu(&srcu);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(arguments_are_fixed_at_the_defer),
	KUNIT_CASE(last_in_first_out),
	KUNIT_CASE(only_a_named_result_can_change),
	KUNIT_CASE(arguments_and_results_of_any_type),
	KUNIT_CASE(kcheck_returns_the_errno),
	KUNIT_CASE(failing_step_k_undoes_those_before),
	KUNIT_CASE(on_error_looks_at_the_result_in_its_turn),
	KUNIT_CASE(a_retry_undoes_its_attempt),
	KUNIT_CASE(scoped_calls_end_with_their_block),
	KUNIT_CASE(handles_keep_their_place),
	KUNIT_CASE(nothing_is_deferred_if_an_argument_panics),
	KUNIT_CASE(a_body_may_defer),
	KUNIT_CASE(ready_made_names_release),
	{}
};

KT_SUITE("defer", cases);

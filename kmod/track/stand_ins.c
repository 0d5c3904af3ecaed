// SPDX-License-Identifier: GPL-2.0
/*
 * The stand-ins: what a client calls in place of the kernel functions that are listed in
 * <linux/kdefer/impl/stand_ins.h>.  Many of them write a line in the ledger, the list of what
 * this context has taken and dropped (see verdict/ledger.h), so that a panic knows what its
 * skipped frames hold.  Others restrain a module whose fuse has blown, which is to say that a
 * bug has stopped it.
 *
 * Each row of the table names an effect, which says what the kernel's function does.  The
 * arguments of an effect may use the function's parameters, its "result", and "ip", the address
 * of the call in the client.  @kind is from verdict/kinds.h, and @how is an enum kdefer_how.  A
 * stand-in first tries the usual case of its effect; see "enum way".
 *
 * TAKES(kind, object[, how])		waits for @object, and returns holding it.  @how is
 *					worked out before the call.
 * TRIES(taken, kind, object[, how])	returns holding @object if @taken.
 * GIVES(taken, kind, object[, how])	is TRIES without the tests before the call, for NULL and
 *					for a deadlock.  So @object may depend on "result".
 * DROPS(kind, object[, how])		lets go of @object.
 * ENDS(ended, kind, object)		leaves nothing to undo for @object, if @ended.
 * WAITS(queue, kind, object)		lets other code point to @object, which is noted only
 *					if @object lies on the stack.
 * ARMS(kind, object[, queue])		starts a timer or queues work; see note_arming().
 * PREPARES(object)			sets up a timer or a work item.
 * STARTS(started)			will call the module later, if @started.
 * USES(pointer[, pointer])		only dereferences its arguments; see use().
 * USES_IF_SET(pointer)			is USES for a function that accepts NULL itself.
 * WRITES(writes[, failure])		writes to a disk, if @writes.  Once the fuse has blown,
 *					the stand-in runs @failure instead, and gives -EIO.
 * FREES(pointer)			is skipped after a bug in a NAPI poll; see entry/ring.c.
 *					Otherwise it is USES.
 * FREES_IF_SET(pointer)		is FREES for a function that accepts NULL itself.
 * RECEIVES(pointer)			writes to a packet.  After a bug in a NAPI poll, the
 *					stand-in panics instead.  Otherwise it is USES.
 * BOUNCES(buffer, size, fills)		copies between @buffer and user memory; see bounce().
 *					@fills is true if it writes to @buffer.
 * INSTEAD(condition, value)		is skipped, and gives @value, if the task is on a stack
 *					segment and @condition holds.
 * BEFORE(call), AFTER(call)		fit none of the above.  The stand-in makes @call before
 *					or after it calls the kernel's function.
 */
#include "panic/panic.h"
#include "track/kernel_headers.h"

#define LINE(kind_, object_, how_, ip_) \
	((struct kdefer_line){ .object = (object_), .kind = (kind_), .how = (how_), .ip = (ip_) })

/*
 * If @pointer is near NULL, the kernel's function would fault on it.  That fault could not be
 * survived, as nobody knows what the function holds by then.  So this faults first, in
 * kdefer_arch_touch(), whose fault counts as the client's.  A constant NULL means that the row
 * has no pointer to test.
 */
static __always_inline void use(struct kdefer_context *ctx, const void *pointer)
{
	if (!__builtin_constant_p(pointer == NULL) || pointer)
		if (unlikely(kdefer_is_near_null((unsigned long)pointer)) &&
		    kdefer_unpoisoned(ctx->head))
			kdefer_arch_touch(pointer);
}

/*
 * If a panic is running a deferred call, this asks the verdict whether that call may take or
 * drop the lock in @line.  A refusal is fatal, so this returns false only under the macros of
 * <kunit/kdefer.h>, where a refusal fails the test instead.
 */
static noinline bool ask_for_call(struct kdefer_context *ctx, enum kdefer_step step,
				  struct kdefer_line line)
{
	struct kdefer_unwind *u = kdefer_newest_panic(ctx);

	if (!u || !u->running)
		return true;
	u->facts.refusal.line = line;
	return kdefer_ask(u, step, u->running);
}

static noinline bool may_wait_in_panic(struct kdefer_context *ctx, struct kdefer_line line,
				       const char *function)
{
	return strstr(function, "try") || strstr(function, "timeout") ||
	       ask_for_call(ctx, KDEFER_TO_TAKE, line);
}

/*
 * The fuse of some module has blown, and the task has just got the lock in @line.  If that lock
 * is suspect, because a failed call held it, then what it protects may be half updated.  If
 * kdefer_entry_must_stop() says so, this drops the lock again and panics, so that the task's
 * own call fails at its entry.
 */
static noinline void stop_at_suspect_lock(struct kdefer_context *ctx, struct kdefer_line line,
					  bool waited)
{
	struct kdefer_record *entry = kdefer_find(ctx->head, __KDEFER_ENTRY);
	struct kdefer_search search;

	if (!entry || kdefer_unpoisoned(ctx->panic) ||
	    !kdefer_entry_must_stop(entry, &line, waited))
		return;

	/*
	 * A panic would be fatal if it could not reach a recovery, as in a callback from the
	 * kernel that has no entry of its own.  Such code keeps the lock and goes on.
	 */
	kdefer_search_begin(&search, ctx);
	kdefer_arch_walk_from_caller(&search.reach.walk);
	if (kdefer_search_for(&search, __KDEFER_RECOVERS))
		return;

	kdefer_ledger_forget(ctx, line);
	kdefer_release(&line);
	kdefer_raise_stopped((unsigned long)kdefer_taken_at(&line));
}

/*
 * A fuse has blown while the task was waiting for the lock that the code at @ip takes.  The
 * lock's line need not be the newest, because a client's tracepoint handler or the like may
 * have run during the wait.  So the line is found by @ip.
 */
static noinline void stop_after_waiting(unsigned long ip)
{
	struct kdefer_context *ctx;
	struct kdefer_ledger *ledger = kdefer_current_ledger(&ctx);
	const struct kdefer_line *line;

	kdefer_for_each_line(line, i, ledger, 0) {
		if (!line->dropped && kdefer_taken_at(line) == (void *)ip) {
			stop_at_suspect_lock(ctx, *line, true);
			return;
		}
	}
}

static noinline void take_slowly(struct kdefer_context *ctx, struct kdefer_line line, int fuses)
{
	int fuses_now;

	kdefer_ledger_take(ctx, line);
	fuses_now = atomic_read(&kdefer_blown_fuses);
	if (unlikely(fuses_now) && kdefer_can_release(&line))
		stop_at_suspect_lock(ctx, line, fuses_now != fuses);
}

/* Writes @line for a lock that the task has got.  @fuses is kdefer_blown_fuses before the wait. */
static __always_inline void take(struct kdefer_line line, int fuses)
{
	struct kdefer_context *ctx;
	struct kdefer_ledger *ledger = kdefer_current_ledger(&ctx);

	if (!kdefer_can_peek_at(ctx->head))
		return;
	if ((kdefer_can_release(&line) && unlikely(atomic_read(&kdefer_blown_fuses))) ||
	    !kdefer_ledger_take_quickly(ledger, ctx->head, line.object, line.rest))
		take_slowly(ctx, line, fuses);
}

/*
 * Notes that the lock in @line is being dropped.  If a deferred call is dropping a lock that is
 * gone already, that is fatal, except under the macros of <kunit/kdefer.h>.  There this returns
 * false, and the kernel's function must not be called.
 */
static noinline bool drop(struct kdefer_context *ctx, struct kdefer_line line)
{
	return kdefer_ledger_drop(ctx, line) || ask_for_call(ctx, KDEFER_TO_DROP_AGAIN, line);
}

/* This is how a stand-in goes on once it has tried the usual case of its effect. */
enum way {
	PASS_ON,	/* Nothing is left to do but to jump to the kernel's function. */
	WAIT,		/* The ledger has its line, but a fuse may blow during the wait. */
	IN_FULL,	/* Nothing has been done, and in_full__NAME() must do it all. */
};

static __always_inline bool needs_no_test(const void *pointer)
{
	return (__builtin_constant_p(pointer == NULL) && !pointer) ||
	       likely(kdefer_is_plausible(pointer));
}

/* Without a record there can be no recovery, so most effects have nothing to do. */
static __always_inline enum way way_by_chain(void)
{
	return __kdefer_context()->head ? IN_FULL : PASS_ON;
}

/* A completion matters even while the chain is empty; see verdict/completions.c. */
static __always_inline enum way way_by_kind(enum kdefer_kind kind)
{
	return kind == KDEFER_COMPLETION ? IN_FULL : way_by_chain();
}

/* This is inlined into the stand-in, so _RET_IP_ is in the client. */
static __always_inline enum way way_to_take(enum kdefer_kind kind, const void *object,
					    unsigned int how)
{
	struct kdefer_context *ctx;
	struct kdefer_ledger *ledger = kdefer_current_ledger(&ctx);
	const struct kdefer_record *head = ctx->head;
	bool may_stop = kdefer_is_releasable(kind, how);

	if (!kdefer_can_peek_at(head))
		return PASS_ON;
	if (!needs_no_test(object) || unlikely(ctx->panic) ||
	    (may_stop && unlikely(atomic_read(&kdefer_blown_fuses))) ||
	    !kdefer_ledger_take_quickly(ledger, head, object,
					KDEFER_LINE_BITS(kind, false, how, _RET_IP_)))
		return IN_FULL;
	return may_stop ? WAIT : PASS_ON;
}

/*
 * This needs no test of @object for NULL.  It cancels a line only if the ledger's newest line
 * took the same object, which shows that the pointer is good.
 */
static __always_inline enum way way_to_drop(enum kdefer_kind kind, const void *object,
					    unsigned int how)
{
	struct kdefer_context *ctx;
	struct kdefer_ledger *ledger = kdefer_current_ledger(&ctx);
	const struct kdefer_record *head = ctx->head;
	unsigned long compared =
		KDEFER_LINE_BITS(~0, true, kind == KDEFER_BIT_SPINLOCK ? ~0 : 0, 0);

	if (!kdefer_can_peek_at(head))
		return PASS_ON;
	return kdefer_ledger_drop_quickly(ledger, head, object,
					  KDEFER_LINE_BITS(kind, false, how, 0),
					  compared) ? PASS_ON : IN_FULL;
}

/*
 * Whether @object lies on the stack.  The stacks of interrupts are not aligned to their size,
 * so the top of the stack cannot be found by rounding.  Anything less than THREAD_SIZE above
 * the stack pointer counts instead, even if it lies just past the stack's end.  A task on a
 * segment also has frames on its older stacks.
 */
static bool is_on_stack(const void *object)
{
	struct kdefer_skipped all = {
		current_stack_pointer, (unsigned long)task_stack_page(current) + THREAD_SIZE, true
	};

	return (unsigned long)object - current_stack_pointer < THREAD_SIZE ||
	       (kdefer_has_segment() && in_task() && kdefer_is_skipped(&all, object));
}

static void note_wait(struct kdefer_context *ctx, struct kdefer_line line)
{
	if (line.kind == KDEFER_COMPLETION && in_task() && is_on_stack(line.object))
		kdefer_completion_remember(line);
	if (ctx->head && is_on_stack(line.object))
		kdefer_ledger_take(ctx, line);
}

static void end(struct kdefer_context *ctx, struct kdefer_line line)
{
	if (line.kind == KDEFER_COMPLETION && in_task())
		kdefer_completion_forget(line.object);
	if (ctx->head && (!kdefer_kind_is(line.kind, KDEFER_ON_STACK) || is_on_stack(line.object)))
		kdefer_ledger_forget(ctx, line);
}

static __always_inline void note_on_chain(struct kdefer_context *ctx, enum kdefer_note note)
{
	const struct kdefer_record *head = ctx->head;

	if (kdefer_can_peek_at(head) && (kdefer_peek_inverted_notes(head) & note))
		kdefer_note_on_all(ctx, note);
}

/*
 * The client is starting a timer or queueing work.  If that lies on the stack, it gets a line
 * in the ledger.
 *
 * Otherwise the question is whether the module's teardown would still stop it after a panic.
 * Teardown knows of a timer or work item that was set up before the failing call, but may know
 * nothing of one that this call has set up.  So each record with KDEFER_PREPARED, which says
 * that one was set up after the record was linked, gets KDEFER_STARTED.
 */
static void note_arming(struct kdefer_context *ctx, struct kdefer_line line)
{
	const struct kdefer_site *site;
	struct kdefer_record *rec;

	if (!ctx->head)
		return;
	if (is_on_stack(line.object)) {
		kdefer_ledger_take(ctx, line);
		return;
	}
	kdefer_for_each_record(rec, site, ctx->head) {
		if (kdefer_notes(rec) & KDEFER_STARTED)
			break;
		if (kdefer_notes(rec) & KDEFER_PREPARED)
			kdefer_add_notes(rec, KDEFER_STARTED);
	}
}

/* The rows of the table use the helpers below in the arguments of their effects. */

#define saved(flags)		(arch_irqs_disabled_flags(flags) ? 0 : KDEFER_IRQ_OFF)
#define about_to_save()		saved(arch_local_save_flags())
#define byte_of(nr, word)	((u8 *)(word) + (nr) / BITS_PER_BYTE)
#define bit_of(nr)		(KDEFER_NUMBER + (nr) % BITS_PER_BYTE)
#define numbered(irq)		((void *)(unsigned long)(irq))
#define is_locked(page, flags)	(((flags) & FGP_LOCK) && !IS_ERR_OR_NULL(page))
#define parent_lock(dentry)	(&d_inode((dentry)->d_parent)->i_rwsem)
#define is_stored(file) \
	(S_ISREG(file_inode(file)->i_mode) || S_ISBLK(file_inode(file)->i_mode))

static void downgrade(struct rw_semaphore *sem, enum kdefer_how how, unsigned long ip)
{
	struct kdefer_context *ctx = __kdefer_context();

	drop(ctx, LINE(KDEFER_RWSEM_WRITE, sem, 0, ip));
	kdefer_ledger_take(ctx, LINE(KDEFER_RWSEM_READ, sem, how, ip));
}

/*
 * lock_two_nondirectories() and filemap_invalidate_lock_two() lock an rwsem in each of their
 * parameters, a and b.  This gives the two rwsems, with NULL for an object that is NULL, and
 * for b if it is the same as a.
 */
#define TWO(member) a ? &a->member : NULL, b && b != a ? &b->member : NULL

static void take_two(struct rw_semaphore *a, struct rw_semaphore *b, unsigned long ip)
{
	if (a)
		kdefer_ledger_take(__kdefer_context(), LINE(KDEFER_RWSEM_WRITE, a, 0, ip));
	if (b)
		kdefer_ledger_take(__kdefer_context(), LINE(KDEFER_RWSEM_WRITE, b, 0, ip));
}

static bool drop_two(struct rw_semaphore *a, struct rw_semaphore *b, unsigned long ip)
{
	return (!b || drop(__kdefer_context(), LINE(KDEFER_RWSEM_WRITE, b, 0, ip))) &&
	       (!a || drop(__kdefer_context(), LINE(KDEFER_RWSEM_WRITE, a, 0, ip)));
}

/*
 * When filemap_fault() returns VM_FAULT_RETRY, it has dropped the lock that the page fault was
 * holding.  If the client's handler then failed with another code, the kernel would drop that
 * lock again.  Noting the drop makes kdefer refuse such a recovery.
 */
static void note_retry(const struct vm_fault *vmf, vm_fault_t result, unsigned long ip)
{
	if ((result & VM_FAULT_RETRY) && !(vmf->flags & FAULT_FLAG_RETRY_NOWAIT) && current->mm)
		drop(__kdefer_context(), LINE(KDEFER_RWSEM_READ, &current->mm->mmap_lock, 0, ip));
}

/* Unless the socket was contended, lock_sock_fast() returns holding only its spinlock. */
static __maybe_unused void take_socket_fast(struct sock *sk, bool contended, unsigned long ip)
{
	kdefer_ledger_take(__kdefer_context(),
			   contended ? LINE(KDEFER_SOCKET, sk, 0, ip) :
				       LINE(KDEFER_SPINLOCK, &sk->sk_lock.slock,
					    KDEFER_NEVER_RELEASE, ip));
}

/*
 * The buffer's lock passes to the I/O, whose completion unlocks it, so the client counts as
 * dropping it.  This returns whether the I/O is a write.
 */
static __maybe_unused bool hand_over(struct buffer_head *bh, blk_opf_t op, unsigned long ip)
{
	drop(__kdefer_context(), LINE(KDEFER_BUFFER, bh, 0, ip));
	return op_is_write(op);
}

/*
 * The client is submitting or ending @bio.  Even if @bio is not the one that its entry was
 * given, it may lead to the end of that one, as a clone does.  KDEFER_SENT_BIO keeps the entry
 * from ending its bio a second time after a panic.  This returns whether @bio is a write.
 */
static __always_inline bool send_bio(struct kdefer_context *ctx, struct bio *bio)
{
	use(ctx, bio);
	note_on_chain(ctx, KDEFER_SENT_BIO);
	return op_is_write(bio_op(bio));
}

/* Fails the I/O of a bh_submit().  Its completion, @end_io, takes a bio, so this makes one. */
static __maybe_unused void fail_as_bio(struct buffer_head *bh, blk_opf_t op, bio_end_io_t *end_io)
{
	struct bio *bio = bio_alloc(bh->b_bdev, 0, op, GFP_NOIO);

	bio->bi_private = bh;
	bio->bi_end_io = end_io;
	bio_io_error(bio);
}

/*
 * The module has changed the buffer after its fuse blew, and that change must not reach the
 * disk.  If an earlier change has left the buffer dirty, writeback would write both.  So this
 * discards both changes, and marks an error for the next sync to report.
 */
static __always_inline void lose_buffer(struct buffer_head *bh)
{
	clear_buffer_dirty(bh);
	mark_buffer_write_io_error(bh);
}

/*
 * While the task is on a segment, hardened usercopy refuses a buffer on the task's own stack.
 * This returns a copy of such a buffer on the heap, or an ERR_PTR() if there is no memory.  For
 * any other buffer it returns NULL.
 */
static __maybe_unused void *bounce(const void *buffer, size_t size)
{
	if (!kdefer_is_in_waiting_frames(buffer, size))
		return NULL;
	return kmemdup(buffer, size, GFP_KERNEL) ?: ERR_PTR(-ENOMEM);
}

/*
 * Each effect is three macros.  USUAL_effect tries the usual case, and gives an enum way.  If
 * that is IN_FULL, then BEFORE_effect runs before the kernel's function and AFTER_effect after
 * it.  BEFORE_effect may "goto skip" to return "error" without calling the function.
 */
#define SUBJECT(kind, object, ...) LINE(KDEFER_##kind, object, __kdefer_or(0, __VA_ARGS__), ip)
#define PARTS(kind, object, ...) KDEFER_##kind, object, __kdefer_or(0, __VA_ARGS__)

#define PASS_ON_AFTER(call) ({ unsigned long ip __maybe_unused = _RET_IP_; (void)(call); PASS_ON; })

#define USUAL_TAKES(...)			way_to_take(PARTS(__VA_ARGS__))
#define USUAL_TRIES(...)			IN_FULL
#define USUAL_GIVES(...)			IN_FULL
#define USUAL_DROPS(...)			way_to_drop(PARTS(__VA_ARGS__))
#define USUAL_ENDS(ended, kind, object)		way_by_kind(KDEFER_##kind)
#define USUAL_WAITS(queue, kind, object)	way_by_kind(KDEFER_##kind)
#define USUAL_ARMS(...)				way_by_chain()
#define USUAL_PREPARES(object)			way_by_chain()
#define USUAL_STARTS(started)			way_by_chain()
#define USUAL_USES(pointer, ...)						\
	(needs_no_test(pointer) && needs_no_test(__kdefer_or(NULL, __VA_ARGS__)) ? \
	 PASS_ON : IN_FULL)
#define USUAL_USES_IF_SET			USUAL_USES
#define USUAL_WRITES(writes, ...)						\
	(unlikely(atomic_read(&kdefer_blown_fuses)) ? IN_FULL : PASS_ON_AFTER(writes))
#define USUAL_FREES(pointer)							\
	(unlikely(atomic_read(&kdefer_blown_fuses)) ? IN_FULL : USUAL_USES(pointer))
#define USUAL_FREES_IF_SET			USUAL_FREES
#define USUAL_RECEIVES				USUAL_FREES
#define USUAL_BOUNCES(...)							\
	(unlikely(kdefer_state()->segment) ? IN_FULL : PASS_ON)
#define USUAL_INSTEAD				USUAL_BOUNCES
#define USUAL_BEFORE(call)			PASS_ON_AFTER(call)
#define USUAL_AFTER(call)			IN_FULL

#define BEFORE_TAKES(...)							\
	const struct kdefer_line line = SUBJECT(__VA_ARGS__);			\
	BEFORE_TRIES(true, __VA_ARGS__)
#define BEFORE_TRIES(taken, kind, object, ...)					\
	int fuses = atomic_read(&kdefer_blown_fuses);				\
	use(ctx, object);							\
	if (unlikely(ctx->panic) && !may_wait_in_panic(ctx, SUBJECT(kind, object), __func__)) \
		goto skip
#define BEFORE_GIVES(...)			int fuses = atomic_read(&kdefer_blown_fuses)
#define BEFORE_DROPS(kind, object, ...)						\
	if (!kdefer_kind_is(KDEFER_##kind, KDEFER_ONE_WAY) && KDEFER_##kind != KDEFER_IRQ) \
		use(ctx, object);						\
	if (!drop(ctx, SUBJECT(kind, object, __VA_ARGS__)))			\
		goto skip
#define BEFORE_ENDS(ended, kind, object)					\
	if (KDEFER_##kind != KDEFER_IRQ)					\
		use(ctx, object)
#define BEFORE_WAITS(queue, ...)		use(ctx, queue)
#define BEFORE_ARMS(kind, object, ...)						\
	BEFORE_USES(object, ##__VA_ARGS__);					\
	note_arming(ctx, SUBJECT(kind, object))
#define BEFORE_PREPARES(object)							\
	use(ctx, object);							\
	if (!is_on_stack(object))						\
		note_on_chain(ctx, KDEFER_PREPARED)
#define BEFORE_STARTS(started)
#define BEFORE_USES(pointer, ...)						\
	use(ctx, pointer);							\
	use(ctx, __kdefer_or(NULL, __VA_ARGS__))
#define BEFORE_USES_IF_SET(pointer)		if (pointer) use(ctx, pointer)
#define BEFORE_WRITES(writes, ...)						\
	if ((writes) && kdefer_is_stopped(ip)) {				\
		__VA_ARGS__;							\
		error = -EIO;							\
		goto skip;							\
	}
#define BEFORE_FREES(pointer)							\
	if (kdefer_must_leak(ip))						\
		goto skip;							\
	use(ctx, pointer)
#define BEFORE_FREES_IF_SET(pointer)						\
	if (kdefer_must_leak(ip))						\
		goto skip;							\
	BEFORE_USES_IF_SET(pointer)
#define BEFORE_RECEIVES(pointer)						\
	if (kdefer_must_leak(ip))						\
		kdefer_raise_stopped(ip);					\
	use(ctx, pointer)
#define BEFORE_BOUNCES(buffer, size, fills)					\
	void *own = (void *)buffer, *copy = bounce(own, size);			\
	error = PTR_ERR_OR_ZERO(copy);						\
	if (error)								\
		goto skip;							\
	buffer = copy ?: own
#define BEFORE_INSTEAD(condition, value)					\
	error = value;								\
	if (condition)								\
		goto skip
#define BEFORE_BEFORE(call)			(void)(call)
#define BEFORE_AFTER(call)

#define AFTER_TAKES(...)			take(line, fuses)
#define AFTER_TRIES(taken, ...)			if (taken) take(SUBJECT(__VA_ARGS__), fuses)
#define AFTER_GIVES				AFTER_TRIES
#define AFTER_DROPS(...)
#define AFTER_ENDS(ended, ...)			if (ended) end(ctx, SUBJECT(__VA_ARGS__))
#define AFTER_WAITS(queue, ...)			note_wait(ctx, SUBJECT(__VA_ARGS__))
#define AFTER_ARMS(...)
#define AFTER_PREPARES(object)
#define AFTER_STARTS(started)			if (started) note_on_chain(ctx, KDEFER_STARTED)
#define AFTER_USES(...)
#define AFTER_USES_IF_SET(pointer)
#define AFTER_WRITES(...)
#define AFTER_FREES(pointer)
#define AFTER_FREES_IF_SET(pointer)
#define AFTER_RECEIVES(pointer)
#define AFTER_BOUNCES(buffer, size, fills)					\
	if (copy && (fills))							\
		memcpy(own, copy, size);					\
	kfree(copy)
#define AFTER_INSTEAD(...)
#define AFTER_BEFORE(call)
#define AFTER_AFTER(call)			call

/*
 * sparse would report each stand-in for returning with a lock taken or dropped.  So it is shown
 * only the type of the call, and checks the balance of locks in the client.
 */
#ifdef __CHECKER__
#define RESULT_OF(call) ((typeof(__kdefer_or_zero(call)))0)
#else
#define RESULT_OF(call) __kdefer_or_zero(call)
#endif

#define AS(type, value) __builtin_choose_expr(__same_type(type, void), (void)(value), value)

#define DECLARE_AND_COMMA(type, name) typeof(type) name,
#define NAME_AND_COMMA(type, name) name,
#define CALL(fn, ...) RESULT_OF(kdefer_call_with_names(fn, __VA_ARGS__))

/*
 * Defines the stand-in __kdefer_track__NAME(), and in_full__NAME() for all but the usual case.
 * That is a separate function so that the usual case need save no registers.
 */
#define STAND_IN(type, fn, usual, before, after, ...)				\
	static noinline type							\
	in_full__##fn(__kdefer_each(DECLARE_AND_COMMA, __VA_ARGS__) unsigned long ip)	\
	{									\
		struct kdefer_context *ctx __maybe_unused = __kdefer_context();	\
		typeof(CALL(fn, __VA_ARGS__)) result;				\
		long error = 0;							\
										\
		{								\
			before;							\
			result = CALL(fn, __VA_ARGS__);				\
			after;							\
		}								\
		return AS(type, result);					\
skip: __maybe_unused;								\
		return AS(type, (__force typeof(result))error);			\
	}									\
										\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)); \
	static_assert(__same_type(fn, __kdefer_track__##fn));			\
	EXPORT_SYMBOL_GPL(__kdefer_track__##fn);				\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)) \
	{									\
		struct kdefer_context *ctx __maybe_unused = __kdefer_context();	\
		typeof(CALL(fn, __VA_ARGS__)) result;				\
		enum way way = usual;						\
										\
		if (way == IN_FULL)						\
			return in_full__##fn(__kdefer_each(NAME_AND_COMMA, __VA_ARGS__) _RET_IP_); \
		if (way == PASS_ON)						\
			return AS(type, CALL(fn, __VA_ARGS__));			\
		result = CALL(fn, __VA_ARGS__);					\
		if (unlikely(atomic_read(&kdefer_blown_fuses)))			\
			stop_after_waiting(_RET_IP_);				\
		return AS(type, result);					\
	}

#define KERNEL_FUNCTION(type, fn, effect, ...) \
	STAND_IN(type, fn, USUAL_##effect, BEFORE_##effect, AFTER_##effect, __VA_ARGS__)
#define KERNEL_INLINE KERNEL_FUNCTION
#define KERNEL_VARIANT(type, fn, ...) kdefer_if_exported(fn, KERNEL_FUNCTION(type, fn, __VA_ARGS__))

/* The format and its arguments are passed on as one "%pV". */
#define KERNEL_FORMAT(type, fn, effect, ...)					\
	extern typeof(fn) __kdefer_track__##fn;					\
	EXPORT_SYMBOL_GPL(__kdefer_track__##fn);				\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__), \
				  const char *format, ...)			\
	{									\
		struct kdefer_context *ctx = __kdefer_context();		\
		va_list args;							\
		struct va_format rest = { format, &args };			\
		typeof(RESULT_OF(fn(__kdefer_list(__kdefer_name, , __VA_ARGS__), "%pV", \
				    &rest))) result; \
										\
		BEFORE_##effect;						\
		va_start(args, format);						\
		result = RESULT_OF(fn(__kdefer_list(__kdefer_name, , __VA_ARGS__), "%pV", &rest)); \
		va_end(args);							\
		AFTER_##effect;							\
		return AS(type, result);					\
	}

#include <linux/kdefer/impl/stand_ins.h>

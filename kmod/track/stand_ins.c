// SPDX-License-Identifier: GPL-2.0
/*
 * The stand-ins: what a client calls in place of the functions that are listed in
 * <linux/kdefer/impl/stand_ins.h>.  Each calls the kernel's function, with its row's effect
 * before and after that.  An effect may use the parameters, "result" and the client's "ip".
 *
 * TAKES(kind, object[, how])		waits for @object, and returns holding it.
 * TRIES(taken, kind, object[, how])	returns holding it if @taken.
 * GIVES(taken, kind, object[, how])	does too, but only the call makes @object known.
 * DROPS(kind, object[, how])		lets go of it.
 * ENDS(ended, kind, object)		means that it needs no undoing any more, if @ended.
 * WAITS(queue, kind, object)		makes it known to others, which matters on a stack.
 * ARMS(kind, object[, queue])		does too, and will call the module later.
 * PREPARES(object)			sets up a timer or a work item.
 * STARTS(started)			will call the module later, if @started.
 * USES(pointer[, pointer])		only follows its arguments, which may be NULL by mistake.
 * USES_IF_SET(pointer)			does too, but has a meaning for NULL itself.
 * WRITES(writes[, failure])		fails with -EIO after the fuse has blown, if @writes.
 * BOUNCES(buffer, size, fills)		copies between @buffer and user memory.
 * INSTEAD(condition, value)		is not called at all if @condition holds.
 * BEFORE(call), AFTER(call)		are for a function that is a case of its own.
 */
#include "panic/panic.h"
#include "track/kernel_headers.h"

#define LINE(kind_, object_, how_, ip_) \
	((struct kdefer_line){ .object = (object_), .kind = (kind_), .how = (how_), .ip = (ip_) })

/*
 * The kernel's function would fault on such a pointer, and nobody knows what that function
 * holds by then.  So we fault first, at the one instruction that counts as the client's.
 */
static __always_inline void use(struct kdefer_context *ctx, const void *pointer)
{
	if (!__builtin_constant_p(pointer == NULL) || pointer)
		if (unlikely(kdefer_is_near_null((unsigned long)pointer)) &&
		    kdefer_unpoisoned(ctx->head))
			kdefer_arch_touch(pointer);
}

/* A deferred call is about to take or drop @line.  This returns false only under a test. */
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
 * Some fuse has blown, and the task has just got a lock.  If a failed call has left what that
 * protects half updated, this lets go of it again and fails the task's own call.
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
	 * A callback that has no entry of its own cannot fail, any more than
	 * other code without one.
	 */
	kdefer_search_begin(&search, ctx);
	kdefer_arch_walk_from_caller(&search.reach.walk);
	if (kdefer_search_for(&search, __KDEFER_RECOVERS))
		return;

	kdefer_ledger_forget(ctx, line);
	kdefer_release(&line);
	kdefer_raise_stopped(line.ip);
}

/* @fuses is how many had blown before the task began to wait. */
static __always_inline void take(struct kdefer_context *ctx, struct kdefer_line line, int fuses)
{
	int fuses_now;

	if (!ctx->head)
		return;
	if (!kdefer_kind_is(line.kind, KDEFER_COMMON) ||
	    unlikely(!kdefer_ledger_take_quickly(ctx, line)))
		kdefer_ledger_take(ctx, line);

	fuses_now = atomic_read(&__kdefer_blown_fuses);
	if (unlikely(fuses_now) && kdefer_can_release(&line))
		stop_at_suspect_lock(ctx, line, fuses_now != fuses);
}

/* This returns false, under a test, if the kernel's function must not be called. */
static __always_inline bool drop(struct kdefer_context *ctx, struct kdefer_line line)
{
	return !ctx->head ||
	       (kdefer_kind_is(line.kind, KDEFER_COMMON) &&
		likely(kdefer_ledger_drop_quickly(ctx, line))) ||
	       kdefer_ledger_drop(ctx, line) || ask_for_call(ctx, KDEFER_TO_DROP_AGAIN, line);
}

/* The stacks of interrupts are not aligned to their size, so this may take a neighbour for one. */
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
	if (ctx->head && is_on_stack(line.object))
		kdefer_ledger_take(ctx, line);
}

static void end(struct kdefer_context *ctx, struct kdefer_line line)
{
	if (ctx->head && (!kdefer_kind_is(line.kind, KDEFER_ON_STACK) || is_on_stack(line.object)))
		kdefer_ledger_forget(ctx, line);
}

static void note_on_chain(struct kdefer_context *ctx, enum kdefer_note note)
{
	if (ctx->head)
		kdefer_note_on_all(ctx, note);
}

/*
 * Teardown knows of a timer or a work item that was there before this call.  It may know
 * nothing of one that this call has set up, so arming any after that counts as a start.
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

/* The helpers that the rows name follow. */

#define saved(flags)		(arch_irqs_disabled_flags(flags) ? 0 : KDEFER_IRQ_OFF)
#define byte_of(nr, word)	((u8 *)(word) + (nr) / BITS_PER_BYTE)
#define bit_of(nr)		(KDEFER_NUMBER + (nr) % BITS_PER_BYTE)
#define numbered(irq)		((void *)(unsigned long)(irq))
#define is_locked(page, flags)	(((flags) & FGP_LOCK) && !IS_ERR_OR_NULL(page))
#define is_stored(file) \
	(S_ISREG(file_inode(file)->i_mode) || S_ISBLK(file_inode(file)->i_mode))

static void downgrade(struct rw_semaphore *sem, enum kdefer_how how, unsigned long ip)
{
	struct kdefer_context *ctx = __kdefer_context();

	drop(ctx, LINE(KDEFER_RWSEM_WRITE, sem, 0, ip));
	kdefer_ledger_take(ctx, LINE(KDEFER_RWSEM_READ, sem, how, ip));
}

/* Two functions lock the rwsem @member of two objects.  Either may be NULL, or both may be one. */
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

/* To ask for a retry, filemap_fault() drops its caller's lock, which a failure would drop again. */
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

/* The end of the I/O unlocks the buffer.  This returns whether the I/O is a write. */
static __maybe_unused bool hand_over(struct buffer_head *bh, blk_opf_t op, unsigned long ip)
{
	drop(__kdefer_context(), LINE(KDEFER_BUFFER, bh, 0, ip));
	return op_is_write(op);
}

/* This may end the bio that the entry was given, even if it is another.  It is true for a write. */
static __maybe_unused bool send_bio(struct kdefer_context *ctx, struct bio *bio)
{
	use(ctx, bio);
	note_on_chain(ctx, KDEFER_SENT_BIO);
	return op_is_write(bio_op(bio));
}

/* Newer kernels end a buffer's I/O through its bio, so failing that I/O takes one. */
static __maybe_unused void fail_as_bio(struct buffer_head *bh, blk_opf_t op, bio_end_io_t *end_io)
{
	struct bio *bio = bio_alloc(bh->b_bdev, 0, op, GFP_NOIO);

	bio->bi_private = bh;
	bio->bi_end_io = end_io;
	bio_io_error(bio);
}

/*
 * The module has changed the buffer after its fuse blew.  If an earlier change has left it
 * dirty, the kernel would write both, so both are lost, and the next sync says so.
 */
static __always_inline void lose_buffer(struct buffer_head *bh)
{
	clear_buffer_dirty(bh);
	mark_buffer_write_io_error(bh);
}

/*
 * Returns a copy of a buffer that hardened usercopy would refuse, NULL for
 * any other, or an ERR_PTR().
 */
static __maybe_unused void *bounce(const void *buffer, size_t size)
{
	if (!kdefer_is_in_waiting_frames(buffer, size))
		return NULL;
	return kmemdup(buffer, size, GFP_KERNEL) ?: ERR_PTR(-ENOMEM);
}

/* An effect has a part before the kernel's function, which may skip that, and a part after it. */
#define SUBJECT(kind, object, ...) LINE(KDEFER_##kind, object, __kdefer_or(0, __VA_ARGS__), ip)

#define BEFORE_TAKES(kind, object, ...)						\
	int fuses = atomic_read(&__kdefer_blown_fuses);				\
	use(ctx, object);							\
	if (unlikely(ctx->panic) && !may_wait_in_panic(ctx, SUBJECT(kind, object), __func__)) \
		goto skip
#define BEFORE_TRIES(taken, ...)		BEFORE_TAKES(__VA_ARGS__)
#define BEFORE_GIVES(...)			int fuses = atomic_read(&__kdefer_blown_fuses)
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

#define AFTER_TAKES(...)			take(ctx, SUBJECT(__VA_ARGS__), fuses)
#define AFTER_TRIES(taken, ...)			if (taken) AFTER_TAKES(__VA_ARGS__)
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
#define AFTER_BOUNCES(buffer, size, fills)					\
	if (copy && (fills))							\
		memcpy(own, copy, size);					\
	kfree(copy)
#define AFTER_INSTEAD(...)
#define AFTER_BEFORE(call)
#define AFTER_AFTER(call)			call

/* sparse checks the types, but it is the client whose locks it should hold to account. */
#ifdef __CHECKER__
#define RESULT_OF(call) ((typeof(__kdefer_or_zero(call)))0)
#else
#define RESULT_OF(call) __kdefer_or_zero(call)
#endif

#define AS(type, value) __builtin_choose_expr(__same_type(type, void), (void)0, value)

#define STAND_IN(type, fn, before, after, ...)					\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)); \
	static_assert(__same_type(fn, __kdefer_track__##fn));			\
	EXPORT_SYMBOL_GPL(__kdefer_track__##fn);				\
	type __kdefer_track__##fn(__kdefer_list(__kdefer_declared, void, __VA_ARGS__)) \
	{									\
		struct kdefer_context *ctx __maybe_unused = __kdefer_context();	\
		unsigned long ip __maybe_unused = _RET_IP_;			\
		typeof(RESULT_OF(kdefer_call_with_names(fn, __VA_ARGS__))) result; \
		long error = 0;							\
										\
		{								\
			before;							\
			result = RESULT_OF(kdefer_call_with_names(fn, __VA_ARGS__)); \
			after;							\
		}								\
		return AS(type, result);					\
skip: __maybe_unused;								\
		return AS(type, (__force typeof(result))error);			\
	}

#define KERNEL_FUNCTION(type, fn, effect, ...) \
	STAND_IN(type, fn, BEFORE_##effect, AFTER_##effect, __VA_ARGS__)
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

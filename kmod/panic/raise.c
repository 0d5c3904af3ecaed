// SPDX-License-Identifier: GPL-2.0
/* The ways to raise a panic.  Each fills in a struct kdefer_unwind on its own stack. */
#include <linux/export.h>
#include <linux/kthread.h>

#include "panic/panic.h"

static __always_inline struct kpanic *
prepare_errno(struct kdefer_unwind *u, const char *file, int line, unsigned long ip,
	      enum kpanic_kind kind, long err)
{
	bool valid = IS_ERR_VALUE(err);

	return kdefer_prepare(u, file, line, ip, valid ? kind : KPANIC_BAD_ERRNO,
			      valid ? err : -EINVAL);
}

void __kpanic_format(const char *file, int line, long err, const char *type, const void *value,
		     const char *fmt, ...)
{
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = prepare_errno(&u, file, line, _RET_IP_, KPANIC_EXPLICIT, err);
	va_list args;
	int length;

	panic->type = type;
	panic->value = (void *)value;
	va_start(args, fmt);
	length = vscnprintf(panic->msg, sizeof(panic->msg), fmt, args);
	va_end(args);
	panic->msg[__kpanic_kept_length(panic->msg, length)] = '\0';
	kdefer_unwind(&u);
}
EXPORT_SYMBOL_GPL(__kpanic_format);

/* @length comes from __kpanic_kept_length(). */
static __always_inline void raise_sized(const char *file, int line, enum kpanic_kind kind, long err,
					const char *text, size_t length, unsigned long ip)
{
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = prepare_errno(&u, file, line, ip, kind, err);

	memcpy(panic->msg, text, length % KPANIC_MSG_SIZE);
	kdefer_unwind(&u);
}

void __kpanic_sized(const char *file, int line, enum kpanic_kind kind, long err,
		    const char *text, size_t length)
{
	raise_sized(file, line, kind, err, text, length, _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpanic_sized);

noinline void kdefer_raise_text(const char *file, int line, enum kpanic_kind kind, long err,
				const char *text, unsigned long ip)
{
	raise_sized(file, line, kind, err, text, __kpanic_kept_length(text, strlen(text)), ip);
}

noinline void kdefer_raise_stopped(unsigned long ip)
{
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = kdefer_prepare(&u, NULL, 0, ip, KPANIC_EXPLICIT, -EIO);

	strscpy(panic->msg, KDEFER_BLOWN_TEXT, sizeof(panic->msg));
	u.facts.is_bug = true;
	u.facts.is_bystander = true;
	kdefer_unwind(&u);
}

/*
 * There is no memory for the record of the kdefer() at @site, so this raises KPANIC_NOMEM.
 * If that panic could reach no recovery, and the function's result can hold an errno, this
 * returns instead, and the function returns -ENOMEM.
 */
void __kpanic_no_record(const struct kdefer_site *site)
{
	struct kdefer_search search;

	kdefer_search_begin(&search, __kdefer_context());
	kdefer_arch_walk_from_caller(&search.reach.walk);
	if (__kdefer_holds_errno(site->result_kind) &&
	    kdefer_search_for(&search, __KDEFER_RECOVERS))
		return;

	kdefer_raise_text(site->file, site->line, KPANIC_NOMEM, -ENOMEM,
			  "no memory for a deferred call", _RET_IP_);
}
EXPORT_SYMBOL_GPL(__kpanic_no_record);

/* The address stays out of the message, where kptr_restrict could not hide it. */
static void raise_access(const char *file, int line, unsigned long ip, unsigned long addr,
			 bool write)
{
	static const char texts[2][2][32] = {
		{ "read from a bad address", "read from a NULL pointer" },
		{ "write to a bad address", "write to a NULL pointer" },
	};
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = kdefer_prepare(&u, file, line, ip, kdefer_address_kind(addr),
					      -EFAULT);

	panic->addr = addr;
	memcpy(panic->msg, texts[write][panic->kind == KPANIC_NULL_DEREF], sizeof(**texts));
	kdefer_unwind(&u);
}

void __kpanic_address(const char *file, int line, unsigned long addr, bool write)
{
	raise_access(file, line, _RET_IP_, addr, write);
}
EXPORT_SYMBOL_GPL(__kpanic_address);

void __kpanic_bounds(const char *file, int line, u64 index, bool index_signed,
		     u64 length, bool length_signed)
{
	bool index_negative = index_signed && (s64)index < 0;
	bool length_negative = length_signed && (s64)length < 0;
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = kdefer_prepare(&u, file, line, _RET_IP_, KPANIC_BOUNDS, -ERANGE);

	snprintf(panic->msg, sizeof(panic->msg), "index %s%llu is out of range for length %s%llu",
		 index_negative ? "-" : "", index_negative ? -index : index,
		 length_negative ? "-" : "", length_negative ? -length : length);
	kdefer_unwind(&u);
}
EXPORT_SYMBOL_GPL(__kpanic_bounds);

void __kpanic_stack(const char *file, int line, size_t need)
{
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = kdefer_prepare(&u, file, line, _RET_IP_, KPANIC_STACK, -EOVERFLOW);

	snprintf(panic->msg, sizeof(panic->msg), "out of stack: %zu bytes are needed", need);
	kdefer_unwind(&u);
}
EXPORT_SYMBOL_GPL(__kpanic_stack);

void __kpanic_throw(const char *file, int line, const char *type, const void *value)
{
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = kdefer_prepare(&u, file, line, _RET_IP_, KPANIC_THROW, -ECANCELED);

	if (unlikely(!value)) {
		kdefer_raise_text(file, line, KPANIC_BAD_ERRNO, -EINVAL, "kthrow() of NULL",
				  _RET_IP_);
		return;
	}
	panic->type = type;
	panic->value = (void *)value;
	kdefer_unwind(&u);
}
EXPORT_SYMBOL_GPL(__kpanic_throw);

static noinline void raise_copy(const struct kpanic *original)
{
	KDEFER_DECLARE_UNWIND(u);
	struct kpanic *panic = kdefer_prepare(&u, NULL, 0, 0, KPANIC_NONE, 0);

	*panic = *original;
	panic->msg[sizeof(panic->msg) - 1] = '\0';
	u.repanicked = true;
	/*
	 * A fault in plain C has no file name, and a copy of it is as much a bug as the fault
	 * was.  Running out of stack or memory may have no file name either, but is no bug.
	 */
	u.facts.is_accident = original->kind == KPANIC_STACK || original->kind == KPANIC_NOMEM;
	u.facts.is_bug = original->kind == KPANIC_TRAP || (!original->file && !u.facts.is_accident);
	u.facts.culprit = original->ip;
	kdefer_unwind(&u);
}

void __kpanic_again(const char *file, int line, const struct kpanic *panic)
{
	struct kdefer_context *ctx = __kdefer_context();
	struct kdefer_unwind *u = kdefer_newest_panic(ctx);

	if (!panic || panic->kind == KPANIC_NONE || !IS_ERR_VALUE((long)panic->err)) {
		kdefer_raise_text(file, line, KPANIC_BAD_ERRNO, -EINVAL, "krepanic() of no panic",
				  _RET_IP_);
	} else if (u && panic == &u->event.panic && ctx->head == u->running) {
		u->repanicked |= u->recovered;
		u->recovered = false;
		u->event.state = KDEFER_UNWINDING;
		kdefer_unwind_again(u);
	} else {
		raise_copy(panic);
	}
}
EXPORT_SYMBOL_GPL(__kpanic_again);

/* A thread that runs work for others, such as a kworker, must not end. */
static bool may_exit(void)
{
	return in_task() && (current->flags & PF_KTHREAD) &&
	       kdefer_running_client(kthread_func(current));
}

void __kpanic_exit(const char *file, int line, long code)
{
	KDEFER_DECLARE_UNWIND(u);

	if (!may_exit()) {
		kdefer_raise_text(file, line, KPANIC_EXPLICIT, -EPERM,
				  "kdefer_kthread_exit() outside a client's own kernel thread",
				  _RET_IP_);
	} else if (kdefer_find(__kdefer_context()->head, __KDEFER_BARRIER)) {
		kdefer_raise_text(file, line, KPANIC_EXPLICIT, -EPERM,
				  "kdefer_kthread_exit() behind kpanic_barrier()", _RET_IP_);
	} else {
		kdefer_prepare(&u, file, line, _RET_IP_, KPANIC_NONE, 0);
		u.exit = &u;
		u.exit_code = code;
		kdefer_unwind(&u);
	}
}
EXPORT_SYMBOL_GPL(__kpanic_exit);

void __kpanic_memcpy(const char *file, int line, void *dst, const void *src, size_t n)
{
	size_t done = kdefer_copy_until_fault(dst, src, n);
	bool write;
	u8 byte;

	if (likely(done == n))
		return;
	/* If the source's byte can be read, then it was the destination that failed. */
	write = kdefer_copy(&byte, src + done, 1);
	raise_access(file, line, _RET_IP_, (unsigned long)(write ? dst : src) + done, write);
}
EXPORT_SYMBOL_GPL(__kpanic_memcpy);

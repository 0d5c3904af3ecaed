// SPDX-License-Identifier: GPL-2.0
/*
 * Printing a fatal panic, and turning it into an oops.  There may be little stack
 * here, so each large buffer has a frame to itself.
 */
#include <linux/debug_locks.h>

#include "kernel/client_data.h"
#include "kernel/frames.h"
#include "panic/balance.h"
#include "panic/fatal.h"
#include "report/text.h"
#include "report/trace.h"

#define BACKTRACE_FRAMES 24

static noinline void print_message(const struct kdefer_unwind *u)
{
	const struct kpanic *p = &u->event.panic;
	char text[KDEFER_ESCAPED(KPANIC_MSG_SIZE)];
	const char *note = u->repanicked ? " [recovered, repanicked]" : "";

	if (kdefer_is_exit(u)) {
		pr_emerg("kdefer_kthread_exit(%ld)\n", u->exit_code);
	} else if (p->kind == KPANIC_THROW) {
		kdefer_client_text(text, p->type, sizeof(text));
		pr_emerg("panic: kthrow(%s)%s\n", text, u->recovered ? " [recovered]" : note);
	} else {
		pr_emerg("panic: %s%s\n", kdefer_escape(text, p->msg, sizeof(p->msg)),
			 u->recovered ? " [recovered]" : note);
	}
}

static noinline void print_origin(const struct kpanic *p)
{
	char origin[KDEFER_ORIGIN_SIZE];

	pr_emerg("  kind=%s err=%d origin=%s\n", kdefer_kind_name(p->kind), p->err,
		 kdefer_origin(origin, p));
}

/* The list leads from the newest panic to the oldest, but the log reads the other way. */
static void print_panics(struct kdefer_unwind *newest)
{
	const struct kdefer_unwind *printed = NULL, *u;

	newest->running = NULL;
	newest->event.state = KDEFER_FATAL;
	while (printed != newest) {
		for (u = newest; u->parent != printed; u = u->parent)
			;
		print_message(u);
		print_origin(&u->event.panic);
		printed = u;
	}
}

static noinline void print_leaks(unsigned long leaks)
{
	char text[KDEFER_LEAKS_TEXT_SIZE];

	pr_emerg("fatal: the recovery is refused: no deferred call undid %s\n",
		 kdefer_balance_describe(text, leaks));
}

static void print_tracked_locks(const struct kdefer_balance *then)
{
	const struct kdefer_ledger_line *line = NULL;

	while ((line = kdefer_ledger_next_held(then, line)))
		pr_emerg("  still held: %s, taken by %pB\n", kdefer_lock_kind_name(line->kind),
			 (void *)(long)line->ip);
	if (kdefer_ledger_holds_unlisted(then))
		pr_emerg("  still held: some lock beyond the first %d\n", KDEFER_LEDGER_LINES);
}

/* The oops will have no backtrace, because the kernel's unwinder does not know segments. */
static noinline void print_backtrace(void)
{
	enum kdefer_code code = KDEFER_CODE_OWN;
	struct kdefer_walk walk;
	int frames = 0;

	kdefer_arch_walk_from_caller(&walk);
	pr_emerg("call trace, from a stack segment:\n");
	while (frames < BACKTRACE_FRAMES && kdefer_frame_next(&walk, code, true)) {
		code = kdefer_frame_code(&walk);
		if (code == KDEFER_CODE_OWN)
			continue;
		pr_emerg("  %pB\n", (void *)walk.ip);
		frames++;
	}
}

/* The oops shows the stack, which still has the panic's origin on it. */
static __always_inline void oops(const struct kdefer_unwind *u)
{
	bool fatal = true;

	if (kdefer_stack_used())
		print_backtrace();
	if (tracepoint_enabled(kdefer_fatal))
		kdefer_trace(&u->event);
	OPTIMIZER_HIDE_VAR(fatal); /* objtool must find a way out of the callers. */
	BUG_ON(fatal);
}

void __kdefer_die_of(struct kdefer_unwind *u, const char *why, ...)
{
	va_list args;
	struct va_format cause = { .fmt = why, .va = &args };

	print_panics(u);
	va_start(args, why);
	pr_emerg("fatal: %pV\n", &cause);
	va_end(args);
	oops(u);
}

void __kdefer_die_of_leaks(struct kdefer_unwind *u, unsigned long leaks,
			   const struct kdefer_balance *then)
{
	print_panics(u);
	print_leaks(leaks);
	if (leaks & BIT(KDEFER_LEAK_LOCKS)) {
		if (u->event.level == __KDEFER_TASK)
			print_tracked_locks(then);
		debug_show_held_locks(current);
	}
	oops(u);
}

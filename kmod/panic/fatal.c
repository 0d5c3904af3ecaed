// SPDX-License-Identifier: GPL-2.0
/* There may be little stack here, so each large buffer has a frame to itself. */
#include <linux/debug_locks.h>

#include "panic/balance.h"
#include "kernel/clients.h"
#include "panic/fatal.h"
#include "stack/room.h"

#define CREATE_TRACE_POINTS
#include <trace/events/kdefer.h>

#define BACKTRACE_FRAMES 24

static noinline void trace_from(const struct kdefer_event *event, const char *origin)
{
	const struct kpanic *p = &event->panic;
	const char *kind = kdefer_kind_name(p->kind);
	char msg[KDEFER_ESCAPED(KPANIC_MSG_SIZE)];

	kdefer_escape(msg, p->msg, sizeof(p->msg));
	if (event->state == KDEFER_UNWINDING)
		trace_kdefer_panic(event->id, event->parent, kind, p->err, origin, msg);
	else if (event->state == KDEFER_RECOVERED)
		trace_kdefer_recover(event->id, event->parent, kind, p->err, origin, msg);
	else
		trace_kdefer_fatal(event->id, event->parent, kind, p->err, origin, msg);
}

noinline void kdefer_trace(const struct kdefer_event *event)
{
	char origin[KDEFER_ORIGIN_SIZE];

	trace_from(event, kdefer_origin(origin, &event->panic));
}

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

static noinline void print_cause(const char *why, unsigned long leaks)
{
	char text[KDEFER_LEAKS_TEXT_SIZE];

	pr_emerg("fatal: %s%s\n", why, kdefer_balance_describe(text, leaks));
	if (leaks & BIT(KDEFER_LEAK_LOCKS))
		debug_show_held_locks(current);
}

/* The oops will have none: the kernel's unwinder does not know segments. */
static noinline void print_backtrace(void)
{
	struct kdefer_regs regs;
	struct kdefer_walk walk;
	int frames = 0;

	kdefer_arch_save(&regs);
	kdefer_arch_walk_from(&walk, &regs);
	pr_emerg("call trace, from a stack segment:\n");
	while (frames++ < BACKTRACE_FRAMES && kdefer_arch_walk_next(&walk))
		if (!within_module(walk.ip, THIS_MODULE))
			pr_emerg("  %pB\n", (void *)walk.ip);
}

void kdefer_report_fatal(const struct kdefer_unwind *newest, const char *why, unsigned long leaks)
{
	const struct kdefer_unwind *printed = NULL, *u;

	while (printed != newest) {
		for (u = newest; u->parent != printed; u = u->parent)
			;
		print_message(u);
		print_origin(&u->event.panic);
		printed = u;
	}
	print_cause(why, leaks);
	if (kdefer_stack_used())
		print_backtrace();
	if (trace_kdefer_fatal_enabled())
		kdefer_trace(&newest->event);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Counting the bugs that a module survives, and logging the first at each place in full.
 * There may be little stack here, so each large buffer has a frame to itself.
 */
#include <linux/ratelimit.h>

#include "panic/panic.h"

#define BACKTRACE_FRAMES	24
#define SURVIVED		"a bug was survived: "

noinline void kdefer_print_segment_trace(const char *level)
{
	enum kdefer_code code = KDEFER_CODE_OWN;
	struct kdefer_walk walk;
	int frames = 0;

	kdefer_arch_walk_from_caller(&walk);
	printk("%s" pr_fmt("call trace, from a stack segment:\n"), level);
	while (frames < BACKTRACE_FRAMES && kdefer_frame_next(&walk, code, true)) {
		code = kdefer_frame_code(&walk);
		if (code == KDEFER_CODE_OWN)
			continue;
		printk("%s  %pB\n", level, (void *)walk.ip);
		frames++;
	}
}

void kdefer_print_released(const struct kdefer_facts *facts, const char *level)
{
	for (int i = 0; i < min_t(int, facts->released, KDEFER_RELEASES_NAMED); i++)
		printk("%s" pr_fmt("  released: %s, taken by %pB\n"), level,
		       kdefer_kind_words(facts->first_released[i].kind),
		       kdefer_taken_at(&facts->first_released[i]));
	if (facts->released > KDEFER_RELEASES_NAMED)
		printk("%s" pr_fmt("  released: %d more\n"), level,
		       facts->released - KDEFER_RELEASES_NAMED);
}

/*
 * This runs inside the exception that a WARN() raises, where the preempt count may show
 * another context than the one that warned.  So it looks in all contexts, innermost first.
 */
const struct kdefer_caught_fault *kdefer_fault_to_show(unsigned long ip)
{
	for (int level = __KDEFER_LEVELS - 1; kdefer_is_own_code(ip) && level >= 0; level--) {
		const struct kdefer_unwind *u = __kdefer_task(current)->context[level].panic;

		if (kdefer_is_sealed_memory(&u->seal, KDEFER_SEALED_PANIC) && u->shown)
			return u->shown;
	}
	return NULL;
}

/*
 * A fault outside kdefer_catch_faults() must taint the kernel, and obey panic_on_warn.  Only
 * a WARN() does both.  While @newest->shown is set, the probe on __warn() in fault/ has the
 * kernel print the fault's registers in place of this function's.
 */
static noinline void warn_of_fault(struct kdefer_unwind *newest, const struct kdefer_unwind *bug)
{
	const struct kdefer_caught_fault *fault = bug->fault;
	char caller[KDEFER_ORIGIN_SIZE] = "";

	if (fault->client_ip != fault->ip)
		snprintf(caller, sizeof(caller), ", called by %pB", (void *)fault->client_ip);
	WRITE_ONCE(newest->shown, fault);
	WARN(true, pr_fmt(SURVIVED "%s at %pS%s\n"), bug->event.panic.msg, (void *)fault->ip,
	     caller);
	WRITE_ONCE(newest->shown, NULL);
	kdefer_arch_print_code(&fault->exception);
}

static noinline void print_title(const struct kpanic *panic)
{
	char message[KDEFER_ESCAPED(KPANIC_MSG_SIZE)], origin[KDEFER_ORIGIN_SIZE];

	pr_warn("a bug was contained: %s at %s\n",
		kdefer_escape(message, panic->msg, sizeof(panic->msg)),
		kdefer_origin(origin, panic));
}

static noinline void print_operation(const struct kdefer_bug *place)
{
	char function[KDEFER_FUNCTION_SIZE], name[KDEFER_ESCAPED(sizeof(place->object.name))];

	kdefer_function_text(function, place->recovery);
	if (!(place->recovery->flags & __KDEFER_ENTRY))
		pr_warn("  recovered in: %s()\n", function);
	else if (place->object.sort)
		pr_warn("  failed: %s(), for the %s \"%s\"\n", function, place->object.sort,
			kdefer_escape(name, place->object.name, sizeof(place->object.name)));
	else
		pr_warn("  failed: %s()\n", function);
}

static noinline void print_leaks(const struct kdefer_unwind *u, const struct kdefer_client *client)
{
	char variable[KDEFER_CALL_SIZE];

	if (u->event.skipped_free)
		pr_warn("  leaked: %s; use kdefer_free() there\n",
			kdefer_call_text(variable, u->event.skipped_free));
	pr_warn("  leaked: any memory or reference that the call held without a deferred call%s\n",
		atomic_read(&client->pinned) ? ", and what has pinned the module" : "");
	if (READ_ONCE(client->leaks))
		pr_warn("  leaked: the memory that the module frees from now on, such as its rings\n");
}

static void print_outlook(const struct kdefer_client *client)
{
	const char *name = module_name(client->mod);

	if (!kdefer_is_blown(client))
		pr_warn("  next: %s goes on, and further bugs at this place are only counted\n",
			name);
	else if (atomic_read(&client->pinned))
		pr_warn("  next: %s is stopped and pinned, so only a reboot brings it back\n",
			name);
	else
		pr_warn("  next: %s is stopped, until \"kdefer-restart %s\" reloads it\n",
			name, name);
}

/*
 * Returns the item of @client->places that has @key, and claims a free one if there is none.
 * Returns NULL if all are taken.  This needs no lock.
 */
static struct kdefer_bug *find_place(struct kdefer_client *client, unsigned long key, bool *is_new)
{
	for (int i = 0; i < KDEFER_BUG_PLACES; i++) {
		struct kdefer_bug *place = &client->places[i];
		unsigned long old = READ_ONCE(place->key) ?: cmpxchg(&place->key, 0, key);

		*is_new = !old;
		if (!old || old == key)
			return place;
	}
	return NULL;
}

static void describe(struct kdefer_bug *place, const struct kdefer_unwind *bug,
		     struct kdefer_record *recovery)
{
	place->kind = bug->event.panic.kind;
	place->file = bug->event.panic.file;
	place->line = bug->event.panic.line;
	place->ip = bug->facts.culprit;
	place->recovery = kdefer_untag(recovery->site);
	if (kdefer_is_entry(recovery))
		kdefer_name_object(&place->object, recovery);
	smp_store_release(&place->written, true); /* This pairs with kdefer_bug_at(). */
}

/* @bug is @newest, or a fault whose panic @newest has aborted. */
static noinline void report(struct kdefer_unwind *newest, const struct kdefer_unwind *bug,
			    struct kdefer_record *recovery, struct kdefer_client *client)
{
	static DEFINE_RATELIMIT_STATE(beyond_places, DEFAULT_RATELIMIT_INTERVAL, 3);
	bool warns = bug->fault && bug->fault->warns;
	/*
	 * The key has the line, because the compiler may merge the panics of two source lines
	 * into one call.  It has @warns, so that a fault under kdefer_catch_faults() does not
	 * hide the WARN() for a later one at the same place.
	 */
	unsigned long key = bug->facts.culprit ^ (2UL * bug->event.panic.line + warns) << 32;
	struct kdefer_bug unlisted = {}, *place;
	bool is_new;

	atomic_long_inc(&client->bugs);
	place = find_place(client, key, &is_new) ?: &unlisted;
	atomic_long_inc(&place->count);
	WRITE_ONCE(client->latest_place,
		   place == &unlisted ? KDEFER_BUG_PLACES : place - client->places);
	if (!is_new && (place != &unlisted || !__ratelimit(&beyond_places)))
		return;
	describe(place, bug, recovery);

	if (warns) {
		warn_of_fault(newest, bug);
	} else {
		print_title(&bug->event.panic);
		dump_stack_lvl(KERN_WARNING);
	}
	if (kdefer_stack_used())
		kdefer_print_segment_trace(KERN_WARNING);
	print_operation(place);
	kdefer_print_released(&newest->facts, KERN_WARNING);
	print_leaks(newest, client);
	print_outlook(client);
	kdefer_announce();
}

/*
 * Every bug that reaches an entry is reported, except a panic from kdefer_raise_stopped(),
 * which only follows from an earlier bug.  At any other recovery, only a fault outside
 * kdefer_catch_faults() is reported.
 */
void kdefer_bug_survived(struct kdefer_unwind *u, struct kdefer_record *recovery)
{
	struct kdefer_client *entered = NULL;
	bool has_fault = false;

	if (kdefer_is_entry(recovery))
		entered = kdefer_running_client(kdefer_untag(recovery->site));
	for (const struct kdefer_unwind *each = u; each != u->outer; each = each->parent) {
		if (each->fault && (entered || each->fault->warns))
			report(u, each, recovery, entered ?: each->fault->owner);
		has_fault = has_fault || each->fault;
	}
	if (entered && !has_fault && !u->facts.is_bystander)
		report(u, u, recovery, entered);
}

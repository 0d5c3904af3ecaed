// SPDX-License-Identifier: GPL-2.0
/* The words for a panic that the log, the trace and debugfs share. */
#include <linux/ctype.h>
#include <linux/string_helpers.h>

#include "kernel/clients.h"
#include "report/report.h"

#define NAME_OF(names, index) ((index) < ARRAY_SIZE(names) ? (names)[index] : "?")

const char *kdefer_kind_name(enum kpanic_kind kind)
{
	static const char *const names[] = {
		[KPANIC_NONE]	     = "none",
		[KPANIC_EXPLICIT]    = "explicit",
		[KPANIC_BAD_ERRNO]   = "bad_errno",
		[KPANIC_NULL_DEREF]  = "null_deref",
		[KPANIC_BAD_ADDRESS] = "bad_address",
		[KPANIC_DIVIDE]	     = "divide",
		[KPANIC_BOUNDS]	     = "bounds",
		[KPANIC_TRAP]	     = "trap",
		[KPANIC_STACK]	     = "stack",
		[KPANIC_NOMEM]	     = "nomem",
		[KPANIC_THROW]	     = "throw",
	};

	return NAME_OF(names, kind);
}

const char *kdefer_level_name(unsigned int level)
{
	static const char *const names[] = { "task", "softirq", "hardirq", "nmi" };

	return NAME_OF(names, level);
}

const char *kdefer_state_name(unsigned int state)
{
	static const char *const names[] = { "unwinding", "recovered", "aborted", "fatal" };

	return NAME_OF(names, state);
}

/* The result is printable ASCII with no bare quote.  @to has KDEFER_ESCAPED(@text_size) bytes. */
const char *kdefer_escape(char *to, const char *text, size_t text_size)
{
	unsigned int flags = ESCAPE_SPACE | ESCAPE_SPECIAL | ESCAPE_HEX | ESCAPE_NAP |
			     ESCAPE_APPEND;

	to[string_escape_mem(text, strnlen(text, text_size - 1), to, KDEFER_ESCAPED(text_size),
			     flags, "\"\\")] = '\0';
	return to;
}

/*
 * Replaces spaces, quotes and unprintable bytes with '_', so that a name from a client, such
 * as that of its source file, stays one word in a line that scripts parse.
 */
static const char *one_word(char *text)
{
	for (char *c = text; *c; c++)
		if (!isascii(*c) || !isgraph(*c) || *c == '"')
			*c = '_';
	return text;
}

const char *kdefer_place(char to[KDEFER_ORIGIN_SIZE], const char *file, int line)
{
	char path[KDEFER_ORIGIN_SIZE - sizeof(":-2147483648")];

	kdefer_client_text(path, file, sizeof(path));
	snprintf(to, KDEFER_ORIGIN_SIZE, "%s:%d", kbasename(path), line);
	return one_word(to);
}

const char *kdefer_origin(char to[KDEFER_ORIGIN_SIZE], const struct kpanic *panic)
{
	char *space;

	if (panic->file)
		return kdefer_place(to, panic->file, panic->line);

	snprintf(to, KDEFER_ORIGIN_SIZE, "%pS", (void *)panic->ip);
	if (str_has_prefix(to, "0x")) /* Never show a raw kernel address. */
		strscpy(to, "?", KDEFER_ORIGIN_SIZE);
	space = strchr(to, ' '); /* %pS puts a space before "[module]". */
	if (space)
		memmove(space, space + 1, strlen(space));
	return one_word(to);
}

/* A site whose module has gone reads as all zeroes. */
static struct kdefer_site copy_of_site(const struct kdefer_site *from)
{
	struct kdefer_site site = {};

	if (!kdefer_client_read(&site, from, sizeof(site)) || site.magic != __KDEFER_SITE_MAGIC)
		memset(&site, 0, sizeof(site));
	return site;
}

/* The text has the form "name from func() at file:line". */
const char *kdefer_call_text(char to[KDEFER_CALL_SIZE], const struct kdefer_site *from)
{
	char name[48], func[48], place[KDEFER_ORIGIN_SIZE];
	struct kdefer_site site = copy_of_site(from);

	kdefer_client_text(name, site.name, sizeof(name));
	kdefer_client_text(func, site.func, sizeof(func));
	/*
	 * kdefer's own deferred calls are named for their macro, as __kdefer_recover_errno is,
	 * so the underscores are dropped.  The name in the site of a __free() is shown whole.
	 */
	scnprintf(to, KDEFER_CALL_SIZE, "%s from %s() at %s",
		  one_word(site.flags & __KDEFER_FREE ? name : name + str_has_prefix(name, "__")),
		  one_word(func), kdefer_place(place, site.file, site.line));
	return to;
}

const char *kdefer_function_text(char to[KDEFER_FUNCTION_SIZE], const struct kdefer_site *from)
{
	struct kdefer_site site = copy_of_site(from);

	kdefer_client_text(to, site.flags & __KDEFER_ENTRY ? site.name : site.func,
			   KDEFER_FUNCTION_SIZE);
	return one_word(to);
}

void kdefer_resolve(struct kdefer_resolved *resolved)
{
	const struct kdefer_event *event = &resolved->event;

	kdefer_origin(resolved->origin, &event->panic);
	resolved->call[0] = '\0';
	resolved->skipped_free[0] = '\0';
	if (event->site)
		kdefer_call_text(resolved->call, event->site);
	if (event->skipped_free)
		kdefer_call_text(resolved->skipped_free, event->skipped_free);
}

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What kdefer knows of each client, which is a module that links against kdefer, and how it
 * tells whose code is at an address.
 */
#ifndef _KDEFER_CLIENTS_H
#define _KDEFER_CLIENTS_H

#include <linux/kdefer/policy.h>
#include <linux/module.h>
#include <linux/types.h>

#include "arch/arch.h"
#include "kernel/compat.h"

#define KDEFER_SUSPECT_LOCKS	16
#define KDEFER_BUG_PLACES	128

/*
 * This names the device or the mount that a failed call was working on.  @sort is NULL if none
 * is known.
 */
struct kdefer_object {
	const char *sort;	/* "interface", "disk", "mount", ... */
	char name[32];		/* It may be any text, so it is escaped wherever it is shown. */
};

/* This counts the bugs at one place in a client's code, and describes the first of them. */
struct kdefer_bug {
	unsigned long key;	/* This identifies the place.  It is written once; 0 is unused. */
	atomic_long_t count;
	bool written;		/* Once this is set, the fields below are valid and constant. */
	u8 kind;		/* an enum kpanic_kind */
	int line;
	const char *file;
	unsigned long ip;
	const struct kdefer_site *recovery;
	struct kdefer_object object;
};

struct kdefer_client {
	/* These are set as the module loads, before its init function runs. */
	struct list_head node;
	struct module *mod;
	struct kobject *folder;		/* in sysfs */
	char arguments[SZ_1K];		/* the module's parameters, as given to insmod */
	bool has_arguments;		/* false if they were too long, or were not seen */
	char unseen_free[64];		/* from kdefer_find_unseen_free() */

	/* Root may change this through sysfs, so each field is read with READ_ONCE(). */
	struct kdefer_policy policy;

	atomic_long_t faults;		/* the faults in plain C that it has survived */
	atomic_long_t entry_panics;	/* the panics that reached one of its entries */
	atomic_long_t bugs;		/* the bugs that it has survived, at an entry or not */
	atomic_long_t locks_released;	/* the locks that its entries have released */

	/* The code in entry/ writes these, in any context and without a lock. */
	atomic_t fuse_changes;		/* This is odd while the fuse is blown. */
	bool stopped_by_root;
	bool leaks;			/* Its NAPI poll has had a bug; see entry/ring.c. */
	atomic_t pinned;
	atomic_long_t towards_fuse;	/* the panics since the fuse was last whole */
	atomic_t suspect_count;		/* If @suspect_locks overflows, all locks are suspect. */
	const void *suspect_locks[KDEFER_SUSPECT_LOCKS]; /* the locks that failed calls held */

	/* These say how much inspect/events.c has told user space. */
	bool shown_as_pinned;
	unsigned int told_changes, told_places;

	unsigned int latest_place;	/* the index in @places of its latest bug */
	struct kdefer_bug places[KDEFER_BUG_PLACES];	/* in the order of their first bugs */
};

static inline bool kdefer_is_blown(const struct kdefer_client *client)
{
	return atomic_read(&client->fuse_changes) & 1;
}

/* Returns the place with the number @i, or NULL if the client has not had that many yet. */
static inline const struct kdefer_bug *kdefer_bug_at(const struct kdefer_client *client,
						     unsigned int i)
{
	/* This pairs with the release in panic/bugs.c. */
	if (i < KDEFER_BUG_PLACES && smp_load_acquire(&client->places[i].written))
		return &client->places[i];
	return NULL;
}

/*
 * These two work only while @mod is in MODULE_STATE_COMING.  kdefer_imports() says whether
 * @mod imports the symbol at @address.
 *
 * kdefer_find_unseen_free() looks for an import through which the module might free a packet
 * without kdefer's knowledge, because that function has no stand-in.  It copies the import's
 * name to @name, or else leaves @name empty.  entry/ring.c explains why that matters.
 */
bool kdefer_imports(const struct module *mod, const void *address);
void kdefer_find_unseen_free(const struct module *mod, char *name, size_t size);

/*
 * Both sleep.  kdefer_client_add() returns the new client, NULL if @mod is no client, or an
 * ERR_PTR().
 */
struct kdefer_client *kdefer_client_add(struct module *mod);
void kdefer_client_remove(struct kdefer_client *client);

/*
 * Returns the client that @addr belongs to, or NULL.  The caller holds
 * rcu_read_lock_sched(), which also keeps the module's memory from being freed.
 */
struct kdefer_client *kdefer_client_at(unsigned long addr);

/*
 * This is kdefer_client_at() for a caller that does not hold the lock.  Dereference the result
 * only if that module cannot be unloaded meanwhile, as when its code is on the current call
 * chain.
 */
struct kdefer_client *kdefer_running_client(const void *addr);

/* Calls @fn for each client, newest first.  This sleeps. */
void kdefer_visit_clients(void (*fn)(void *arg, struct kdefer_client *client), void *arg);

/* A span is one part of a module's memory, such as its code or its constants. */
struct kdefer_span {
	unsigned long start, size;
};

bool __kdefer_find_span(unsigned long addr, struct kdefer_span *span);

/*
 * Sets @code to the span that contains @ip, and @constants to the read-only data of the same
 * client.  Both are empty if @ip is in no client.
 */
void kdefer_find_spans(unsigned long ip, struct kdefer_span *code, struct kdefer_span *constants);

/*
 * Whether @addr is in a client.  @recent caches the span that was found last, so a loop should
 * pass the same one each time.
 */
static __always_inline bool kdefer_is_in_client(unsigned long addr, struct kdefer_span *recent)
{
	return addr - recent->start < recent->size || __kdefer_find_span(addr, recent);
}

/*
 * Copies from the memory of kdefer or of a client.  Returns false if @from is in neither, as
 * when its module has been unloaded.
 */
bool kdefer_client_read(void *to, const void *from, size_t size);

/* Copies a string likewise.  One that is too long keeps its end, and a failure gives "?". */
void kdefer_client_text(char *to, const char *from, size_t size);

/* All that follows works in any context. */
enum kdefer_code {
	KDEFER_CODE_CLIENT,
	KDEFER_CODE_OWN,	/* kdefer.ko */
	KDEFER_CODE_ROUTINE,	/* memcpy() and its kin, which hold nothing */
	KDEFER_CODE_FOREIGN,	/* anything else with a symbol */
	KDEFER_CODE_NONE,	/* no symbol covers the address */
};

static inline bool kdefer_is_own_code(unsigned long ip)
{
	return ip - kdefer_module_text(THIS_MODULE) < kdefer_module_text_size(THIS_MODULE);
}

/*
 * Both classify the code at @ip.  kdefer_module_code_at() is quicker, as it looks up no
 * symbol: it gives KDEFER_CODE_FOREIGN for all that is neither a client nor kdefer.
 */
enum kdefer_code kdefer_module_code_at(unsigned long ip);
enum kdefer_code kdefer_code_at(unsigned long ip);

/* Whether a panic may skip a frame of such code. */
static inline bool kdefer_may_skip(enum kdefer_code code)
{
	return code <= KDEFER_CODE_ROUTINE;
}

/* Whether the instruction at @ip is listed in its module's exception table, or in its bug table. */
bool kdefer_client_has_fixup(unsigned long ip);
bool kdefer_client_has_bug(unsigned long ip);
bool kdefer_module_has_bug(const struct module *mod, unsigned long ip);

bool kdefer_is_fortify_trap(unsigned long ip);

enum kdefer_code kdefer_foreign_frame_code(struct kdefer_walk *walk);

/* Classifies the frame that @walk is at.  If a tracer has replaced its ip, this puts it back. */
static inline enum kdefer_code kdefer_frame_code(struct kdefer_walk *walk)
{
	enum kdefer_code code = kdefer_module_code_at(walk->ip);

	return likely(code != KDEFER_CODE_FOREIGN) ? code : kdefer_foreign_frame_code(walk);
}

/* Moves on from a frame of @code to its caller.  Clients have frame pointers. */
static inline bool kdefer_frame_next(struct kdefer_walk *walk, enum kdefer_code code,
				     bool task_level)
{
	return kdefer_arch_walk_next(walk, code == KDEFER_CODE_CLIENT, task_level);
}

#endif /* _KDEFER_CLIENTS_H */

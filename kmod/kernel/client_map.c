// SPDX-License-Identifier: GPL-2.0
/* A sorted array of the memory of all clients, which is replaced whenever one is added. */
#include <linux/sort.h>

#include "kernel/client_map.h"
#include "kernel/compat.h"

#define RECENT_SPANS 64

struct span {
	unsigned long start, size;
	struct kdefer_client *client;	/* This becomes NULL as the client is removed. */
	bool init;			/* The module may since have freed it. */
};

struct map {
	struct rcu_head rcu;
	/* For each hash of a page, the span that was last found there.  This is only a guess. */
	const struct span *recent[RECENT_SPANS];
	unsigned int count;
	struct span spans[];
};

static struct map __rcu *client_map;

static bool covers(const struct span *span, unsigned long addr)
{
	return addr - span->start < span->size;
}

/* Returns the last span that does not start above @addr.  bsearch() makes a call for each step. */
static const struct span *search(const struct map *map, unsigned long addr)
{
	const struct span *span = map->spans;

	for (unsigned int count = map->count; count > 1; count -= count / 2)
		if (span[count / 2].start <= addr)
			span += count / 2;
	return span;
}

struct kdefer_client *kdefer_client_at(unsigned long addr)
{
	struct map *map = rcu_dereference_sched(client_map);
	unsigned int hash = addr / PAGE_SIZE % RECENT_SPANS;
	struct kdefer_client *client;
	const struct span *span;

	if (unlikely(!map))
		return NULL;

	span = READ_ONCE(map->recent[hash]);
	if (unlikely(!covers(span, addr))) {
		span = search(map, addr);
		if (!covers(span, addr))
			return NULL;
		WRITE_ONCE(map->recent[hash], span);
	}

	client = READ_ONCE(span->client);
	return unlikely(span->init) && client && !within_module_init(addr, client->mod) ? NULL : client;
}

static int compare_starts(const void *a, const void *b)
{
	return ((const struct span *)a)->start < ((const struct span *)b)->start ? -1 : 1;
}

static void add_spans(struct map *map, struct kdefer_client *client)
{
	for (int part = 0; part < KDEFER_MODULE_PARTS; part++) {
		struct span span = {
			.start = (unsigned long)READ_ONCE(kdefer_module_part(client->mod, part)->base),
			.size = READ_ONCE(kdefer_module_part(client->mod, part)->size),
			.client = client, .init = kdefer_module_part_is_init(part),
		};

		if (span.start && span.size)
			map->spans[map->count++] = span;
	}
}

static void publish(struct map *map)
{
	struct map *old = rcu_replace_pointer(client_map, map, true);

	if (old)
		kvfree_rcu(old, rcu);
}

int kdefer_client_map_rebuild(const struct list_head *clients)
{
	struct kdefer_client *client;
	size_t parts = 0;
	struct map *map;

	list_for_each_entry(client, clients, node)
		parts += KDEFER_MODULE_PARTS;
	map = kvzalloc(struct_size(map, spans, parts), GFP_KERNEL);
	if (!map)
		return -ENOMEM;

	list_for_each_entry(client, clients, node)
		add_spans(map, client);
	sort(map->spans, map->count, sizeof(*map->spans), compare_starts, NULL);
	memset_p((void **)map->recent, map->spans, RECENT_SPANS);
	publish(map);
	return 0;
}

/* Removing must not fail, so this allocates nothing. */
void kdefer_client_map_remove(const struct kdefer_client *client)
{
	struct map *map = rcu_dereference_protected(client_map, true);
	bool any_left = false;

	for (struct span *span = map->spans; span < map->spans + map->count; span++) {
		if (span->client == client)
			WRITE_ONCE(span->client, NULL);
		any_left = any_left || span->client;
	}
	if (!any_left)
		publish(NULL);
	synchronize_rcu();
}

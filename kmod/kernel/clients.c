// SPDX-License-Identifier: GPL-2.0
/*
 * Recognising clients as they load, and finding the client that an address belongs to.  A
 * client is a module that imports __KDEFER_ABI, as every module built with kdefer.mk does.
 * The memory of all clients is kept in a sorted array, which is replaced whenever a client is
 * added.
 */
#include <linux/elf.h>
#include <linux/limits.h>
#include <linux/sort.h>

#include "kernel/clients.h"
#include "kernel/nofault.h"

#define RECENT_SPANS 64

struct span {
	unsigned long start, size;
	struct kdefer_client *client;	/* This becomes NULL as the client is removed. */
	bool init;			/* This is init memory, which may be freed already. */
};

struct map {
	struct rcu_head rcu;
	/* This caches the latest span found, by a hash of the page.  span_at() checks each hit. */
	const struct span *recent[RECENT_SPANS];
	unsigned int count;
	struct span spans[];
};

static struct map __rcu *client_map;

static bool covers(const struct span *span, unsigned long addr)
{
	return addr - span->start < span->size;
}

/*
 * Returns the last span that does not start above @addr.  bsearch() is not used, because it
 * calls a function for each comparison.
 */
static const struct span *search(const struct map *map, unsigned long addr)
{
	const struct span *span = map->spans;

	for (unsigned int count = map->count; count > 1; count -= count / 2)
		if (span[count / 2].start <= addr)
			span += count / 2;
	return span;
}

static __always_inline const struct span *span_at(unsigned long addr)
{
	struct map *map = rcu_dereference_sched(client_map);
	unsigned int hash = addr / PAGE_SIZE % RECENT_SPANS;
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
	return span;
}

static __always_inline struct kdefer_client *client_of(const struct span *span, unsigned long addr)
{
	struct kdefer_client *client = span ? READ_ONCE(span->client) : NULL;

	if (client && unlikely(span->init) && !within_module_init(addr, client->mod))
		return NULL;
	return client;
}

struct kdefer_client *kdefer_client_at(unsigned long addr)
{
	return client_of(span_at(addr), addr);
}

bool __kdefer_find_span(unsigned long addr, struct kdefer_span *found)
{
	const struct span *span;
	bool in_client;

	rcu_read_lock_sched();
	span = span_at(addr);
	in_client = client_of(span, addr);
	if (in_client)
		*found = (struct kdefer_span){ span->start, span->size };
	rcu_read_unlock_sched();
	return in_client;
}

void kdefer_find_spans(unsigned long ip, struct kdefer_span *code, struct kdefer_span *constants)
{
	const struct kdefer_client *client;
	const struct span *span;

	rcu_read_lock_sched();
	span = span_at(ip);
	client = client_of(span, ip);
	if (likely(client)) {
		const __auto_type part = kdefer_module_part(client->mod, KDEFER_MODULE_CONSTANTS);

		*code = (struct kdefer_span){ span->start, span->size };
		*constants = (struct kdefer_span){ (unsigned long)part->base, part->size };
	} else {
		*code = (struct kdefer_span){};
		*constants = (struct kdefer_span){};
	}
	rcu_read_unlock_sched();
}

static int compare_starts(const void *a, const void *b)
{
	return ((const struct span *)a)->start < ((const struct span *)b)->start ? -1 : 1;
}

static void add_spans(struct map *map, struct kdefer_client *client)
{
	for (int part = 0; part < KDEFER_MODULE_PARTS; part++) {
		void *base = READ_ONCE(kdefer_module_part(client->mod, part)->base);
		struct span span = {
			.start = (unsigned long)base,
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

static int rebuild_map(const struct list_head *clients)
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

/* Removing must not fail, so this allocates nothing.  When it returns, no reader has @client. */
static void remove_from_map(const struct kdefer_client *client)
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

const char __KDEFER_ABI;
#define EXPORT_EXPANDED(name) EXPORT_SYMBOL_GPL(name)
EXPORT_EXPANDED(__KDEFER_ABI);

/* The lock protects the list, and the writing of the map. */
static LIST_HEAD(clients);
static DEFINE_MUTEX(clients_lock);

static struct kdefer_policy policy_of(const struct module *mod)
{
	const struct mod_kallsyms *table = rcu_dereference_protected(mod->kallsyms, true);
	struct kdefer_policy policy = {};

	for (unsigned int i = 0; i < table->num_symtab; i++)
		if (!strcmp(table->strtab + table->symtab[i].st_name, __stringify(__kdefer_policy)))
			policy = *(const struct kdefer_policy *)table->symtab[i].st_value;
	policy.faults = policy.faults ?: KDEFER_SURVIVE_DEFAULT;
	return policy;
}

struct kdefer_client *kdefer_client_add(struct module *mod)
{
	struct kdefer_client *client;
	int err;

	if (!kdefer_imports(mod, &__KDEFER_ABI))
		return NULL;
	client = kvzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return ERR_PTR(-ENOMEM);
	client->mod = mod;
	client->policy = policy_of(mod);
	kdefer_find_unseen_free(mod, client->unseen_free, sizeof(client->unseen_free));

	mutex_lock(&clients_lock);
	list_add(&client->node, &clients);
	err = rebuild_map(&clients);
	if (err) {
		list_del(&client->node);
		kvfree(client);
	}
	mutex_unlock(&clients_lock);
	return err ? ERR_PTR(err) : client;
}

/* The caller frees @client. */
void kdefer_client_remove(struct kdefer_client *client)
{
	mutex_lock(&clients_lock);
	list_del(&client->node);
	remove_from_map(client);
	mutex_unlock(&clients_lock);
}

struct kdefer_client *kdefer_running_client(const void *addr)
{
	struct kdefer_client *client;

	rcu_read_lock_sched();
	client = kdefer_client_at((unsigned long)addr);
	rcu_read_unlock_sched();
	return client;
}

void kdefer_visit_clients(void (*fn)(void *arg, struct kdefer_client *client), void *arg)
{
	struct kdefer_client *client;

	mutex_lock(&clients_lock);
	list_for_each_entry(client, &clients, node)
		fn(arg, client);
	mutex_unlock(&clients_lock);
}

bool kdefer_client_read(void *to, const void *from, size_t size)
{
	unsigned long addr = (unsigned long)from;
	bool read;

	rcu_read_lock_sched();
	read = (within_module(addr, THIS_MODULE) || kdefer_client_at(addr)) &&
	       kdefer_copy(to, from, size);
	rcu_read_unlock_sched();
	return read;
}

void kdefer_client_text(char *to, const char *from, size_t size)
{
	size_t length = 0;
	char c;

	while (length < PATH_MAX && kdefer_client_read(&c, from + length, 1) && c)
		length++;
	if (length >= size) {
		from += length - (size - 1);
		length = size - 1;
	}
	if (length && kdefer_client_read(to, from, length))
		to[length] = '\0';
	else
		strscpy(to, "?", size);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Checks that CBOR (RFC 8949) is well formed, by recursive descent.
 *
 * No function here returns an error or looks for one.  Nesting is limited only
 * by kdefer's max_stack, past which the input is refused with EOVERFLOW.
 */
#include <linux/kdefer.h>
#include <linux/moduleparam.h>

#include "parser.h"

enum major { UNSIGNED, NEGATIVE, BYTES, TEXT, ARRAY, MAP, TAG, SIMPLE };

#define INFO_ONE_BYTE	24
#define INFO_RESERVED	28
#define INFO_INDEFINITE	31
#define BREAK		0xff

struct head {
	u64 value;
	u8 major;
	u8 info;
};

static bool plant_bug;
module_param(plant_bug, bool, 0644);
MODULE_PARM_DESC(plant_bug, "Dereference NULL on meeting tag 0xdead");

static const u8 *take(struct cbor_parser *p, u64 count)
{
	if (count > p->size - p->at)
		kpanic(-ENODATA, "the input ends inside an item, at byte %zu", p->size);
	p->at += count;
	return p->data + p->at - count;
}

static bool take_break(struct cbor_parser *p)
{
	if (*take(p, 1) == BREAK)
		return true;
	p->at--;
	return false;
}

static struct head take_head(struct cbor_parser *p)
{
	u8 first = *take(p, 1);
	struct head head = { .major = first >> 5, .info = first & 31 };

	if (head.info < INFO_ONE_BYTE) {
		head.value = head.info;
	} else if (head.info < INFO_RESERVED) {
		for (int n = 1 << (head.info - INFO_ONE_BYTE); n; n--)
			head.value = head.value << 8 | *take(p, 1);
	} else if (head.info != INFO_INDEFINITE || head.major < BYTES || head.major > MAP) {
		kpanic(-EBADMSG, "no item starts with %#x, at byte %zu", first, p->at - 1);
	}
	return head;
}

static void take_chunks(struct cbor_parser *p, enum major major)
{
	while (!take_break(p)) {
		struct head chunk = take_head(p);

		if (chunk.major != major || chunk.info == INFO_INDEFINITE)
			kpanic(-EBADMSG,
			       "a chunk does not suit its string, before byte %zu", p->at);
		take(p, chunk.value);
	}
}

static noinline __no_sanitize_address void planted_bug(struct cbor_parser *p)
{
	const struct cbor_parser *forgotten = NULL;

	OPTIMIZER_HIDE_VAR(forgotten);
	p->at = forgotten->at;
}

DEFINE_KDEFER_STACK_FN(void, take_item, 1024, struct cbor_parser *, p)
{
	struct head head = take_head(p);
	bool indefinite = head.info == INFO_INDEFINITE;

	kpanic_inject_point();
	switch (head.major) {
	case BYTES:
	case TEXT:
		if (indefinite)
			take_chunks(p, head.major);
		else
			take(p, head.value);
		break;
	case ARRAY:
	case MAP:
		while (indefinite ? !take_break(p) : head.value--) {
			take_item(p);
			if (head.major == MAP)
				take_item(p);
		}
		break;
	case TAG:
		if (plant_bug && head.value == 0xdead)
			planted_bug(p);
		take_item(p);
		break;
	case SIMPLE:
		if (head.info == INFO_ONE_BYTE && head.value < 32)
			kpanic(-EBADMSG, "simple value %llu is in its long form", head.value);
		break;
	}
}

void cbor_parse(struct cbor_parser *p)
{
	take_item(p);
	if (p->at < p->size)
		kpanic(-EBADMSG, "more follows the item, at byte %zu", p->at);
}

// SPDX-License-Identifier: GPL-2.0
/* Checking whose frames lie between a panic and a record, and what is linked to them. */
#include <linux/kasan.h>

#include "verdict/frames.h"

/*
 * Whether the frame of @walk is newer than @position.  On one stack, newer frames have lower
 * addresses.  A task may also be on stack segments, and a walk comes to the newer ones first,
 * so a frame on any other stack than that of @position is newer too.
 */
static bool is_newer_than(const struct kdefer_walk *walk, unsigned long position, bool task_level)
{
	unsigned long at = kdefer_arch_walk_position(walk);

	return at < position ||
	       (task_level && kdefer_stack_base(at) != kdefer_stack_base(position));
}

static enum kdefer_obstacle walk_towards(struct kdefer_reach *reach, unsigned long position,
					 int level, unsigned int frames)
{
	struct kdefer_walk *walk = &reach->walk;
	bool task_level = level == __KDEFER_TASK;

	for (; frames && is_newer_than(walk, position, task_level); frames--) {
		enum kdefer_code code = kdefer_is_in_client(walk->ip, &reach->code) ?
					KDEFER_CODE_CLIENT : kdefer_frame_code(walk);

		if (!kdefer_may_skip(code))
			return KDEFER_AT_FOREIGN_FRAME;
		/*
		 * With CONFIG_UNWINDER_GUESS only a client's frames can be walked.  The walk
		 * then ends without an obstacle, or else every panic that passes a frame of
		 * kdefer's own would be refused.
		 */
		if (!kdefer_frame_next(walk, code, task_level))
			return KDEFER_ARCH_WALKS_ANY_FRAME ? KDEFER_AT_UNKNOWN_CALLER :
							     KDEFER_NO_OBSTACLE;
	}
	return frames ? KDEFER_NO_OBSTACLE : KDEFER_OUT_OF_FRAMES;
}

enum kdefer_obstacle kdefer_reach_towards(struct kdefer_reach *reach, unsigned long position,
					  int level, unsigned int frames)
{
	enum kdefer_obstacle obstacle = walk_towards(reach, position, level, frames);

	kdefer_reach_settle(reach);
	return obstacle;
}

/* Damaged frames can form a circle, so the walk gives up after KDEFER_WALK_LIMIT of them. */
enum kdefer_obstacle kdefer_reach_position(struct kdefer_reach *reach, unsigned long position,
					   int level)
{
	enum kdefer_obstacle obstacle =
		kdefer_reach_towards(reach, position, level, KDEFER_WALK_LIMIT);

	return obstacle == KDEFER_OUT_OF_FRAMES ? KDEFER_AT_UNKNOWN_CALLER : obstacle;
}

/*
 * The earlier panic has already checked the frames between its origin and the record whose
 * call it is making, so this goes on from where @earlier stands.  If that panic came from a
 * fault, those frames could not even be walked from here.
 */
enum kdefer_obstacle kdefer_reach_past(struct kdefer_reach *reach,
				       const struct kdefer_reach *earlier, int level)
{
	enum kdefer_obstacle obstacle;

	if (reach->checked_to)
		return KDEFER_NO_OBSTACLE;
	obstacle = kdefer_reach_position(reach, (unsigned long)earlier, level);
	if (!obstacle)
		*reach = *earlier;
	return obstacle;
}

/*
 * A part is the range of skipped addresses on one stack.  @segment is the stack segment that
 * holds the part, or NULL for the last part.
 */
struct part {
	unsigned long from, to;
	const struct kdefer_segment *segment;
};

static bool end_part(struct part *part, const struct kdefer_skipped *skipped)
{
	if (part->segment && kdefer_stack_base(part->from) != kdefer_stack_base(skipped->to - 1)) {
		part->to = (unsigned long)part->segment->base + THREAD_SIZE;
	} else {
		part->to = skipped->to;
		part->segment = NULL;
	}
	return part->to - part->from <= THREAD_SIZE;
}

/* The panic may have moved on to newer segments since it was raised. */
static bool first_part(struct part *part, const struct kdefer_skipped *skipped)
{
	part->from = skipped->from;
	part->segment = skipped->task_level ? kdefer_newest_segment() : NULL;
	while (part->segment && (unsigned long)part->segment->base != kdefer_stack_base(part->from))
		part->segment = part->segment->older;
	return end_part(part, skipped);
}

static bool next_part(struct part *part, const struct kdefer_skipped *skipped)
{
	if (!part->segment)
		return false;
	part->from = part->segment->left_at;
	part->segment = part->segment->older;
	return end_part(part, skipped);
}

#define for_each_part(part, skipped) \
	for (bool __more = first_part(part, skipped); __more; __more = next_part(part, skipped))

bool kdefer_is_skipped(const struct kdefer_skipped *skipped, const void *addr)
{
	struct part part;

	for_each_part(&part, skipped)
		if ((unsigned long)addr - part.from < part.to - part.from)
			return true;
	return false;
}

/*
 * The word at @at points to @other.  Lists, hlists and red-black trees link both ways, so
 * if @at is part of such a node, then one of the first three words of @other points back.
 */
static const char *link_back(unsigned long at, unsigned long other)
{
	unsigned long words[3] = { kdefer_peek_at(64, other, 0) };

	if (offset_in_page(other) <= PAGE_SIZE - sizeof(words) ||
	    kdefer_arch_is_ram(PAGE_ALIGN(other))) {
		words[1] = kdefer_peek(64, other + sizeof(long));
		words[2] = kdefer_peek(64, other + 2 * sizeof(long));
	} else if (!PAGE_ALIGNED(other + sizeof(long))) {
		words[1] = kdefer_peek_at(64, other, sizeof(long));
	}

	/*
	 * @other->prev or @other->rb_right points to a node that starts at @at; or
	 * @other->next, or an hlist's *pprev, points to a node whose second word is at @at.
	 */
	if (words[1] == at || words[0] == at - sizeof(long))
		return "a list node or a tree node";
	/*
	 * @other->rb_left points to a node that starts at @at; or @at is the rb_right or
	 * rb_left of a node that @other names as its parent, with a colour in the low bit.
	 */
	if (words[2] == at || (words[0] & ~1UL) == at - sizeof(long) ||
	    (words[0] & ~1UL) == at - 2 * sizeof(long))
		return "a tree node";
	return NULL;
}

/* A record in the pool points to an older one on the stack, much as a node does to its parent. */
static bool is_record(const struct kdefer_record *rec)
{
	return kdefer_running_client(kdefer_peek_site(rec)) && kdefer_site_of(rec);
}

/*
 * Half of all random words, such as the stack protector's canary, have the bit that marks a
 * kernel address.  But the kernel has no memory below PAGE_OFFSET, so nearly all of them can be
 * passed over without the look-ups that link_from() makes.
 */
static bool may_point_to_node(unsigned long word)
{
	return __kdefer_kernel_address(word) && IS_ALIGNED(word, sizeof(long)) &&
	       (unsigned long)kasan_reset_tag((void *)word) >= PAGE_OFFSET;
}

/* Looks at the word at @at, which lies in @part and holds the kernel address @other. */
static noinline const char *link_from(unsigned long at, unsigned long other,
				      const struct part *part, const struct kdefer_skipped *skipped,
				      struct kdefer_span *client)
{
	bool on_this_stack = skipped->task_level &&
			     kdefer_stack_base(other) == kdefer_stack_base(at);
	const char *what;

	/*
	 * A pointer into @part is no link to other memory.  Nor is one to a lower address on
	 * a task's stack, where only the panic's own frames lie.
	 */
	if (on_this_stack ? other < part->to : other - part->from < part->to - part->from)
		return NULL;
	if (kdefer_is_own_code(other))
		return NULL;
	/* This stack and a client's memory are RAM too, and cost far less to recognise. */
	if (!on_this_stack && !kdefer_is_in_client(other, client) && !kdefer_arch_is_ram(other))
		return NULL;

	what = link_back(at, other);
	if (!what || kdefer_is_skipped(skipped, (void *)other) || is_record((void *)other))
		return NULL;
	return what;
}

const char *kdefer_find_linked(const struct kdefer_skipped *skipped, struct kdefer_record *recovery)
{
	struct kdefer_span client = {};
	struct part part;

	for_each_part(&part, skipped) {
		const unsigned long *word = PTR_ALIGN((unsigned long *)part.from, sizeof(long));

		while ((unsigned long)word < part.to) {
			unsigned long other = READ_ONCE_NOCHECK(*word) & ~1UL;
			const char *what = NULL;

			if (word == (void *)recovery) {
				word = (void *)(kdefer_resume_of(recovery) + 1);
				continue;
			}
			if (may_point_to_node(other))
				what = link_from((unsigned long)word, other, &part, skipped,
						 &client);
			if (what)
				return what;
			word++;
		}
	}
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0
/* The work on a chain that a client does not do with inline code. */
#include <linux/bug.h>
#include <linux/export.h>
#include <linux/kdefer/impl/scopes.h>

#include "defer/chain.h"

void __kdefer_die_of_damage(void)
{
	bool damaged = true;

	pr_emerg("the chain of deferred calls is damaged: something overwrote the stack, or an asm goto left a block that has a deferred call\n");
	OPTIMIZER_HIDE_VAR(damaged); /* objtool must find a way out of this function. */
	BUG_ON(damaged);
}

void __kdefer_run_to(struct kdefer_context *ctx, struct kdefer_record *until,
		     const void *result, int kind)
{
	struct kdefer_span recent = {};
	struct kdefer_record *rec;

	while ((rec = ctx->head) != until)
		kdefer_run_newest(ctx, rec, kdefer_site_to_call(rec, &recent), result, kind);
}
EXPORT_SYMBOL_GPL(__kdefer_run_to);

void kdefer_unlink(struct kdefer_context *ctx, struct kdefer_record *rec)
{
	struct kdefer_record *newer = ctx->head;

	while (kdefer_site_or_die(newer) && newer->next != rec)
		newer = newer->next;
	newer->next = rec->next;
}

void kdefer_note_on_all(struct kdefer_context *ctx, enum kdefer_note note)
{
	const struct kdefer_site *site;
	struct kdefer_record *rec;

	kdefer_for_each_record(rec, site, ctx->head) {
		if (kdefer_notes(rec) & note)
			break;
		kdefer_add_notes(rec, note);
	}
}

struct kdefer_record *kdefer_find(struct kdefer_record *first, unsigned int flags)
{
	const struct kdefer_site *site;
	struct kdefer_record *rec;

	kdefer_for_each_record(rec, site, first)
		if (site->flags & flags)
			return rec;
	return NULL;
}

struct kdefer_context *__kdefer_link(struct kdefer_record *rec)
{
	struct kdefer_context *ctx = __kdefer_context();

	__kdefer_push(ctx, rec);
	return ctx;
}
EXPORT_SYMBOL_GPL(__kdefer_link);

/*
 * Each destructor takes a pointer to its own class's type, so kCFI cannot check this call.
 * Its address comes from the site, which the caller has found to lie in a client.
 */
void __kdefer_destroy_instance(struct kdefer_record *rec, struct kpanic *panic)
{
	const struct kdefer_class_site *site =
		container_of(kdefer_untag(rec->site), const struct kdefer_class_site, site);

	kdefer_arch_call_untyped(container_of(rec, struct kdefer_instance_record, head)->object,
				 site->destructor);
}
EXPORT_SYMBOL_GPL(__kdefer_destroy_instance);

/*
 * Ends a __free() variable whose marker is not the newest record, because nested blocks have
 * deferred calls since the variable was declared.  If the function is leaving, those calls
 * run now, before the variable is freed.
 */
static noinline void end_free_under_calls(struct kdefer_context *ctx, struct kdefer_marker *marker)
{
	const struct kdefer_frame *frame = marker->frame;

	if (frame && (frame->returning || frame->resumed)) {
		__kdefer_run_to(ctx, &marker->head, frame->result, frame->kind);
		kdefer_pop(ctx, &marker->head);
		return;
	}

	/* Only the variable's block is ending, so those calls outlive it. */
	for (struct kdefer_record *rec = ctx->head; rec != &marker->head; rec = rec->next)
		kdefer_add_notes(rec, KDEFER_OUTLIVED_FREE);
	kdefer_unlink(ctx, &marker->head);
}

/* gcc lets a goto skip the declaration of the variable, and then there is no marker to end. */
void __kdefer_end_free(const void *function)
{
	struct kdefer_context *ctx = __kdefer_context();
	struct kdefer_marker *marker = (void *)kdefer_find(ctx->head, __KDEFER_FREE);

	if (unlikely(!marker || marker->function != function))
		return;
	if (likely(ctx->head == &marker->head))
		__kdefer_set_head(ctx, marker->head.next);
	else
		end_free_under_calls(ctx, marker);
}
EXPORT_SYMBOL_GPL(__kdefer_end_free);

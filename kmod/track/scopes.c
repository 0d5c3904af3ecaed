// SPDX-License-Identifier: GPL-2.0
/* The out-of-line part of a tracked guard(), CLASS() or __free(). */
#include <linux/export.h>
#include <linux/kdefer/impl/marker.h>

#include "defer/chain.h"

struct kdefer_context *__kdefer_link(struct kdefer_record *rec)
{
	struct kdefer_context *ctx = __kdefer_context();

	__kdefer_push(ctx, rec);
	return ctx;
}
EXPORT_SYMBOL_GPL(__kdefer_link);

/* Each destructor takes a pointer to its own class's type, so kCFI cannot check this call. */
void __kdefer_destroy_instance(struct kdefer_record *rec, struct kpanic *panic)
{
	const struct kdefer_class_site *site =
		container_of(kdefer_untag(rec->site), const struct kdefer_class_site, site);

	kdefer_arch_call_untyped(container_of(rec, struct kdefer_instance_record, head)->object,
				 site->destructor);
}
EXPORT_SYMBOL_GPL(__kdefer_destroy_instance);

/* Calls that nested blocks have deferred since the variable began are still pending. */
static noinline void end_free_under_calls(struct kdefer_context *ctx)
{
	struct kdefer_record *marker = kdefer_find(ctx->head, __KDEFER_FREE);
	const struct kdefer_frame *frame;

	if (!marker)
		kdefer_die_of_damage();
	frame = container_of(marker, struct kdefer_marker, head)->frame;

	if (frame && (frame->returning || frame->resumed)) {
		__kdefer_run_to(ctx, marker, frame->result, frame->kind);
		kdefer_pop(ctx, marker);
		return;
	}

	/* Only the variable's block is ending, so those calls outlive it. */
	for (struct kdefer_record *rec = ctx->head; rec != marker; rec = rec->next)
		if (kdefer_untag(rec->site)->flags & __KDEFER_RECOVERS)
			kdefer_resume_of(rec)->balance.outlived_free = true;
	__kdefer_unlink(ctx, marker);
}

void __kdefer_end_free(void)
{
	struct kdefer_context *ctx = __kdefer_context();
	struct kdefer_record *rec = ctx->head;

	if (likely(kdefer_site_or_die(rec)->flags & __KDEFER_FREE))
		__kdefer_set_head(ctx, rec->next);
	else
		end_free_under_calls(ctx);
}
EXPORT_SYMBOL_GPL(__kdefer_end_free);

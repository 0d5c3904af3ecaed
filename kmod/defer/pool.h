/* SPDX-License-Identifier: GPL-2.0 */
/* The pool: memory for the records that fit nowhere in their frame. */
#ifndef _KDEFER_POOL_H
#define _KDEFER_POOL_H

#include <linux/kdefer.h>

/* A pooled record follows one word, which holds the position of the frame that owns it. */
static __always_inline unsigned long kdefer_pool_position(const struct kdefer_record *rec)
{
	return ((const unsigned long *)rec)[-1];
}

/* @rec must be the newest pooled record of @ctx. */
void kdefer_pool_release(struct kdefer_context *ctx, struct kdefer_record *rec);

/* Releases all that a dying task has in the pool. */
void kdefer_pool_abandon(struct kdefer_context *ctx);

int kdefer_pool_init(void);
void kdefer_pool_exit(void);

#endif /* _KDEFER_POOL_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* The work of kdefer_recover_errno(), for its call and for a panic that skips the call. */
#ifndef _KDEFER_RECOVER_H
#define _KDEFER_RECOVER_H

#include <linux/kdefer.h>

/* Stores @err in the result of the function whose kdefer_recover_errno() made @rec. */
static __always_inline void kdefer_give_errno(struct kdefer_record *rec,
					      const struct kdefer_site *site, int err)
{
	void *result = ((struct __kdefer_record____kdefer_recover_errno *)rec)->args.result;

	__kdefer_set_errno(result, site->result_kind, err);
}

#endif /* _KDEFER_RECOVER_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* Ending a task whose panic cannot go on. */
#ifndef _KDEFER_FATAL_H
#define _KDEFER_FATAL_H

#include "panic/active.h"

/* Both end in BUG().  objtool cannot learn that from another file, so a trap follows each call. */
__printf(2, 3) void __kdefer_die_of(struct kdefer_unwind *u, const char *why, ...);
void __kdefer_die_of_leaks(struct kdefer_unwind *u, unsigned long leaks,
			   const struct kdefer_balance *then);

#define kdefer_die_of(u, ...) __kpanic_never_returns(__kdefer_die_of(u, __VA_ARGS__))

#endif /* _KDEFER_FATAL_H */

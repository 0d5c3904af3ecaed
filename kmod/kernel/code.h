/* SPDX-License-Identifier: GPL-2.0 */
/* Whose code an address is.  All of this works in any context. */
#ifndef _KDEFER_CODE_H
#define _KDEFER_CODE_H

#include <linux/module.h>

#include "kernel/compat.h"

enum kdefer_code {
	KDEFER_CODE_TRACKED,	/* a client that was built with KDEFER_TRACK */
	KDEFER_CODE_CLIENT,	/* any other client */
	KDEFER_CODE_OWN,	/* kdefer.ko */
	KDEFER_CODE_ROUTINE,	/* memcpy() and its kin, which hold nothing */
	KDEFER_CODE_FOREIGN,	/* anything else with a symbol */
	KDEFER_CODE_NONE,	/* no symbol covers the address */
};

static inline bool kdefer_is_own_code(unsigned long ip)
{
	return ip - kdefer_module_text(THIS_MODULE) < kdefer_module_text_size(THIS_MODULE);
}

/* The first gives KDEFER_CODE_FOREIGN for all other code, and so looks up no symbol. */
enum kdefer_code kdefer_module_code_at(unsigned long ip);
enum kdefer_code kdefer_code_at(unsigned long ip);

static inline bool kdefer_is_client(enum kdefer_code code)
{
	return code <= KDEFER_CODE_CLIENT;
}

/* Whether a panic may skip a frame of such code. */
static inline bool kdefer_may_skip(enum kdefer_code code)
{
	return code <= KDEFER_CODE_ROUTINE;
}

/* Whether a client's instruction has an entry in its exception table, or in its table of BUG()s. */
bool kdefer_client_has_fixup(unsigned long ip);
bool kdefer_client_has_bug(unsigned long ip);
bool kdefer_module_has_bug(const struct module *mod, unsigned long ip);

#endif /* _KDEFER_CODE_H */

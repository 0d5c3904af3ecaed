/* SPDX-License-Identifier: GPL-2.0 */
/* Which modules link against kdefer, and whose code an address is. */
#ifndef _KDEFER_CLIENT_H
#define _KDEFER_CLIENT_H

#include <linux/module.h>

enum kdefer_code {
	KDEFER_CODE_CLIENT,
	KDEFER_CODE_OWN,
	KDEFER_CODE_ROUTINE,	/* memcpy() and its kin, which hold nothing */
	KDEFER_CODE_FOREIGN,
	KDEFER_CODE_NONE,	/* no symbol covers the address */
};

/* All but these two work in any context. */
int kdefer_client_add(struct module *mod);
void kdefer_client_remove(struct module *mod);

enum kdefer_code kdefer_code_at(unsigned long ip);
bool kdefer_client_has_fixup(unsigned long ip);
bool kdefer_client_has_bug(unsigned long ip);
bool kdefer_client_read(void *to, const void *from, size_t size);
void kdefer_client_text(char *to, const char *from, size_t size);

#endif /* _KDEFER_CLIENT_H */

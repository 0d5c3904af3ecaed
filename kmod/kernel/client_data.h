/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the constants of a module that may have been unloaded.  This works in any context. */
#ifndef _KDEFER_CLIENT_DATA_H
#define _KDEFER_CLIENT_DATA_H

#include <linux/types.h>

/* Copies from kdefer or a client, and fails if @from is in neither. */
bool kdefer_client_read(void *to, const void *from, size_t size);

/* Copies a string likewise.  One that is too long keeps its end, and a failure gives "?". */
void kdefer_client_text(char *to, const char *from, size_t size);

#endif /* _KDEFER_CLIENT_DATA_H */

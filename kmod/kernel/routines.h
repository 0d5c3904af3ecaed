/* SPDX-License-Identifier: GPL-2.0 */
/* The stateless routines: the only functions of the kernel's own that a panic may skip. */
#ifndef _KDEFER_ROUTINES_H
#define _KDEFER_ROUTINES_H

#include <linux/types.h>

/* @symbol is the text from sprint_symbol_no_offset(), and is overwritten. */
bool kdefer_is_routine(char *symbol);

#endif /* _KDEFER_ROUTINES_H */

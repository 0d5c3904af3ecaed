/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_TRACERS_H
#define _KDEFER_TRACERS_H

#include <linux/kdefer.h>

/* The true return address of a call.  @frame is what the tracers know that call by. */
unsigned long kdefer_untrace(unsigned long ip, unsigned long frame);

#endif /* _KDEFER_TRACERS_H */

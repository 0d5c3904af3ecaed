/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _KDEFER_WATCH_H
#define _KDEFER_WATCH_H

int kdefer_watch_init(void);
void kdefer_watch_exit(void);

#endif /* _KDEFER_WATCH_H */

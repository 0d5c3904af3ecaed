/* SPDX-License-Identifier: GPL-2.0 */
/* Declares functions for the files here to call.  Nothing is linked, so none is defined. */
#ifndef _KDEFER_COMPILE_CLIENT_H
#define _KDEFER_COMPILE_CLIENT_H

#include <linux/kdefer.h>

int work(void);
int twice(int value);
unsigned int count(void);
bool ready(void);
void *find(void *key);
void release(int handle);
bool finish(int handle);
void report(int a, int b, int c, int d, int e);

DEFINE_KDEFER_FN(release, int);

#endif /* _KDEFER_COMPILE_CLIENT_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* Injecting failures at kcheck(), kmust(), the checked accesses and kpanic_inject_point(). */
#ifndef _KDEFER_INJECT_H
#define _KDEFER_INJECT_H

struct dentry;

/* Adds the folder fail_kpanic/, if the kernel has fault injection. */
void kdefer_inject_init(struct dentry *parent);

#endif /* _KDEFER_INJECT_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* These are mutex_unlock() and up_write(), called from a file that is exempt from tracking. */
#ifndef _KDEFER_TEST_EXEMPT_H
#define _KDEFER_TEST_EXEMPT_H

#include <linux/mutex.h>
#include <linux/rwsem.h>

void kt_mutex_unlock(struct mutex *mutex);
void kt_up_write(struct rw_semaphore *rwsem);

#endif /* _KDEFER_TEST_EXEMPT_H */

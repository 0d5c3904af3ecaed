// SPDX-License-Identifier: GPL-2.0
/* Drops locks where no stand-in sees it, as the kernel may.  Kbuild exempts this file. */
#include <linux/export.h>

#include "exempt.h"

void kt_mutex_unlock(struct mutex *mutex)
{
	mutex_unlock(mutex);
}
EXPORT_SYMBOL_GPL(kt_mutex_unlock);

void kt_up_write(struct rw_semaphore *rwsem)
{
	up_write(rwsem);
}
EXPORT_SYMBOL_GPL(kt_up_write);

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * With KDEFER_TRACK, kdefer.mk has the compiler read this before every C file of a
 * module.  The file has not yet defined pr_fmt(), so nothing here may reach printk.h.
 *
 * sparse is shown the kernel's own macros, as it knows how their locks balance.
 */
#ifndef _LINUX_KDEFER_IMPL_TRACK_H
#define _LINUX_KDEFER_IMPL_TRACK_H

#if defined(KDEFER_TRACK) && !defined(__CHECKER__)
#include <linux/kdefer/impl/track_classes.h>
#include <linux/kdefer/impl/track_free.h>
#include <linux/kdefer/impl/track_locks.h>
#include <linux/kdefer/impl/usercopy.h>
#include <linux/kdefer/impl/version.h>

#pragma redefine_extname kpanic_try __kpanic_try_tracked
#endif

#endif /* _LINUX_KDEFER_IMPL_TRACK_H */

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hardened usercopy takes a buffer on the task's stack for an attack if the stack
 * pointer is on a segment.  This sends the check that copy_from_user() and its kin
 * make to kdefer, which knows what part of that stack is in use.
 */
#ifndef _LINUX_KDEFER_IMPL_USERCOPY_H
#define _LINUX_KDEFER_IMPL_USERCOPY_H

#if defined(CONFIG_HARDENED_USERCOPY) && !defined(__KDEFER_ITSELF) && !defined(__CHECKER__)
#pragma redefine_extname __check_object_size __kdefer_check_object_size
#endif

#endif /* _LINUX_KDEFER_IMPL_USERCOPY_H */

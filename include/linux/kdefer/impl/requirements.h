/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernels that kdefer refuses to be built for.  kdefer.mk runs this file
 * through the preprocessor first, so that the build stops with one message.
 */
#ifndef _LINUX_KDEFER_IMPL_REQUIREMENTS_H
#define _LINUX_KDEFER_IMPL_REQUIREMENTS_H

#include <linux/version.h>

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64) || defined(CONFIG_UML)
#error "kdefer runs on x86-64 and arm64 only"
#elif LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "kdefer needs Linux 6.1 or later"
#elif !defined(CONFIG_KALLSYMS)
#error "kdefer needs CONFIG_KALLSYMS to recognise its clients"
#elif !defined(CONFIG_VMAP_STACK)
#error "kdefer needs CONFIG_VMAP_STACK"
#elif defined(CONFIG_KASAN_SW_TAGS) || defined(CONFIG_KMSAN)
#error "kdefer cannot repair what KASAN_SW_TAGS and KMSAN keep about a stack"
#elif defined(__has_include) /* sparse lacks it. */
#if !__has_include("linux/cleanup.h")
#error "kdefer needs <linux/cleanup.h>, which came with Linux 6.5 and with later updates of 6.1"
#endif
#endif

#endif /* _LINUX_KDEFER_IMPL_REQUIREMENTS_H */

// SPDX-License-Identifier: GPL-2.0
/* A stand-in for cc_platform_has(), which answers as it would in an SEV-ES guest. */
#include <linux/cc_platform.h>
#include <linux/module.h>

bool sev_es_platform_has(enum cc_attr attr);

bool sev_es_platform_has(enum cc_attr attr)
{
	return attr == CC_ATTR_MEM_ENCRYPT || attr == CC_ATTR_GUEST_MEM_ENCRYPT ||
	       attr == CC_ATTR_GUEST_STATE_ENCRYPT;
}
EXPORT_SYMBOL_GPL(sev_es_platform_has);

MODULE_DESCRIPTION("A stand-in for cc_platform_has()");
MODULE_LICENSE("GPL");

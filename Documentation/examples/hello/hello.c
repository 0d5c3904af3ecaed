// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kdefer.h>
#include <linux/module.h>
#include <linux/string.h>

static DEFINE_MUTEX(total_lock);
static long total;

/* Adds one term, such as "84/2". */
static void add_term(char *term)
{
	int dividend, divisor;
	char *slash = strchr(term, '/');

	if (!slash)
		kpanic(-EINVAL, "no slash in '%s'", term);
	*slash = '\0';

	kmust(kstrtoint(term, 10, &dividend));
	kmust(kstrtoint(slash + 1, 10, &divisor));

	guard(mutex)(&total_lock);
	total += kpanic_div(dividend, divisor);
	pr_info("the total is %ld\n", total);
}

/* Turns a panic into a line in the log and an errno. */
DEFINE_KDEFER_RECOVER(refuse, int *, ret)
{
	const struct kpanic *p = krecover();

	if (p) {
		pr_info("refused: %s\n", p->msg);
		*ret = p->err;
	}
}

/* Adds a list of terms, such as "84/2,9/3". */
static int add_terms(const char *text, const struct kernel_param *param)
{
	char *copy, *term;

	KDEFER_FRAME(int, ret);
	kdefer(refuse, &ret);

	copy = kcheck(kstrdup(text, GFP_KERNEL));
	kdefer(kfree, copy);

	while ((term = strsep(&copy, ",")))
		add_term(strim(term));

	kreturn(0);
}

/* Writing to /sys/module/hello/parameters/add calls add_terms(). */
static const struct kernel_param_ops add_ops = { .set = add_terms };
module_param_cb(add, &add_ops, NULL, 0200);
MODULE_PARM_DESC(add, "Quotients to add to the total, such as 84/2,9/3");

MODULE_DESCRIPTION("The module of kdefer's tutorial");
MODULE_LICENSE("GPL");

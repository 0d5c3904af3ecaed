// SPDX-License-Identifier: GPL-2.0
/* Makes and searches the strings that tests compare. */
#include "support.h"

char *kt_new_text(struct kunit *test, size_t size)
{
	char *text = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, text);
	return text;
}
EXPORT_SYMBOL_GPL(kt_new_text);

const char *kt_format(struct kunit *test, const char *fmt, ...)
{
	char *text = kt_new_text(test, PAGE_SIZE);
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, PAGE_SIZE, fmt, args);
	va_end(args);
	return text;
}
EXPORT_SYMBOL_GPL(kt_format);

int kt_count(const char *text, const char *part)
{
	int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}
EXPORT_SYMBOL_GPL(kt_count);

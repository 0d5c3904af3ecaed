// SPDX-License-Identifier: GPL-2.0
/* Lets a test open the guest's files and run commands in its shell. */
#include <linux/fs.h>
#include <linux/umh.h>

#include "support.h"

struct file *kt_open(struct kunit *test, const char *path, int flags)
{
	struct file *file = NULL;

	scoped_with_init_fs()
		file = filp_open(path, flags, 0);
	KUNIT_ASSERT_NOT_ERR_OR_NULL_MSG(test, file, "%s", path);
	return file;
}
EXPORT_SYMBOL_GPL(kt_open);

const char *kt_sh(struct kunit *test, const char *fmt, ...)
{
	char *script = kt_new_text(test, PAGE_SIZE), *output = kt_new_text(test, KT_TEXT_SIZE);
	char *argv[] = { "/bin/sh", "-ec", "exec >/tmp/output 2>&1; eval \"$0\"", script, NULL };
	char *envp[] = { "PATH=/bin", NULL };
	struct file *file;
	loff_t pos = 0;
	va_list args;
	int status;

	va_start(args, fmt);
	vsnprintf(script, PAGE_SIZE, fmt, args);
	va_end(args);

	status = call_usermodehelper(argv[0], argv, envp, UMH_WAIT_PROC);
	file = kt_open(test, "/tmp/output", O_RDONLY);
	kernel_read(file, output, KT_TEXT_SIZE - 1, &pos);
	filp_close(file, NULL);
	KUNIT_EXPECT_EQ_MSG(test, status, 0, "%s\n%s", script, output);
	return output;
}
EXPORT_SYMBOL_GPL(kt_sh);

/* SPDX-License-Identifier: GPL-2.0 */
/* Declarations for the cases, which Coccinelle parses and nothing compiles. */

struct chip {
	char label[8];
	char *buffer;
	int count;
};

#define expect(condition)				\
do {							\
	if (!(condition))				\
		kpanic(-EINVAL, "unexpected input");	\
} while (0)

static inline u8 next_byte(struct chip *chip)
{
	return chip->buffer[kpanic_index(chip->count++, 64)];
}

DEFINE_KDEFER_RECOVER(log_panic, int *, ret)
{
	const struct kpanic *p = krecover();

	if (p)
		*ret = p->err;
}

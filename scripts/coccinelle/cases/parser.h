/* SPDX-License-Identifier: GPL-2.0 */
/* What the cases share.  They are only parsed, never compiled. */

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

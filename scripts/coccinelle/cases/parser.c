// SPDX-License-Identifier: GPL-2.0
/* Functions for the other files to call: some let a panic out, some do not. */
#include "parser.h"

DEFINE_KDEFER_FN(release_chip, struct chip *);

static void namesake(struct chip *chip)
{
	kpanic_with(struct chip, chip, -EINVAL, "bad chip");
}

int parse(struct chip *chip)
{
	if (chip->count--)
		return parse(chip);
	namesake(chip);
	return 0;
}

int harmless(struct chip *chip)
{
	return chip->count-- ? harmless(chip) : 0;
}

int parse_or_errno(struct chip *chip)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(parse(chip));
}

int parse_or_maybe_errno(struct chip *chip)
{
	KDEFER_FRAME(int);
	if (chip->ready) {
		kdefer_recover_errno();
		chip->count++;
	}
	kreturn(parse(chip));
}

int parse_or_log(struct chip *chip)
{
	KDEFER_FRAME(int, ret);
	kdefer(log_panic, &ret);
	kreturn(parse(chip));
}

DEFINE_KDEFER_RECOVER(pass_on)
{
	const struct kpanic *p = krecover();

	if (p)
		krepanic(p);
}

int parse_and_repanic(struct chip *chip)
{
	KDEFER_FRAME(int);
	kdefer(pass_on);
	kreturn(parse(chip));
}

static int run(struct chip *chip)
{
	kthrow(struct chip, chip);
}

int run_or_errno(struct chip *chip)
{
	KDEFER_FRAME(int);
	kdefer_recover_errno();
	kreturn(run(chip));
}

DEFINE_KDEFER_RECOVER(catch_chip, int *, ret)
{
	if (kcatch(struct chip))
		*ret = 1;
}

int run_and_catch(struct chip *chip)
{
	KDEFER_FRAME(int, ret);
	kdefer(catch_chip, &ret);
	kreturn(run(chip));
}

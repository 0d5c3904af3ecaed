// SPDX-License-Identifier: GPL-2.0
/* Tests the code that the README and the manual show.  "end of" comments end their excerpts. */
#include "support.h"

struct image {
	u8 first;
};

struct chip {
	struct mutex lock;
	const u8 *blob;
	struct image *img;
	int users;
};

static int power_on(struct chip *chip)
{
	chip->users++;
	return 0;
}

static void power_off(struct chip *chip)
{
	chip->users--;
}

DEFINE_KDEFER_FN(power_off, struct chip *);

static noinline int parse(struct image *img, const u8 *blob)
{
	img->first = kpanic_load(blob);
	return img->first ? 0 : -EINVAL;
}

#define load load_with_goto
static int load(struct chip *chip)
{
	struct image *img;
	int err;

	mutex_lock(&chip->lock);
	err = power_on(chip);
	if (err)
		goto unlock;
	img = kzalloc(sizeof(*img), GFP_KERNEL);
	if (!img) {
		err = -ENOMEM;
		goto off;
	}
	err = parse(img, chip->blob);
	if (err)
		kfree(img);
	else
		chip->img = img;
off:
	power_off(chip);
unlock:
	mutex_unlock(&chip->lock);
	return err;
}
#undef load

static int load(struct chip *chip)
{
	struct image *img;

	KDEFER_FRAME(int);
	kdefer_recover_errno();	/* a NULL dereference is -EFAULT */

	guard(mutex)(&chip->lock);	/* a panic unlocks it too */
	kcheck(power_on(chip));
	kdefer(power_off, chip);
	img = kcheck(kzalloc(sizeof(*img), GFP_KERNEL));
	kdefer_on_error(kfree, img);
	kcheck(parse(img, chip->blob));
	chip->img = img;
	kreturn(0);
}

static int load_and_unload(void *arg)
{
	struct chip *chip = arg;
	int err = load(chip);

	if (!err)
		kfree(chip->img);
	return err;
}

static int parse_blob(void *blob)
{
	struct image img;

	return kmust(parse(&img, blob));
}

static void an_empty_image_is_refused(struct kunit *test)
{
	KUNIT_EXPECT_NO_KPANIC(test, parse_blob, "good");
	KUNIT_EXPECT_KPANIC_ERRNO(test, parse_blob, "", -EINVAL);
	KUNIT_EXPECT_KPANIC(test, parse_blob, NULL, KPANIC_NULL_DEREF);
}

static bool nothing_is_held(void *arg)
{
	struct chip *chip = arg;

	return !chip->users && !mutex_is_locked(&chip->lock);
}

static void every_error_path_cleans_up(struct kunit *test)
{
	struct chip chip = { .blob = "good" };

	mutex_init(&chip.lock);
	KUNIT_EXPECT_KPANIC_SAFE_CHECK(test, load_and_unload, &chip, nothing_is_held);
}

/* end of the sweep */

static void both_forms_agree(struct kunit *test)
{
	struct chip chip = { .blob = "" };

	mutex_init(&chip.lock);
	KUNIT_EXPECT_EQ(test, load_with_goto(&chip), -EINVAL);
	KUNIT_EXPECT_EQ(test, load(&chip), -EINVAL);
	chip.blob = NULL;
	KUNIT_EXPECT_EQ(test, load(&chip), -EFAULT);
	KUNIT_EXPECT_TRUE(test, nothing_is_held(&chip));
}

struct node {
	struct node *left, *right;
	int weight;
};

DEFINE_KDEFER_STACK_FN(long, weigh, 1024, const struct node *, node)
{
	if (!node)
		return 0;
	return weigh(node->left) + node->weight + weigh(node->right);
}

/* end of weigh() */

static void a_lopsided_tree_is_weighed(struct kunit *test)
{
	int count = IS_ENABLED(CONFIG_SHADOW_CALL_STACK) ? 100 : 2000;
	struct node *nodes = kunit_kcalloc(test, count, sizeof(*nodes), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, nodes);
	for (int i = 0; i < count; i++)
		nodes[i] = (struct node){ .left = i ? &nodes[i - 1] : NULL, .weight = 2 };
	KUNIT_EXPECT_EQ(test, weigh(&nodes[count - 1]), 2 * count);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(an_empty_image_is_refused),
	KUNIT_CASE(every_error_path_cleans_up),
	KUNIT_CASE(both_forms_agree),
	KUNIT_CASE(a_lopsided_tree_is_weighed),
	{}
};

KT_SUITE("manual", cases);

// SPDX-License-Identifier: GPL-2.0
/* Uses every macro of <linux/kdefer.h> as a client would, for sparse and checkpatch to read. */
#include <linux/kdefer/driver.h>

struct image {
	struct mutex lock; /* protects the rest */
	struct kdefer_teardown teardown;
	struct device *dev;
	u32 words[8];
	void *scratch;
};

struct image_error {
	int offset;
};

DEFINE_KDEFER_FN(complete, struct completion *);

DEFINE_KDEFER(report, struct device *, dev, const char *, what)
{
	if (kpanic_current())
		dev_err(dev, "%s failed\n", what);
}

DEFINE_KDEFER_RECOVER(reject, struct device *, dev, int *, ret)
{
	const struct kpanic *p = krecover();
	struct image_error *error = kpanic_value(p, struct image_error);

	if (!p)
		return;
	if (!error)
		krepanic(p);
	dev_err(dev, "%s at %d\n", p->msg, error->offset);
	*ret = p->err;
}

DEFINE_KDEFER_RECOVER(catch_word, u32 *, result)
{
	u32 *word = kcatch(u32);

	if (word)
		*result = *word;
}

DEFINE_KDEFER_STACK_FN(u32, sum, 512, const u32 *, words, int, n)
{
	return n ? *words + sum(words + 1, n - 1) : 0;
}

static int parse(void *arg)
{
	struct image *img = arg;
	struct image_error error = { 4 };
	u32 size = kpanic_load(&img->words[0]);

	kdefer_stack_check(256);
	kpanic_inject_point();
	if (!size)
		kpanic(-EINVAL, "empty image");
	if (kpanic_mod(size, img->words[1]))
		kpanic_with(struct image_error, &error, -EINVAL, "odd size %u", size);

	kpanic_store(&img->words[kpanic_index(size, ARRAY_SIZE(img->words))], 0);
	kpanic_memcpy(img->scratch, img->words, sizeof(img->words));
	return kpanic_div(sum(img->words, 8), size);
}

static __used u32 first_word(struct image *img)
{
	KDEFER_FRAME(u32, word);
	kdefer(catch_word, &word);

	if (img->words[0])
		kthrow(u32, &img->words[0]);
	kreturn(0);
}

static __used int load(struct image *img, bool shared)
{
	KDEFER_FRAME(int, ret);
	kdefer(reject, img->dev, &ret);
	kdefer_catch_faults();

	if (shared) {
		mutex_lock(&img->lock);
		kdefer(mutex_unlock, &img->lock);
	}

	img->scratch = kmust(kzalloc(sizeof(img->words), GFP_KERNEL));
	kdefer_on_error(kfree, img->scratch);

	kreturn(kcheck(kdefer_call_with_stack(1024, parse, img)));
}

static __used struct image *create(struct device *dev)
{
	struct image *img;

	KDEFER_FRAME(struct image *);
	kdefer_recover_errno();
	kdefer(report, dev, "create");

	img = kcheck(kzalloc(sizeof(*img), GFP_KERNEL));
	kdefer_named(owned, kfree, img);
	kdefer_on_error(kdefer_teardown, &img->teardown);

	img->dev = kcheck(get_device(dev), -ENODEV);
	kdefer_keep(&img->teardown, put_device, dev);

	kdefer_cancel(owned);
	kreturn(img);
}

static __used u32 wait_for_size(struct image *img, void __iomem *regs)
{
	KDEFER_FRAME(u32);
	kdefer(iounmap, regs);

	mutex_lock(&img->lock);
	kdefer_named(held, mutex_unlock, &img->lock);
	while (!img->words[0]) {
		kdefer_run(held);
		cond_resched();
		mutex_lock(&img->lock);
		kdefer_rearm(held, &img->lock);
	}
	kreturn(img->words[0]);
}

static __used int callback(struct image *img)
{
	struct kpanic caught;

	kpanic_barrier();
	mutex_lock(&img->lock);
	kdefer_scoped(mutex_unlock, &img->lock);

	if (!kdefer_can_catch_faults() || kdefer_stack_used() > kdefer_stack_left())
		return -EOPNOTSUPP;
	return kpanic_try(parse, img, &caught);
}

static __used int thread(void *done)
{
	KDEFER_FRAME(int);
	kdefer(complete, done);

	if (kthread_should_stop())
		kdefer_kthread_exit(-EINTR);
	kreturn(0);
}

/* checkpatch calls braces around one statement unnecessary, but not with a comment. */
static __used void drop_later(struct device *dev, bool owned)
{
	KDEFER_FRAME();
	if (owned) {
		/* The caller gave us its reference. */
		kdefer(put_device, dev);
	}
	dev_info(dev, "done\n");
}

MODULE_DESCRIPTION("Client code for the kernel's checkers");
MODULE_LICENSE("GPL");

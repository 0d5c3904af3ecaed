// SPDX-License-Identifier: GPL-2.0
/* Cases for make coccicheck: pointers that a kdefer() in a nested block keeps too long. */
#include "parser.h"

static void block_variables(struct chip *chip)
{
	KDEFER_FRAME();
	for (int i = 0; i < 4; i++) {
		struct chip copy = *chip;
		int first, second;
		char name[8];

		kdefer(show, &copy); /* report: dangling */
		kdefer(show, &copy.count); /* report: dangling */
		kdefer_on_error(show_two, chip, &second); /* report: dangling */
		kdefer_named(handle, show, name); /* report: dangling */
		kdefer(show, (void *)&name[i]); /* report: dangling */
		kdefer(show, name + 1); /* report: dangling */
		kdefer(show, &i); /* report: dangling */
		kdefer(show, copy.label); /* report: dangling */
		kdefer_scoped(show, &copy);
		kdefer(show_two, first, copy.count);
		kdefer(show_two, name[0], sizeof(name));
		kdefer(show, copy.buffer);
		kdefer(show, &copy.buffer[1]);
		kdefer(kfree, kstrdup(name, GFP_KERNEL));
	}
}

static void declared_by_macros(struct chip *chip)
{
	LIST_HEAD(above);

	KDEFER_FRAME();
	if (chip->ready) {
		DECLARE_COMPLETION_ONSTACK(done);
		LIST_HEAD(list);

		kdefer(complete, &done); /* report: dangling */
		kdefer(show, &list); /* report: dangling */
		kdefer(show, &above);
	}
}

static void through_a_pointer(struct chip *chip)
{
	KDEFER_FRAME();
	if (chip->ready) {
		int count = 0;
		int *pointer = &count;

		kdefer(show, pointer); /* report: dangling */
		pointer = &chip->count;
		kdefer(show, pointer);
	}
}

static void below_the_frame(struct chip *chip)
{
	KDEFER_FRAME();
	int count = 0;

	kdefer(show, &count);
	if (chip->ready) {
		kdefer(show, &count); /* report: dangling */
		count++;
	}
}

static int long_lived(struct chip *chip, int parameter)
{
	int above = 0;

	KDEFER_FRAME(int, ret);
	if (chip->count) {
		int above = 1;

		use(above);
	}
	if (chip->ready) {
		struct chip *other = chip->other;
		char *text = chip->buffer;
		static int calls;

		kdefer(show, &above);
		kdefer(show, &parameter);
		kdefer(show, &ret);
		kdefer(show, &calls);
		kdefer(show, &global);
		kdefer(show, other);
		kdefer(show, other->label);
		kdefer(mutex_unlock, &other->lock);
		kdefer(show, &text[1]);
	}
	kreturn(0);
}

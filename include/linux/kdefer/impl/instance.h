/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declaring an instance of a class from <linux/cleanup.h>, with a record that lets
 * a panic destroy it.  track.h reads this before any other header, so it must not
 * reach printk.h, which would define pr_fmt() before the file does.
 */
#ifndef _LINUX_KDEFER_IMPL_INSTANCE_H
#define _LINUX_KDEFER_IMPL_INSTANCE_H

#include <linux/kdefer/impl/block.h>

struct kdefer_class_site {
	struct kdefer_site site;
	void *destructor;
};

/* Without its empty member, gcc on x86-64 would realign the stack for this. */
struct kdefer_instance_record {
	struct {} pad;
	struct kdefer_record head;
	void *object;
};

/* This is the call of every such record. */
void __kdefer_destroy_instance(struct kdefer_record *rec, struct kpanic *panic);

/* Links a record, and returns its context.  Finding that inline would need <linux/sched.h>. */
struct kdefer_context *__kdefer_link(struct kdefer_record *rec);

/* This is what the cleanup function needs.  Only inline code sees it, so it folds away. */
struct kdefer_instance {
	struct kdefer_frame *frame;	/* NULL in a function without one */
	bool outermost;			/* It is known to stand in the block of KDEFER_FRAME(). */
	void (*destructor)(void *object);
	struct kdefer_context *ctx;
	struct kdefer_instance_record *rec;
	void *object;
};

/* The last argument constructs the object, so the record is linked only after that. */
static __always_inline void *
__kdefer_begin_instance(struct kdefer_instance *instance, struct kdefer_instance_record *rec,
			const struct kdefer_class_site *site, void *object)
{
	rec->head.site = (unsigned long)site;
	rec->object = object;
	instance->rec = rec;
	instance->object = object;
	if (instance->frame) {
		instance->ctx = instance->frame->ctx;
		__kdefer_begin_local(instance->frame, instance->outermost);
		__kdefer_push(instance->ctx, &rec->head);
	} else {
		instance->ctx = __kdefer_link(&rec->head);
	}
	return instance;
}

static __always_inline void __kdefer_end_instance(void *variable)
{
	const struct kdefer_instance *instance = *(void **)variable;

	if (instance->frame && instance->frame->resumed)
		return;
	__kdefer_end_local(instance->frame, instance->outermost, instance->ctx,
			   &instance->rec->head);
	instance->destructor(instance->object);
}

#define __kdefer_class_site(class)						\
({										\
	static const struct kdefer_class_site __kdefer_site = {			\
		__KDEFER_SITE(__kdefer_destroy_instance, #class, 0), class##_destructor \
	};									\
	&__kdefer_site;								\
})

/*
 * Declares @var, of @class ("class_" and its name), and leaves the declaration open:
 * the constructor's arguments must follow, in parentheses.  That is how CLASS() is
 * used, and it must be one declaration, since it may begin a for loop.
 *
 * So a second variable does the work.  Its initialiser ends with the name of a
 * macro, which takes those arguments and closes the parentheses that are open here.
 * The value is copied into @var, rather than assigned, as it may have const members.
 */
#define __kdefer_declare_instance(class, var, outermost, constructor)		\
	class##_t var __kdefer_uninitialized,					\
	*__UNIQUE_ID(instance) __kdefer_cleanup(__kdefer_end_instance) =	\
		__kdefer_begin_instance(&(struct kdefer_instance){		\
			__kdefer_frame_or_null(), outermost, (void *)class##_destructor \
		}, &(struct kdefer_instance_record){}, __kdefer_class_site(class), \
		__kdefer_construct_in((void *)&var, sizeof(var), (class##_t [1]){ \
			constructor __kdefer_close_instance

#define __kdefer_close_instance(...) (__VA_ARGS__) }))

static __always_inline void *__kdefer_construct_in(void *object, size_t size, const void *value)
{
	return __builtin_memcpy(object, value, size);
}

#endif /* _LINUX_KDEFER_IMPL_INSTANCE_H */

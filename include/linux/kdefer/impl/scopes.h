/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What CLASS(), guard() and __free() expand to, so that a panic knows of them.  track.h
 * reads this before any other header, so it must not reach printk.h, which would define
 * pr_fmt() before the file does.
 */
#ifndef _LINUX_KDEFER_IMPL_SCOPES_H
#define _LINUX_KDEFER_IMPL_SCOPES_H

#include <linux/cleanup.h>
#include <linux/kdefer/impl/block.h>
#include <linux/kdefer/impl/jumps.h>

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

/* A panic calls this for the record of a guard() or a CLASS().  It runs the destructor. */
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

/*
 * Links the record of a guard() or a CLASS().  The caller's expression for @object runs the
 * constructor, so the record is linked only once the object exists.
 */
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
	if (__kdefer_end_local(instance->frame, instance->outermost, instance->ctx,
			       &instance->rec->head))
		instance->destructor(instance->object);
}

#define __kdefer_class_site(class)						\
({										\
	static const struct kdefer_class_site __kdefer_site = {			\
		__KDEFER_SITE(__kdefer_destroy_instance, #class, __KDEFER_GUARD), \
		class##_destructor						\
	};									\
	&__kdefer_site;								\
})

/*
 * Declares @var, of @class ("class_" and its name), and leaves the declaration open:
 * the constructor's arguments must follow, in parentheses.  That is how CLASS() is
 * used, and it must be one declaration, since it may begin a for loop.
 *
 * So the same declaration has a second variable, whose initialiser constructs @var and
 * links the record, and whose cleanup function runs the destructor.  That initialiser
 * ends with the name __kdefer_close_instance, a macro that takes the constructor's
 * arguments and closes the parentheses that are open here.
 * The value is copied into @var, rather than assigned, as it may have const members.
 *
 * A goto or a case label that went past the declaration would leave that second variable
 * unset, and its cleanup function would write through it.  __kdefer_unskippable() makes
 * such a jump an error.
 */
#define __kdefer_declare_instance(class, var, outermost, constructor)		\
	class##_t var __kdefer_uninitialized,					\
	__kdefer_unskippable(__UNIQUE_ID(cannot_be_jumped_past))		\
	__kdefer_cleanup(__kdefer_end_instance) =				\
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

/*
 * Gives CLASS() and guard() a record, so that a panic runs them.  The kernel builds
 * scoped_guard(), scoped_cond_guard(), scoped_class() and ACQUIRE() on CLASS().
 */

/*
 * A kernel may define a macro with the constructor's name.  The parentheses around that name
 * call the function itself.
 */
#undef CLASS
#define CLASS(name, var) \
	__kdefer_declare_instance(class_##name, var, false, (class_##name##_constructor))

#ifdef CLASS_INIT
#undef CLASS_INIT
#define CLASS_INIT(name, var, value) __kdefer_declare_instance(class_##name, var, false, )(value)
#endif

/*
 * Unlike CLASS(), guard() never begins a for loop, so it may be two declarations.  The first,
 * __kdefer_enter_block(), lets it tell whether it is in the block of KDEFER_FRAME().
 */
#undef guard
#define guard(name)								\
	__kdefer_enter_block();							\
	__kdefer_declare_guard(class_##name, __UNIQUE_ID(guard))

#define __kdefer_declare_guard(class, var)					\
	__kdefer_declare_instance(class, var, __kdefer_has_frame() && __kdefer_outermost(), \
				  (class##_constructor))

/*
 * The rest of this file makes a panic aware of each __free().
 *
 * That macro is told neither the name nor the address of its variable, so no record can run it.
 * It links a marker instead: a record without a call.  A panic that passes a marker knows that
 * it has leaked the variable.  The marker also keeps its __free() in order with the function's
 * deferred calls.
 */
struct kdefer_marker {
	struct kdefer_record head;
	const struct kdefer_frame *frame; /* NULL unless KDEFER_FRAME() comes before the variable */
	const void *function;		  /* the frame address of the variable's function */
};

#define __kdefer_marker_site(name)						\
({										\
	static const struct kdefer_site __kdefer_site = __KDEFER_SITE(NULL, name, __KDEFER_FREE); \
	&__kdefer_site;								\
})

/* A marker is idle from the start, so nothing tries to make its call.  This returns @scratch. */
static __always_inline void *__kdefer_begin_free(struct kdefer_marker *marker,
						 struct kdefer_frame *frame,
						 const struct kdefer_site *site, void *scratch)
{
	if (frame) {
		frame->used = true;
		frame->has_marker = true;
	}
	marker->frame = frame;
	marker->function = __builtin_frame_address(0);
	marker->head.site = (unsigned long)site | __KDEFER_IDLE;
	__kdefer_link(&marker->head);
	return scratch;
}

/*
 * Unlinks the newest marker, if it belongs to the function whose frame address is @function.
 * Variables end in reverse order, so that is the marker of the variable that is ending.
 */
void __kdefer_end_free(const void *function);

/*
 * __free() turns the client's initialiser into a chain of assignments, roughly:
 *
 *	struct foo *p __free(kfree) = value;
 *	struct foo *p __cleanup(...) = *(void **)__kdefer_begin_free(...) = temporary = value;
 *
 * For a pointer, the temporary is a "const volatile void *", which accepts any value, and the
 * next step is a "void *", which suits any variable.  The assignment between them drops the
 * qualifiers, so __kdefer_allow_dropped_const() turns that warning off, and
 * __kdefer_end_allowance() turns it on again.  Both are statement expressions, because gcc
 * takes a pragma only where a statement could stand.
 */
#ifdef __clang__
#define __KDEFER_IGNORE_DROPPED_CONST \
	_Pragma("GCC diagnostic ignored \"-Wincompatible-pointer-types-discards-qualifiers\"")
#else
#define __KDEFER_IGNORE_DROPPED_CONST _Pragma("GCC diagnostic ignored \"-Wdiscarded-qualifiers\"")
#endif
#define __kdefer_allow_dropped_const() \
	({ _Pragma("GCC diagnostic push") __KDEFER_IGNORE_DROPPED_CONST; })
#define __kdefer_end_allowance() ({ _Pragma("GCC diagnostic pop"); })

/* A per-CPU pointer may have an address space of its own, and then it keeps its type. */
#define __kdefer_is_plain_pointer(type)						\
	(__kdefer_is_pointer(*(typeof(type) *)8) &&				\
	 (!__same_type(type, void __percpu *) || __same_type(type, void *)))

#define __kdefer_pointer_as(pointer, type) \
	typeof(__builtin_choose_expr(__kdefer_is_plain_pointer(type), (pointer)0, \
				     *(typeof(type) *)8))

/*
 * After a recovery, the cleanup function of a __free() reads its variable.  The recovery has
 * put old values back in the registers, so the variable must live in memory.  gcc sees to that
 * if the address escapes anywhere, as it does in the cleanup function, but clang must be told
 * at the declaration.
 */
#ifdef __clang__
#define __kdefer_in_memory __attribute__((__annotate__("kdefer")))
#else
#define __kdefer_in_memory
#endif

#undef DEFINE_FREE
#define DEFINE_FREE(name, type, release)					\
	typedef __kdefer_pointer_as(void *, type) __tracking_needs_DEFINE_FREE_for__##name; \
	typedef __kdefer_pointer_as(const volatile void *, type) __kdefer_value__##name; \
	static __always_inline void __free_##name(void *variable)		\
	{									\
		type _T = *(typeof(_T) *)variable;				\
										\
		release;							\
	}									\
	static __always_inline void __kdefer_free__##name(void *variable)	\
	{									\
		barrier_data(variable);						\
		__kdefer_end_free(__builtin_frame_address(0));			\
		__free_##name(variable);					\
	}

/*
 * The marker must be linked after the value has been found, which may panic or leave
 * the function.  C does not say which side of an assignment comes first, but gcc and
 * clang both finish an inner assignment before they start on the outer one.
 */
#undef __free
#define __free(name)								\
	__cleanup(__kdefer_free__##name) __kdefer_in_memory =			\
	__kdefer_through_marker("__free(" #name ")", __tracking_needs_DEFINE_FREE_for__##name) = \
	*(__kdefer_end_allowance(), &(__kdefer_value__##name){ 0 })

#define __kdefer_through_marker(name, type)					\
	*(__kdefer_allow_dropped_const(),					\
	  (type *)__kdefer_begin_free(&(struct kdefer_marker){}, __kdefer_frame_or_null(), \
				      __kdefer_marker_site(name), &(type){ 0 }))

#endif /* _LINUX_KDEFER_IMPL_SCOPES_H */

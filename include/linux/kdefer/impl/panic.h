/* SPDX-License-Identifier: GPL-2.0 */
/* The entry points that raise and stop panics. */
#ifndef _LINUX_KDEFER_IMPL_PANIC_H
#define _LINUX_KDEFER_IMPL_PANIC_H

#include <linux/kdefer/impl/task.h>
#include <linux/kdefer/types.h>

/*
 * None of these returns.  objtool cannot learn that of a function in another
 * module, so they are declared as returning, and a trap follows each call.
 */
#define __kpanic_never_returns(call) ({ call; __builtin_trap(); })

__printf(6, 7) void __kpanic_format(const char *file, int line, long err, const char *type,
				    const void *value, const char *fmt, ...);
void __kpanic_sized(const char *file, int line, enum kpanic_kind kind, long err,
		    const char *text, size_t length);
void __kpanic_throw(const char *file, int line, const char *type, const void *value);
void __kpanic_again(const char *file, int line, const struct kpanic *panic);
void __kpanic_exit(const char *file, int line, long code);
void __kpanic_address(const char *file, int line, unsigned long addr, bool write);
void __kpanic_bounds(const char *file, int line, u64 index, bool index_signed,
		     u64 length, bool length_signed);
void __kpanic_stack(const char *file, int line, size_t need);

/* This one does return, if the function is to report -ENOMEM itself. */
void __kpanic_no_record(const struct kdefer_site *site);

/* People end a message with a newline, as they would for printk(), and this leaves that out. */
static __always_inline size_t __kpanic_kept_length(const char *text, size_t length)
{
	if (length >= KPANIC_MSG_SIZE)
		length = KPANIC_MSG_SIZE - 1;
	return length - (length && text[length - 1] == '\n');
}

/* The text is a literal, so its length costs nothing at run time. */
#define __kpanic_text(file, line, kind, err, text) \
	__kpanic_sized(file, line, kind, err, text, __kpanic_kept_length(text, __builtin_strlen(text)))

#define __kpanic_here(entry, ...) \
	__kpanic_never_returns(entry(__FILE__, __LINE__, __VA_ARGS__))

#define __kpanic_explicit(err, text) __kpanic_here(__kpanic_text, KPANIC_EXPLICIT, err, text)

/* This is true if the compiler can see that @fmt needs no formatting. */
#ifdef __CHECKER__
#define __kpanic_is_text(fmt) false
#else
#define __kpanic_is_text(fmt) \
	(__builtin_constant_p(!__builtin_strchr(fmt, '%')) && !__builtin_strchr(fmt, '%'))
#endif

int __kpanic_try_tracked(int (*fn)(void *), void *arg, struct kpanic *caught);

const struct kpanic *__kpanic_recover(struct kpanic *panic);
void __kpanic_recover_errno(struct kdefer_record *rec, struct kpanic *panic);
void *__kpanic_catch(struct kpanic *panic, const char *type);
void *__kpanic_value(const struct kpanic *panic, const char *type);

/*
 * A deferred body has a parameter of this name: a pointer to const unless the
 * body may recover.  Elsewhere the macros find this declaration, and can say
 * what is wrong.  No such object exists.
 */
extern void *__kdefer_panic;

#define __kdefer_assert_recovering(who)						\
	static_assert(__same_type(__kdefer_panic, struct kpanic *),		\
		      who " works only directly in a DEFINE_KDEFER_RECOVER body")

#endif /* _LINUX_KDEFER_IMPL_PANIC_H */

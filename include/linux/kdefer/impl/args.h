/* SPDX-License-Identifier: GPL-2.0 */
/* Counting a macro's arguments, and going through those that are "type, name" pairs. */
#ifndef _LINUX_KDEFER_IMPL_ARGS_H
#define _LINUX_KDEFER_IMPL_ARGS_H

#include <linux/build_bug.h>
#include <linux/compiler.h>

/*
 * __kdefer_count() gives the number of its arguments, up to twenty.  __kdefer_any() gives 1 if
 * it has any, and else 0.  Each result is a single token, so it can be pasted.
 */
#define __kdefer_count(...)							\
	__kdefer_22nd(, ##__VA_ARGS__, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11,	\
		      10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define __kdefer_any(...)							\
	__kdefer_22nd(, ##__VA_ARGS__, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,		\
		      1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0)
#define __kdefer_22nd(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10,		\
		      _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, n, ...) n

/* Gives the name of the macro that is @prefix followed by the number of arguments. */
#define __kdefer_by_count(prefix, ...) __PASTE(prefix, __kdefer_count(__VA_ARGS__))

/* Gives the optional argument of a macro, or @fallback if there is none. */
#define __kdefer_or(fallback, ...) \
	__kdefer_by_count(__kdefer_or_, __VA_ARGS__)(fallback, __VA_ARGS__)
#define __kdefer_or_0(fallback, none) fallback
#define __kdefer_or_1(fallback, given) given

/* Gives m(type, name) for each pair, with nothing between them. */
#define __kdefer_each(m, ...) __kdefer_by_count(__kdefer_each_, __VA_ARGS__)(m, __VA_ARGS__)
#define __kdefer_each_0(m, none)
#define __kdefer_each_2(m, t, a) m(t, a)
#define __kdefer_each_4(m, t, a, u, b) m(t, a) m(u, b)
#define __kdefer_each_6(m, t, a, u, b, v, c) m(t, a) m(u, b) m(v, c)
#define __kdefer_each_8(m, t, a, u, b, v, c, w, d) m(t, a) m(u, b) m(v, c) m(w, d)

/* Only entries have more than four pairs. */
#define __kdefer_each_10(m, t, a, ...) m(t, a) __kdefer_each_8(m, __VA_ARGS__)
#define __kdefer_each_12(m, t, a, u, b, ...) m(t, a) m(u, b) __kdefer_each_8(m, __VA_ARGS__)
#define __kdefer_each_14(m, t, a, ...) m(t, a) __kdefer_each_12(m, __VA_ARGS__)
#define __kdefer_each_16(m, t, a, u, b, ...) m(t, a) m(u, b) __kdefer_each_12(m, __VA_ARGS__)

/* Gives m(type, name) for each pair, with commas between them, or @empty if there is no pair. */
#define __kdefer_list(m, empty, ...) \
	__kdefer_by_count(__kdefer_list_, __VA_ARGS__)(m, empty, __VA_ARGS__)
#define __kdefer_list_0(m, empty, none) empty
#define __kdefer_list_2(m, empty, t, a) m(t, a)
#define __kdefer_list_4(m, empty, t, a, u, b) m(t, a), m(u, b)
#define __kdefer_list_6(m, empty, t, a, u, b, v, c) m(t, a), m(u, b), m(v, c)
#define __kdefer_list_8(m, empty, t, a, u, b, v, c, w, d) m(t, a), m(u, b), m(v, c), m(w, d)
#define __kdefer_list_10(m, empty, t, a, ...) m(t, a), __kdefer_list_8(m, , __VA_ARGS__)
#define __kdefer_list_12(m, empty, t, a, u, b, ...) \
	m(t, a), m(u, b), __kdefer_list_8(m, , __VA_ARGS__)
#define __kdefer_list_14(m, empty, t, a, ...) m(t, a), __kdefer_list_12(m, , __VA_ARGS__)
#define __kdefer_list_16(m, empty, t, a, u, b, ...) \
	m(t, a), m(u, b), __kdefer_list_12(m, , __VA_ARGS__)

/* DEFINE_KDEFER_FN() and DEFINE_KDEFER_ENTRY() get only types.  These add a name to each. */
#define __kdefer_pairs_0()
#define __kdefer_pairs_1(t) t, __kdefer_a
#define __kdefer_pairs_2(t, u) t, __kdefer_a, u, __kdefer_b
#define __kdefer_pairs_3(t, u, v) t, __kdefer_a, u, __kdefer_b, v, __kdefer_c
#define __kdefer_pairs_4(t, u, v, w) t, __kdefer_a, u, __kdefer_b, v, __kdefer_c, w, __kdefer_d
#define __kdefer_pairs_5(t, ...) t, __kdefer_e, __kdefer_pairs_4(__VA_ARGS__)
#define __kdefer_pairs_6(t, u, ...) t, __kdefer_e, u, __kdefer_f, __kdefer_pairs_4(__VA_ARGS__)
#define __kdefer_pairs_7(t, ...) t, __kdefer_g, __kdefer_pairs_6(__VA_ARGS__)
#define __kdefer_pairs_8(t, u, ...) t, __kdefer_g, u, __kdefer_h, __kdefer_pairs_6(__VA_ARGS__)

#define __kdefer_assert_pairs(...)						\
	static_assert(__kdefer_count(__VA_ARGS__) % 2 == 0 &&			\
		      __kdefer_count(__VA_ARGS__) <= 8,				\
		      "write each argument as: type, name (at most four; pass more in a struct)")

/* Gives the type that a parameter really has: no qualifier, and a pointer for an array. */
#define __kdefer_value_type(type) typeof(((void)0, *(typeof(type) *)8))

/* These are the m() that __kdefer_each() and __kdefer_list() are used with. */
#define __kdefer_member(type, name) __kdefer_value_type(type) name;
#define __kdefer_param(type, name) __kdefer_value_type(type) name
#define __kdefer_declared(type, name) typeof(type) name
#define __kdefer_then_declared(type, name) , typeof(type) name
#define __kdefer_name(type, name) name
#define __kdefer_designated(type, name) .name = name,
#define __kdefer_field(type, name) __kdefer_args->name
#define __kdefer_then_field(type, name) , __kdefer_args->name

#endif /* _LINUX_KDEFER_IMPL_ARGS_H */

/* SPDX-License-Identifier: GPL-2.0 */
/* Walking the "type, name" pairs of a macro's arguments. */
#ifndef _LINUX_KDEFER_IMPL_ARGS_H
#define _LINUX_KDEFER_IMPL_ARGS_H

#include <linux/build_bug.h>
#include <linux/compiler.h>

#define __kdefer_count(...) \
	__kdefer_14th(, ##__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define __kdefer_any(...) \
	__kdefer_14th(, ##__VA_ARGS__, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0)
#define __kdefer_14th(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, n, ...) n

/* The name of the macro that is @prefix followed by the number of arguments. */
#define __kdefer_by_count(prefix, ...) __PASTE(prefix, __kdefer_count(__VA_ARGS__))

/* The optional argument of a macro, or @fallback. */
#define __kdefer_or(fallback, ...) \
	__kdefer_by_count(__kdefer_or_, __VA_ARGS__)(fallback, __VA_ARGS__)
#define __kdefer_or_0(fallback, none) fallback
#define __kdefer_or_1(fallback, given) given

/* m(type, name) for each pair, with sep() between them; @none if there is none. */
#define __kdefer_join(m, sep, none, ...) \
	__kdefer_by_count(__kdefer_join_, __VA_ARGS__)(m, sep, none, __VA_ARGS__)
#define __kdefer_join_0(m, sep, none, ...) none
#define __kdefer_join_2(m, sep, none, t, a) m(t, a)
#define __kdefer_join_4(m, sep, none, t, a, ...) \
	m(t, a) sep() __kdefer_join_2(m, sep, none, __VA_ARGS__)
#define __kdefer_join_6(m, sep, none, t, a, ...) \
	m(t, a) sep() __kdefer_join_4(m, sep, none, __VA_ARGS__)
#define __kdefer_join_8(m, sep, none, t, a, ...) \
	m(t, a) sep() __kdefer_join_6(m, sep, none, __VA_ARGS__)

#define __kdefer_comma() ,
#define __kdefer_nothing()

#define __kdefer_each(m, ...) __kdefer_join(m, __kdefer_nothing, __kdefer_nothing(), __VA_ARGS__)
#define __kdefer_list(m, none, ...) __kdefer_join(m, __kdefer_comma, none, __VA_ARGS__)
#define __kdefer_values(m, ...) __kdefer_list(m, __kdefer_nothing(), __VA_ARGS__)

#define __kdefer_assert_pairs(...)						\
	static_assert(__kdefer_count(__VA_ARGS__) % 2 == 0 &&			\
		      __kdefer_count(__VA_ARGS__) <= 8,				\
		      "write each argument as: type, name (at most four; pass more in a struct)")

/* The type that a parameter has: no qualifier, and a pointer for an array. */
#define __kdefer_value_type(type) typeof(((void)0, *(typeof(type) *)8))

/* What the walks above make of a pair. */
#define __kdefer_member(type, name) __kdefer_value_type(type) name;
#define __kdefer_param(type, name) __kdefer_value_type(type) name
#define __kdefer_declared(type, name) typeof(type) name
#define __kdefer_then_declared(type, name) , typeof(type) name
#define __kdefer_name(type, name) name
#define __kdefer_field(type, name) __kdefer_args->name
#define __kdefer_then_field(type, name) , __kdefer_args->name

#endif /* _LINUX_KDEFER_IMPL_ARGS_H */

// SPDX-License-Identifier: GPL-2.0

// The types and conversions of values.h, in Go.  A pointer that a program only
// passes and returns is an int64 here, as it may hold an errno.

package main

type small struct {
	a int8
	b int32
}

type large struct{ a, b, c int64 }

type boxed struct{ target *int32 }

func make_s8(n int32) int8       { return int8(n) }
func make_short(n int32) int16   { return int16(n * 259) }
func make_u32(n int32) uint32    { return uint32(n) }
func make_bool(n int32) bool     { return n&1 != 0 }
func make_long(n int32) int64    { return int64(n) * 0x100000003 }
func make_pointer(n int32) int64 { return make_long(n) }
func make_small(n int32) small   { return small{int8(n), n + 1} }
func make_large(n int32) large   { return large{int64(n), int64(n + 1), int64(n + 2)} }

func fold_s8(v int8) int32       { return int32(v) }
func fold_short(v int16) int32   { return int32(v) }
func fold_u32(v uint32) int32    { return int32(v) }
func fold_long(v int64) int32    { return int32(v + (v>>32)*2) }
func fold_pointer(v int64) int32 { return fold_long(v) }
func fold_small(v small) int32   { return int32(v.a) + v.b*2 }
func fold_large(v large) int32   { return int32(v.a + v.b*3 + v.c*5) }

func fold_bool(v bool) int32 {
	if v {
		return 1
	}
	return 0
}

func box(target *int32) boxed { return boxed{target} }

// Go may move a stack, so a pointer into one has to remain a pointer.
func to_number(target *int32) *int32   { return target }
func from_number(number *int32) *int32 { return number }

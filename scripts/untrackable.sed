# SPDX-License-Identifier: GPL-2.0
# Finds the uses of __free() that do not compile under KDEFER_TRACK, and prints
# for each its line number and then what to write instead.

# Strings, comments and directives may speak of __free() as they like.
/^[[:space:]]*(#|\*)/d
s/"([^"\\]|\\.)*"//g
s,/\*([^*]|\*+[^*/])*\*+/,,g
s,/[/*].*,,

/\b__free\([[:alnum:]_]+\)[[:space:]]*=[[:space:]]*\{/ {
	=
	c with KDEFER_TRACK, a __free() variable cannot start as "{ ... }"; write "= (struct type){ ... }", or use kdefer_free()
}

/\b__free\([[:alnum:]_]+\)[[:space:]]*[*[:alpha:]_]/ {
	=
	c with KDEFER_TRACK, __free() must come last before the "="; write "type *name __free(...) = value"
}

# SPDX-License-Identifier: GPL-2.0
# Finds each plain return after a KDEFER_FRAME(type), and prints its line number and
# then what to write instead.  The compiler refuses it too, but cannot name its line.

# Strings, comments, directives and macros may say "return" as they like.
/^[[:space:]]*(#|\*)|\\$/d
s/"([^"\\]|\\.)*"//g
s,/\*([^*]|\*+[^*/])*\*+/,,g
s,/[/*].*,,

/^[[:space:]]+KDEFER_FRAME\([^)][^}]*$/,/^\}/ {
	/\breturn\b/ {
		=
		c this return comes after KDEFER_FRAME(type); write kreturn()
	}
}

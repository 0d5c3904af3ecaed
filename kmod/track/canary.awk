# SPDX-License-Identifier: GPL-2.0
# Reads the assembly of canary.c, and fails unless each of its functions calls its stand-in.

function end_function() {
	if (waiting) {
		sub(/.*__/, "", name)
		printf "kdefer does not support this kernel: line %s of canary.c or of stand_ins.h calls no stand-in %s\n",
		       name, wanted >"/dev/stderr"
		failed = 1
	}
	waiting = 0
}

# The compiler may split a function, and names the other parts with a dot.
/^[A-Za-z_][A-Za-z0-9_$]*:/ {
	end_function()
	name = $1
	sub(/:.*/, "", name)
	wanted = name
	waiting = sub(/^reaches__/, "", wanted) && sub(/__[0-9]+$/, "", wanted)
	seen += waiting
}

waiting && index($0, "__kdefer_track__" wanted) {
	waiting = 0
}

END {
	end_function()
	exit failed || !seen
}

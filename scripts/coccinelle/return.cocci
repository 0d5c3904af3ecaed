// SPDX-License-Identifier: GPL-2.0
// Prints a "return" fact for each plain return after a KDEFER_FRAME() with a type.

@void_frame@
position p;
@@
KDEFER_FRAME@p();

@plain exists@
position frame != void_frame.p;
expression value;
position p;
@@
KDEFER_FRAME@frame(...);
... when any
return@p value;

@script:python@
p << plain.p;
@@
fact("return", p)

// SPDX-License-Identifier: GPL-2.0
// Prints a "return" fact for each plain return after a KDEFER_FRAME() with a type, and
// a "void_frame" and a "void_return" fact for their counterparts without one.

@void_frame@
position p;
@@
KDEFER_FRAME@p();

@script:python@
p << void_frame.p;
@@
fact("void_frame", p)

@without_value@
position p;
@@
return@p;

@script:python@
p << without_value.p;
@@
fact("void_return", p)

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

// SPDX-License-Identifier: GPL-2.0
// A plain return that is reached from a frame with a result.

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

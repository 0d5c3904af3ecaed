// SPDX-License-Identifier: GPL-2.0
// Prints a "held" fact for each call between a foo_lock() and its foo_unlock().  The
// fact runs from the lock to that call.  At run time kdefer sees the kernel's own
// locks, but not one that a module makes by hand, which only its name gives away.

@candidate@
identifier enter : script:python() { matches(enter, "_lock(_shared)?$|^lock_") };
position p;
@@
enter@p(...)

@script:python matching_unlock@
enter << candidate.enter;
leave;
@@
coccinelle.leave = cocci.make_ident("unlock".join(enter.rsplit("lock", 1)))

@between exists@
identifier candidate.enter, matching_unlock.leave, f;
position candidate.p, c;
@@
enter@p(...);
... when != leave(...)
    when any
f@c(...)
... when any
leave(...);

@script:python@
leave << matching_unlock.leave;
p << candidate.p;
c << between.c;
@@
fact("held", p, leave, to=start(c))

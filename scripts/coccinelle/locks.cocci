// SPDX-License-Identifier: GPL-2.0
// Each call that is reached with a lock held, on a path with no plain unlock.

@held exists@
identifier lock =~ "^((rt_|ww_)?mutex_lock(_io)?|(raw_spin|spin|read|write|write_seq)_?lock(_bh|_irq|_irqsave)?|down(_read|_write)?|srcu_read_lock|local_irq_save)(_nested)?$";
identifier may_fail =~ "^(mutex_lock|down|down_read|down_write)_(interruptible|killable)$";
identifier check =~ "^k(check|must)$";
identifier unlock =~ "unlock|^up(_read|_write)?$|^local_irq_restore$";
identifier f;
expression object;
position p, c;
@@
\( lock@p(object, ...) \| check(may_fail@p(object)) \)
... when != unlock(object, ...)
    when any
f@c(...)

@script:python@
object << held.object;
p << held.p;
c << held.c;
@@
fact("held", p, detail=object, to=start(c))

// A lock that can fail is held once the branch for its failure is past.

@checked exists@
identifier may_fail =~ "^(mutex_lock|down|down_read|down_write)_(interruptible|killable)$";
identifier trylock =~ "^(mutex|raw_spin|spin|read|write|down_read|down_write)_trylock";
identifier unlock =~ "unlock|^up(_read|_write)?$";
identifier f;
expression object, err;
statement failure;
position p, c;
@@
(
if (\( may_fail@p(object) \| may_fail@p(object) < 0 \| !trylock@p(object, ...) \)) failure
|
err = may_fail@p(object);
if (\( err \| err < 0 \)) failure
)
... when != unlock(object, ...)
    when any
f@c(...)

@script:python@
object << checked.object;
p << checked.p;
c << checked.c;
@@
fact("held", p, detail=object, to=start(c))

@tried exists@
identifier trylock =~ "^(mutex|raw_spin|spin|read|write|down_read|down_write)_trylock";
identifier unlock =~ "unlock|^up(_read|_write)$";
identifier f;
expression object;
position p, c;
@@
if (trylock@p(object, ...)) {
	... when != unlock(object, ...)
	    when any
	f@c(...)
	... when any
}

@script:python@
object << tried.object;
p << tried.p;
c << tried.c;
@@
fact("held", p, detail=object, to=start(c))

// With no object to go by, the name says which call ends the section.

@section@
identifier enter =~ "^(rcu_read_lock(_bh|_sched)?|(preempt|migrate|local_bh|local_irq)_disable)$";
position p;
@@
enter@p()

@script:python pair@
enter << section.enter;
leave;
@@
coccinelle.leave = cocci.make_ident(enter.replace("lock", "unlock").replace("disable", "enable"))

@inside exists@
identifier section.enter, pair.leave, f;
position section.p, c;
@@
enter@p()
... when != leave()
    when any
f@c(...)

@script:python@
leave << pair.leave;
p << section.p;
c << inside.c;
@@
fact("held", p, leave, to=start(c))

// Any other function is a lock if its name has an "unlock" that comes later.

@candidate@
identifier enter =~ "_lock$|^lock_";
position p;
@@
enter@p(...)

@script:python twin@
enter << candidate.enter;
leave;
@@
coccinelle.leave = cocci.make_ident("unlock".join(enter.rsplit("lock", 1)))

@between exists@
identifier candidate.enter, twin.leave, f;
position candidate.p, c;
@@
enter@p(...);
... when != leave(...)
    when any
f@c(...)
... when any
leave(...);

@script:python@
leave << twin.leave;
p << candidate.p;
c << between.c;
@@
fact("held", p, leave, to=start(c))

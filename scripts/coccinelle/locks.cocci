// SPDX-License-Identifier: GPL-2.0
// Prints a "held" fact for each call that can be reached from a lock
// without passing a plain unlock.  The fact runs from the lock to that place.

@held exists@
identifier lock : script:python() { matches(lock, "^((rt_|ww_)?mutex_lock(_io)?|(raw_spin|spin|read|write|write_seq)_?lock(_bh|_irq|_irqsave)?|down(_read|_write)?|srcu_read_lock|local_irq_save|inode_lock(_shared)?|lock_sock)(_nested)?$") };
identifier may_fail : script:python() { matches(may_fail, "^(mutex_lock|down|down_read|down_write)_(interruptible|killable)$") };
identifier check : script:python() { matches(check, "^k(check|must)$") };
identifier unlock : script:python() { matches(unlock, "unlock|^up(_read|_write)?$|^local_irq_restore$|^release_sock$") };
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
identifier may_fail : script:python() { matches(may_fail, "^(mutex_lock|down|down_read|down_write)_(interruptible|killable)$") };
identifier trylock : script:python() { matches(trylock, "^(mutex|raw_spin|spin|read|write|down_read|down_write)_trylock") };
identifier unlock : script:python() { matches(unlock, "unlock|^up(_read|_write)?$") };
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
identifier trylock : script:python() { matches(trylock, "^(mutex|raw_spin|spin|read|write|down_read|down_write)_trylock") };
identifier unlock : script:python() { matches(unlock, "unlock|^up(_read|_write)$") };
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

// Calls such as rcu_read_lock() take no object, so the name of the call that ends
// the section is derived from the name of the one that begins it.

@section@
identifier enter : script:python() { matches(enter, "^(rcu_read_lock(_bh|_sched)?|rtnl_lock|(preempt|migrate|local_bh|local_irq)_disable)$") };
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

// Any other foo_lock() counts as a lock if the function later calls foo_unlock().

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

// SPDX-License-Identifier: GPL-2.0
// Finds the variables that have a clean-up.  A "class" fact is a declaration, an
// "iterator" a scoped loop, a "bare" fact a variable with a __cleanup() of its own, and
// a "free" fact one with a __free().

@instance@
identifier form : script:python() { matches(form, "^(guard|CLASS|ACQUIRE)$") };
position p;
@@
form@p(...)(...);

@script:python@
form << instance.form;
p << instance.p;
@@
fact("class", p, form)

@scoped exists@
iterator each =~ "scoped";
statement body, whole;
position p, all;
@@
(
each@p(...) body
&
whole@all
)

@script:python@
each << scoped.each;
p << scoped.p;
all << scoped.all;
@@
if each != "kdefer_scoped_guard":
    fact("iterator", p, each, to=end(all))

// macros.def expands scoped_guard() to a loop.  Expanded text has no position, so
// this rule takes the position of the class's name.

@guarded exists@
identifier each : script:python() { matches(each, "^__scoped_(cond_)?guard$") };
identifier kind;
statement body, whole;
position p, all;
@@
(
while (each(kind@p)) body
&
whole@all
)

@script:python@
each << guarded.each;
p << guarded.p;
all << guarded.all;
@@
fact("iterator", p, str(each).lstrip("_"), to=end(all))

@bare@
identifier x;
type T;
position p;
@@
T x@p = <+... __cleaned_by(...) ...+>;

@script:python@
x << bare.x;
p << bare.p;
@@
fact("bare", p, x)

@variable@
identifier x;
type T;
position p;
@@
T x@p = <+... __freed_by(...) ...+>;

@script:python@
x << variable.x;
p << variable.p;
@@
fact("free", p, x)

// SPDX-License-Identifier: GPL-2.0
// Finds what is needed to spot a dangling pointer: each "local" variable, each use
// of an "array", and each "argument" of a kdefer().

@automatic@
identifier x;
type T;
position p;
@@
(
static T x;
|
static T x = ...;
|
T x@p;
|
T x@p = ...;
)

@script:python@
x << automatic.x;
p << automatic.p;
@@
fact("local", p, x)

@declared@
declarer form : script:python() { matches(form, "^(DECLARE_|DEFINE_)") };
identifier head =~ "^H?LIST_HEAD$";
identifier x;
position p;
@@
(
form(x@p, ...);
|
head(x@p);
)

@script:python@
x << declared.x;
p << declared.p;
@@
fact("local", p, x)

@counter exists@
identifier x;
type T;
statement body, whole;
position p, all;
@@
(
for (T x@p = ...; ...; ...) body
&
whole@all
)

@script:python@
x << counter.x;
p << counter.p;
all << counter.all;
@@
fact("local", p, x, to=end(all))

@array@
type T;
T[] a;
position p;
@@
a@p

@script:python@
a << array.a;
p << array.p;
@@
fact("array", p, a)

@given@
identifier form : script:python() { matches(form, "^kdefer(_on_error|_named)?$") };
expression what, arg;
position p;
@@
form@p(what, ..., arg, ...)

@script:python@
arg << given.arg;
p << given.p;
@@
fact("argument", p, arg)

@copied exists@
identifier form, pointer;
expression value, other;
position given.p;
@@
pointer = value
... when != pointer = other
    when any
form@p(..., pointer, ...)

@script:python@
value << copied.value;
p << given.p;
@@
fact("argument", p, value)

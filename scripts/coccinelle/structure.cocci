// SPDX-License-Identifier: GPL-2.0
// Describes the shape of each function: its blocks, its calls, the calls that it
// defers, and whether it is static.

@block@
statement list body;
position open, close;
@@
{@open body }@close

@script:python@
open << block.open;
close << block.close;
@@
fact("block", open, to=end(close))

@call@
identifier f;
position p;
@@
f@p(...)

@script:python@
f << call.f;
p << call.p;
@@
fact("call", p, f)

@private@
identifier f;
position p;
@@
static f@p(...) { ... }

@script:python@
f << private.f;
p << private.p;
@@
fact("static", p, f)

@deferral@
identifier form : script:python() { matches(form, "^kdefer(_on_error|_scoped)?$") };
identifier what, handle;
position p;
@@
(
form@p(what, ...)
|
kdefer_named@p(handle, what, ...)
)

@script:python@
what << deferral.what;
p << deferral.p;
@@
fact("deferral", p, what)

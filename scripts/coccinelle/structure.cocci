// SPDX-License-Identifier: GPL-2.0
// Describes the shape of each function: its blocks, its calls, its dereferences, the
// calls that it defers, and whether it is static.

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

// A "touch" is a dereference, unless it is also an "address", which reads no memory.

@touch@
expression pointer;
identifier member;
position p;
@@
\( pointer->@p member \| *@p pointer \)

@script:python@
p << touch.p;
@@
fact("touch", p)

@address@
expression pointer, index;
identifier member, inner, how;
position p;
@@
\( &(pointer->@p member) \| &(pointer->@p member.inner) \| &(pointer->@p member[index])
\| sizeof(pointer->@p member) \| sizeof(*@p pointer) \| *@p __freed_by(how) \)

@script:python@
p << address.p;
@@
fact("address", p)

@tried_function@
identifier f;
position p;
@@
kpanic_try@p(f, ...)

@script:python@
f << tried_function.f;
p << tried_function.p;
@@
fact("tried", p, f)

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
expression list args;
position p;
@@
(
form@p(what, args)
|
kdefer_named@p(handle, what, args)
)

@script:python@
what << deferral.what;
args << deferral.args;
p << deferral.p;
@@
fact("deferral", p, what, args.elements[0] if args.elements else "")

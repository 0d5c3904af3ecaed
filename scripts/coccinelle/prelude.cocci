// SPDX-License-Identifier: GPL-2.0
// Whether a call can panic depends on other functions and other files, and a
// rule sees one function.  So the rules print facts, which lab/coccicheck joins.

@initialize:python@
@@

import json

def start(where):
    return int(where[0].line), int(where[0].column)

def end(where):
    return int(where[0].line_end), int(where[0].column_end)

def fact(kind, where, name="", detail="", to=(0, 0)):
    print("fact", json.dumps([kind, where[0].file, where[0].current_element,
                              start(where), str(name), str(detail), to]))

// SPDX-License-Identifier: GPL-2.0
// Defines fact(), which the other rules call.  Whether a call can panic depends on
// other functions and files, but a rule sees one function.  So the rules only print
// facts, and scripts/harness/coccicheck joins them.

@initialize:python@
@@

import json
import re

# How "=~" reads a group or an alternative depends on how spatch was built, so
# the rules match such patterns with this.
def matches(name, pattern):
    return bool(re.search(pattern, str(name)))

def start(where):
    return int(where[0].line), int(where[0].column)

def end(where):
    return int(where[0].line_end), int(where[0].column_end)

def fact(kind, where, name="", to=(0, 0)):
    print("fact", json.dumps([kind, where[0].file, where[0].current_element,
                              start(where), str(name), to]))

# SPDX-License-Identifier: GPL-2.0
"""make shell: gives a prompt in the demo's guest, or with the module in M."""

import os

from ..coccicheck.command import client_folder
from ..machines.cbor import cbor_guest
from ..machines.own_module import own_guest
from .demo import chosen_kernel

PROMPT = "ENV=/tmp/rc setsid cttyhack sh -i || true"
WITH_EXAMPLE = f"""
insmod kdefer.ko
insmod cbor.ko
cat <<END
kdefer.ko and cbor.ko are loaded. Try:
    send 83010203
    send 8301
    cat /sys/kernel/debug/kdefer/history
"exit" powers off.
END
cat lib.sh cbor.sh >/tmp/rc
{PROMPT}
"""
WITH_OWN_MODULE = f"""
cat <<END
These are loaded, from /work:$loaded
/sys/kernel/debug/kdefer/history lists the panics, and "exit" powers off.
END
cp lib.sh /tmp/rc
{PROMPT}
"""


def main() -> int:
    if os.environ.get("M"):
        folder = client_folder()
        own_guest("shell", chosen_kernel(), folder, WITH_OWN_MODULE).attach()
    else:
        cbor_guest("shell", chosen_kernel(), WITH_EXAMPLE).attach()
    return 0

# SPDX-License-Identifier: GPL-2.0
"""make shell: gives a prompt in the demo's guest."""

from ..machines.cbor import cbor_guest
from .demo import chosen_kernel

SCRIPT = """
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
ENV=/tmp/rc setsid cttyhack sh -i || true
"""


def main() -> int:
    cbor_guest("shell", chosen_kernel(), SCRIPT).attach()
    return 0

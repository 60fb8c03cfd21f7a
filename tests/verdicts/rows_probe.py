# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Verdicts of probes on a simulated Clos. tests/probe/test_inference.c has more shapes."""

import sys
from pathlib import Path

from table import Row

sys.path.append(str(Path(__file__).resolve().parents[1] / "probe"))
from simulated import ANY, Clos, loss  # noqa: E402

CLOS = Clos()
UPLINK = CLOS.leaf(2), CLOS.spine(1)
# The second word of an address is its node.
NAMES_UPLINK = rf'"links": \[\{{"from": \["fd00:[0:]*{UPLINK[0]:x}:[^]]*\], "to": \["fd00:[0:]*{UPLINK[1]:x}:[^]]*\]\}}\]'


def probed(*faults, **settings):
    return lambda _: CLOS.probe(*faults, **settings)


ROWS = [
    Row("a host that no probe reaches; one that is too busy to count them", "unreachable", "critical", "unknown",
        probed(loss((ANY, 7), 1)), probed(busy_host=7), r'"hosts": \["gpu7"\]'),
    Row("a lossy uplink; a slight loss on every link", "packets_lost", "critical", "unknown",
        probed(loss(UPLINK, 0.05)), probed(loss((ANY, ANY), 1e-4)), NAMES_UPLINK),
    Row("a lossy spine; one that answers no trace", "packets_lost", "critical", "switch",
        probed(loss((CLOS.spine(1), ANY), 0.05)), probed(silent_router=CLOS.spine(1)), "on all its links"),
    Row("an uplink with a small MTU; a fabric that sprays", "large_packets_lost", "critical", "switch",
        probed(loss(UPLINK, large=1)), probed(sprays=True), NAMES_UPLINK),
    Row("an uplink that drops the job's class; a fabric that drops the other class everywhere",
        "class_lost", "critical", "switch",
        probed(loss(UPLINK, 1, other=0)), probed(loss((ANY, ANY), other=0.01)), NAMES_UPLINK),
    Row("a leaf with an uplink down; a spine that answers no trace", "uplinks_missing", "warning", "unknown",
        probed(unrouted=UPLINK), probed(silent_router=CLOS.spine(1)), NAMES_UPLINK),
]

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What only the middle of a host's saved snapshots shows."""

import json

from cluster import Cluster, snapshot
from table import Row

ERRORS = "hw_counters/local_ack_timeout_err"
FAILED = "hw_counters/req_transport_retries_exceeded"


def series(*steps):
    """Each step has the keys of a snapshot of gpu02, or of the port c1/1, or that port's raw counters."""
    def run(directory):
        for minute, step in enumerate(steps):
            document = snapshot(2, minute)
            port = document["devices"][1]["ports"][0]
            for key, value in step.items():
                (port["raw"] if "/" in key else port if key in port else document)[key] = value
            # The files are read in the order of their names.
            (directory / f"{minute * 3 % 5}.json").write_text(json.dumps(document))
        return Cluster(directory, 1).check()
    return run


DOWN = {"state": "DOWN", "physical_state": "Polling"}
NEXT_BOOT = {"boot_id": "next"}

ROWS = [
    Row("a port was down in between, or at first", "port_down", "warning", "cable",
        series({}, DOWN, {}), series(DOWN, {}, {}), r'as of .*\["gpu02"\], "device": "c1"'),
    Row("a port was down in between, or as its host booted", "port_down", "warning", "cable",
        series({}, {}, DOWN, {}), series({}, DOWN | NEXT_BOOT, NEXT_BOOT)),
    Row("QPs failed before a reboot, or before the first snapshot", "connections_failed", "warning", "unknown",
        series({}, {FAILED: 3}, NEXT_BOOT), series({FAILED: 3}, {FAILED: 3}, NEXT_BOOT), r"retries_exceeded \+3"),
    Row("errors on both sides of a reset, or only old ones", "timeouts", "warning", "unknown",
        series({ERRORS: 5}, {ERRORS: 45}, {ERRORS: 2}, {ERRORS: 7}), series({ERRORS: 5}, {ERRORS: 5}, {}, {}),
        r"ack_timeouts \+47 or more in 180 s"),
    Row("a link was slow in between, or at first", "link_slow", "warning", "cable",
        series({}, {"rate_bps": 10**11}, {}), series({"rate_bps": 10**11}, {}, {})),
]

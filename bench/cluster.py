#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: cluster.py HWCNT [HOSTS]...

What "hwcnt check --saved" takes for two snapshots of each host, with 8 ports and one bad link.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import scrape

MOST_SECONDS = 5e-3  # of CPU, for each host
MOST_MB = 0.5


def write_hosts(hwcnt: str, root: Path, hosts: int) -> None:
    scrape.PORTS = 8
    scrape.make_tree(root / ".sys", {"counters": scrape.PMA, "hw_counters": scrape.HW_COUNTERS})
    snapshot = json.loads(subprocess.check_output([hwcnt, "show", "--json", "--sysfs", root / ".sys"]))
    before = json.dumps(snapshot | {"host": "HOST", "time_ns": 10**18})
    for device in snapshot["devices"]:
        device["ports"][0]["raw"]["hw_counters/local_ack_timeout_err"] += 500
    snapshot |= {"host": "HOST", "time_ns": 10**18 + 10**10}
    after = json.dumps(snapshot)
    snapshot["devices"][3]["ports"][0]["state"] = "DOWN"
    for host in range(hosts):
        for name, text in ("before", before), ("after", after if host != 17 else json.dumps(snapshot)):
            (root / f"{name}{host}.json").write_text(text.replace("HOST", f"gpu{host}"))


def measure(hwcnt: str, hosts: int) -> bool:
    with tempfile.TemporaryDirectory() as directory:
        write_hosts(hwcnt, Path(directory), hosts)
        with subprocess.Popen([hwcnt, "check", "--json", "--saved", directory], stdout=subprocess.PIPE) as check:
            findings = json.load(check.stdout)["findings"]
            usage = os.wait4(check.pid, 0)[2]
    if [finding["hosts"] for finding in findings if finding["severity"] != "note"] != [["gpu17"]]:
        sys.exit(f"the bad link is not the one finding: {findings}")
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    is_met = seconds <= MOST_SECONDS * hosts and megabytes <= MOST_MB * hosts
    print(f"{hosts:6} hosts  {seconds:5.1f} s  {megabytes:5.0f} MB", "" if is_met else " MISSED")
    return is_met


if __name__ == "__main__":
    results = [measure(sys.argv[1], int(hosts)) for hosts in sys.argv[2:] or (1000, 10000)]
    sys.exit(not all(results))

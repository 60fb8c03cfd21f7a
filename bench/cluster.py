#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: cluster.py HWCNT [HOSTS]...

What "hwcnt check --saved" takes for two snapshots of each host, with 8 RoCE ports and one bad link.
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


def add_setup(root: Path, card: int) -> None:
    """The addresses end in 255.254 and fffe, which each host replaces with its own number."""
    device = f"class/infiniband/mlx5_{card}"
    files = {f"class/net/eth{card}/mtu": 9000, f"{device}/ports/1/link_layer": "Ethernet",
             f"{device}/node_guid": f"0200:0000:{card:04x}:fffe",
             f"{device}/device/hwmon/hwmon0/temp1_input": 60000,
             f"{device}/device/aer_dev_correctable": "TOTAL_ERR_COR 0"}
    for index in range(4):
        files |= {f"{device}/ports/1/gids/{index}":
                  f"fe80::{card}:fffe" if index < 2 else f"::ffff:10.{card}.255.254",
                  f"{device}/ports/1/gid_attrs/ndevs/{index}": f"eth{card}",
                  f"{device}/ports/1/gid_attrs/types/{index}": "RoCE v2" if index % 2 else "IB/RoCE v1"}
    for name, value in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{value}\n")


def of_host(text: str, host: int) -> str:
    text = text.replace("HOST", f"gpu{host}").replace(":fffe", f":{host + 1:04x}")
    return text.replace(".255.254", f".{host // 250}.{host % 250 + 1}")


def write_hosts(hwcnt: str, root: Path, hosts: int) -> None:
    scrape.PORTS = 8
    scrape.make_tree(root / ".sys", {"counters": scrape.PMA, "hw_counters": scrape.HW_COUNTERS})
    for card in range(scrape.PORTS):
        add_setup(root / ".sys", card)
    snapshot = json.loads(subprocess.check_output([hwcnt, "show", "--json", "--sysfs", root / ".sys"]))
    before = json.dumps(snapshot | {"host": "HOST", "time_ns": 10**18})
    for device in snapshot["devices"]:
        device["ports"][0]["raw"]["hw_counters/local_ack_timeout_err"] += 500
    snapshot |= {"host": "HOST", "time_ns": 10**18 + 10**10}
    after = json.dumps(snapshot)
    snapshot["devices"][3]["ports"][0]["state"] = "DOWN"
    for host in range(hosts):
        for name, text in ("before", before), ("after", after if host != 17 else json.dumps(snapshot)):
            (root / f"{name}{host}.json").write_text(of_host(text, host))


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

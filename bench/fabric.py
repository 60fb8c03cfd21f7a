#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: fabric.py BENCH_SWEEP

Sweeps simulated fabrics, in turns with ibqueryerrors. Fails if a ratio misses its target.
"""

import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests/fabric"))
from simulator import Simulator  # noqa: E402
from topology import fat_tree  # noqa: E402


def packets_sent(fabric):
    return int(re.search(r"PortXmitPkts:\.*(\d+)", fabric.run("perfquery", "-x").stdout)[1])


def run_peer(fabric):
    """Its datagrams are counted at the port that they leave by."""
    before, start = packets_sent(fabric), time.monotonic()
    fabric.run("ibqueryerrors", "--counters")
    return time.monotonic() - start, packets_sent(fabric) - before


def measure(program, hosts, turns):
    tree, rows = fat_tree(hosts, radix=40), []
    with Simulator(tree) as fabric, \
            fabric.popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as ours:
        ours.stdout.readline()
        for _ in range(turns):
            print(file=ours.stdin, flush=True)
            nanoseconds, cpu_ns, datagrams, peak = map(int, ours.stdout.readline().split())
            rows.append((nanoseconds / 1e9, cpu_ns / 1e9, datagrams, peak, *run_peer(fabric)))
    seconds, cpu, datagrams, peak, peer_seconds, peer_datagrams = map(median, zip(*rows))
    print(f"{hosts} hosts, {len(tree.rates)} ports: {seconds:.3f} s, {cpu:.3f} s of CPU, "
          f"{datagrams} datagrams, {peak} kB; "
          f"ibqueryerrors {peer_seconds:.3f} s, {peer_datagrams} datagrams", flush=True)
    return len(tree.rates), seconds, peak, seconds / peer_seconds, datagrams / peer_datagrams


def meets(name, ratio, target):
    print(f"{name}: {ratio:.2f}, target {target}{'' if ratio <= target else ', MISSED'}", flush=True)
    return ratio <= target


sweeper = Path(sys.argv[1]).resolve()
ports, took, memory, time_ratio, datagram_ratio = measure(sweeper, 1000, 7)
results = [meets("time, over ibqueryerrors'", time_ratio, 0.5),
           meets("datagrams, over ibqueryerrors'", datagram_ratio, 0.6)]
more_ports, took_more, more_memory, *_ = measure(sweeper, 10000, 3)
results += [meets("time a port, 10,000 hosts over 1,000", took_more / took * ports / more_ports, 1),
            meets("memory a port, the same", more_memory / memory * ports / more_ports, 1)]
sys.exit(not all(results))

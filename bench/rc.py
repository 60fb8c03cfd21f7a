#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: rc.py HWCNT BENCH_MESH

RC on the embedded device: qperf beside its own TCP on loopback, and many QPs beside few. Run it in
a network namespace of its own.
"""

import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial

ROUNDS = 15
SECONDS = "1"
MESSAGES = "200000"
# The client waits for the server, and "quit" ends it.
QPERF = 'qperf >/dev/null 2>&1 & qperf 127.0.0.1 -ws 10 -uu -t "$@" quit || { kill $!; exit 1; }'


def run(*command: str) -> str:
    return subprocess.run([sys.argv[1], "run", "--", *command], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def qperf(*arguments: str) -> float:
    """Returns nanoseconds: a latency, or the time that a megabyte takes."""
    output = run("sh", "-c", QPERF, "sh", SECONDS, *arguments)
    found = re.search(r"(bw|latency) += +([\d.]+)", output)
    if not found or not float(found[2]):
        sys.exit(f"qperf moved nothing: {output}")
    return float(found[2]) if found[1] == "latency" else 1e15 / float(found[2])


def mesh(processes: int, qps: int) -> float:
    return float(run(sys.argv[2], str(processes), str(qps), MESSAGES))


def compare(work: str, ours: Callable[[], float], peer: str, theirs: Callable[[], float],
            target: float) -> bool:
    turns = [(ours(), theirs()) for _ in range(ROUNDS)]
    low, ratio, high = statistics.quantiles([peers / own for own, peers in turns])
    for label, times in zip((work, "  " + peer), zip(*turns)):
        print(f"{label:<60} {statistics.median(times):12.0f} ns")
    verdict = f", target {target:g}" if target else ""
    print(f"{'  that over ours':<60} {ratio:12.2f} x   ({low:.2f} to {high:.2f}){verdict}"
          f"{', MISSED' if ratio < target else ''}", flush=True)
    return ratio >= target


def main() -> int:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    tcp_latency = partial(qperf, "tcp_lat")
    many = partial(mesh, 64, 10000)
    results = [
        compare("a megabyte of rc_rdma_write_bw at 64 KiB",
                partial(qperf, "-m", "64K", "rc_rdma_write_bw"),
                "tcp_bw", partial(qperf, "-m", "64K", "tcp_bw"), 1),
        compare("rc_lat, polling", partial(qperf, "-cp", "1", "rc_lat"), "tcp_lat", tcp_latency, 2),
        compare("rc_lat, sleeping", partial(qperf, "rc_lat"), "tcp_lat", tcp_latency, 0),
        compare("CPU time of a message among 10,000 QPs in 64 processes", many,
                "among 100 QPs in 64 processes", partial(mesh, 64, 100), 0.5),
        compare("the same", many, "among 100 QPs in 2 processes", partial(mesh, 2, 100), 0),
    ]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: rc.py HWCNT BENCH_MESH
       rc.py HWCNT --verbs

RC on the embedded device: qperf beside its own TCP on loopback, and many QPs beside few. With
--verbs, ib_write_bw under "hwcnt stat --verbs" beside itself. Run it in a network namespace of its
own.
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

PERFTEST = """ib_write_bw "$@" >/dev/null & until ss -Hltn | grep -q .; do sleep 0.02; done
ib_write_bw "$@" 127.0.0.1; wait"""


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


def write_small(*prefix: str, signal_one_in: int) -> float:
    """Returns the nanoseconds of one message."""
    return 1e3 / float(run(*prefix, "sh", "-c", PERFTEST, "sh", "-x1", "-F", "-s8", "-n500000",
                           f"-Q{signal_one_in}", "-N", "--output", "message_rate"))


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


def compare_counting(signal_one_in: int, target: float) -> bool:
    stat = sys.argv[1], "stat", "--verbs", "--output", "/dev/null", "--"
    return compare(f"ib_write_bw of 8 bytes, one in {signal_one_in} signalled",
                   partial(write_small, *stat, signal_one_in=signal_one_in), "uncounted",
                   partial(write_small, signal_one_in=signal_one_in), target)


def main() -> int:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    if sys.argv[2] == "--verbs":
        return not all([compare_counting(100, 0.95), compare_counting(1, 0)])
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

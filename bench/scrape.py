#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: scrape.py HWCNT

What a scrape of 512 ports costs "hwcnt export" and node_exporter, which read the same tree.
"""

import http.client
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PORTS = 512
ROUNDS = 15
MIN_CPU_RATIO = 3
MIN_MEMORY_RATIO = 3

# The files of a ConnectX port.
PMA = """VL15_dropped excessive_buffer_overrun_errors link_downed link_error_recovery
    local_link_integrity_errors multicast_rcv_packets multicast_xmit_packets
    port_rcv_constraint_errors port_rcv_data port_rcv_errors port_rcv_packets
    port_rcv_remote_physical_errors port_rcv_switch_relay_errors port_xmit_constraint_errors
    port_xmit_data port_xmit_discards port_xmit_packets port_xmit_wait symbol_error
    unicast_rcv_packets unicast_xmit_packets""".split()
HW_COUNTERS = """duplicate_request implied_nak_seq_err local_ack_timeout_err np_cnp_sent
    np_ecn_marked_roce_packets out_of_buffer out_of_sequence packet_seq_err req_cqe_error
    req_cqe_flush_error req_remote_access_errors req_remote_invalid_request resp_cqe_error
    resp_cqe_flush_error resp_local_length_error resp_remote_access_errors rnr_nak_retry_err
    roce_adp_retrans roce_adp_retrans_to rp_cnp_handled rp_cnp_ignored rx_atomic_requests
    rx_icrc_encapsulated rx_read_requests rx_write_requests""".split()
# Exporters name a counter as they like, so each file has a value of its own to be known by.
VALUES = {name: 1000 + index for index, name in enumerate(PMA + HW_COUNTERS)}
IN_WORDS = "port_rcv_data", "port_xmit_data"
# The series that come from no counter.
OUR_STATES = ["hwcnt_port_info", "hwcnt_port_up", "hwcnt_port_rate_bytes_per_second"]
PEER_STATES = [f"node_infiniband_{name}" for name in
               ("info", "state_id", "physical_state_id", "rate_bytes_per_second")]


def find_missing(text: str, counters: list[str], states: list[str]) -> list[str]:
    names, values = set(), set()
    for name, device, value in re.findall(r'(?m)^(\w+)\{.*?\bdevice="(\w+)".*\} (\S+)$', text):
        names.add((device, name))
        values.add((device, float(value)))
    missing = []
    for device in (f"mlx5_{number}" for number in range(PORTS)):
        missing += [f"{name} of {device}" for name in states if (device, name) not in names]
        missing += [f"{name} of {device}" for name in counters
                    if (device, VALUES[name] * (4 if name in IN_WORDS else 1)) not in values]
    return missing


def make_tree(root: Path, directories: dict[str, list[str]]) -> None:
    files = {
        "hca_type": "MT4129",
        "fw_ver": "28.39.1002",
        "board_id": "MT_0000000838",
        "ports/1/state": "4: ACTIVE",
        "ports/1/phys_state": "5: LinkUp",
        "ports/1/rate": "400 Gb/sec (4X NDR)",
        "ports/1/link_layer": "InfiniBand",
    }
    for directory, names in directories.items():
        files.update({f"ports/1/{directory}/{name}": str(VALUES[name]) for name in names})
    for device in range(PORTS):
        for name, text in files.items():
            path = root / f"class/infiniband/mlx5_{device}" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")


class Exporter:
    def __init__(self, name: str, command: list[str], counters: list[str],
                 states: list[str]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = free.getsockname()
        self.name = name
        self.expected = counters, states
        self.process = subprocess.Popen([*command, "%s:%d" % address], stderr=subprocess.DEVNULL)
        self.connection = http.client.HTTPConnection(*address)
        self.proc = Path(f"/proc/{self.process.pid}")
        self.times: list[float] = []
        self.series = 0

    def cpu_ms(self) -> float:
        tasks = self.proc.glob("task/*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e6

    def scrape(self) -> None:
        start = self.cpu_ms()
        self.connection.request("GET", "/metrics")
        text = self.connection.getresponse().read().decode()
        self.times.append(self.cpu_ms() - start)
        self.series = text.count('device="')
        if missing := find_missing(text, *self.expected):
            sys.exit(f"{self.name} left out {len(missing)} series, such as {missing[0]}")

    def memory_mib(self, field: str) -> float:
        return int(re.findall(field + r":\s+(\d+)", (self.proc / "status").read_text())[0]) / 1024

    def report(self) -> tuple[float, float, float]:
        low, median, high = statistics.quantiles(self.times)
        peak, own = self.memory_mib("VmHWM"), self.memory_mib("RssAnon")
        print(f"  {self.name:14}{median:7.1f} ms of CPU ({low:.1f} to {high:.1f}),",
              f"{peak:.1f} MiB resident, {own:.1f} MiB anonymous, {self.series} series")
        return median, peak, own


def compare(hwcnt: str, directories: dict[str, list[str]]) -> bool:
    print(f"{PORTS} ports with {' and '.join(directories)}:")
    with tempfile.TemporaryDirectory() as root:
        make_tree(Path(root), directories)
        ours = Exporter("hwcnt export", [hwcnt, "export", "--sysfs", root, "--listen"],
                        sum(directories.values(), []), OUR_STATES)
        peer = Exporter("node_exporter", [
            "prometheus-node-exporter", "--collector.disable-defaults", "--collector.infiniband",
            "--path.sysfs", root, "--web.listen-address"], directories["counters"], PEER_STATES)
        try:
            time.sleep(2)
            for exporter in [ours, peer] * ROUNDS:
                exporter.scrape()
            cpu, memory, own = (b / a for a, b in zip(ours.report(), peer.report()))
        finally:
            ours.process.terminate()
            peer.process.terminate()
    print(f"  node_exporter / hwcnt: CPU {cpu:.2f}, resident {memory:.2f}, anonymous {own:.2f}")
    return cpu >= MIN_CPU_RATIO and memory >= MIN_MEMORY_RATIO


if __name__ == "__main__":
    # Debian 12's node_exporter reads no hw_counters, so only the first is like for like.
    is_met = compare(sys.argv[1], {"counters": PMA})
    compare(sys.argv[1], {"counters": PMA, "hw_counters": HW_COUNTERS})
    sys.exit(not is_met)

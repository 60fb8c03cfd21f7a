# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The commands that read counters see the embedded device from inside a run."""

import json
import os
import subprocess
import unittest

from harness import CaptureTest
from network import HWCNT, NetworkTest, ip, shell
from test_files import PORT, in_run, without_cards

ROUNDS = 50
# Each side sends 4 packets of 1024 bytes a round, and acknowledges the other's. A frame has 58 bytes
# of headers and ICRC, and an ACK 4 more.
PACKETS = 2 * ROUNDS * 5
BYTES = 2 * ROUNDS * (4 * (58 + 1024) + 62)
TRAFFIC = {"tx_packets": PACKETS, "rx_packets": PACKETS, "tx_bytes": BYTES, "rx_bytes": BYTES}


def pingpong(server="", end="wait"):
    command = f"ibv_rc_pingpong -g 1 -n {ROUNDS} >/dev/null"
    return (f"{command} {server} & until grep -qs ':4853 .* 0A ' /proc/net/tcp*; do sleep 0.01; done; "
            f"{command} 127.0.0.1; {end}")


def port_of(text):
    device, = (each for each in json.loads(text)["devices"] if each["driver"] == "hwcnt_embedded")
    return device["ports"][0]


def growth(port):
    return {name: value for name, value in port["counters"].items() if value}


class Reading(NetworkTest):
    def setUp(self):
        super().setUp()
        ip("link set lo up")

    def command(self, script, *options):
        return in_run(f"PATH={os.path.dirname(HWCNT)}:$PATH; {script}", *options)

    def output(self, script, *options):
        return without_cards(self.command(script, *options))

    def output_under(self, fault, script):
        return without_cards(self.command(script, "--fault", fault) + " 2>/dev/null")

    def test_show_has_the_runs_traffic_alone(self):
        ip("address add 192.0.2.1/24 dev near")
        for options in [], ["--like", "near"]:
            with self.subTest(options):
                port = port_of(self.output(
                    f"{pingpong()}; ip link set near down; hwcnt show --json; ip link set near up", *options))
                self.assertEqual(growth(port), TRAFFIC)
                self.assertEqual((port["state"], port.get("netdev")), ("ACTIVE", None))
                self.assertEqual(port["counters"]["retries_exceeded"], 0)
                self.assertNotRegex(" ".join([*port["counters"], *port["raw"]]), "pause|pfc|symbol|net/|ethtool/")

    def test_the_pma_counts_data_in_words(self):
        self.assertEqual(self.output(f"{pingpong()}; cd {PORT}/counters; cat port_rcv_data port_xmit_packets"),
                         f"{BYTES // 4}\n{PACKETS}\n")

    def test_stat_counts_only_its_program(self):
        stat = shell("hwcnt", "stat", "--json", "--", "sh", "-c", pingpong())
        self.assertEqual(growth(port_of(self.output(f"{pingpong()}; {stat} 2>&1"))), TRAFFIC)

    def test_export(self):
        self.assertRegex(self.output(f"{pingpong()}; hwcnt export --once"),
                         rf'(?m)^\w+rx_bytes_total{{device="hwcnt0".*}} {BYTES}$')

    def test_check_passes_an_idle_and_a_sound_run(self):
        saved = self.directory / "before"
        output = self.output(f"hwcnt check; hwcnt show --json >{saved}; {pingpong()}; "
                             f"hwcnt check; hwcnt check --since {saved}")
        self.assertRegex(output, r"\A(OK: 1 RDMA port healthy.*\n){3}\Z")

    def test_check_blames_a_receive_that_is_too_small(self):
        saved = self.directory / "before"
        output = self.output(f"hwcnt show --json >{saved}; (set +e; {pingpong('-s 100')}) 2>/dev/null; "
                             f"hwcnt check --json --since {saved} || true")
        finding, = json.loads(output)["findings"]
        self.assertEqual(finding["cause"], "application")
        self.assertIn("resp_local_length_error +1", finding["text"])

    def test_a_qp_that_gives_up(self):
        script = f"(set +e; {pingpong(end='kill $!')}) 2>/dev/null; hwcnt show --json"
        counters = port_of(self.output_under("drop", script))["counters"]
        self.assertEqual((counters["retries_exceeded"], counters["rx_packets"]), (1, 0))

    def test_a_port_that_is_down(self):
        for fault in "port-down", "device-fatal":
            with self.subTest(fault):
                self.assertRegex(self.output_under(fault, "hwcnt check || echo $?"),
                                 r"(?s)\ACRITICAL: hwcnt0/1: the port is DOWN(?!.*(Likely|cable)).*--fault port-down or device-fatal.*\n2\n\Z")
        self.assertEqual(self.output_under("port-down", f"cat {PORT}/counters/link_downed"), "1\n")

    def test_workloads_are_not_guessed(self):
        self.assertIn("does not list its QPs", self.output(f"{pingpong()}; hwcnt show --by process"))

    def test_doctor(self):
        self.assertRegex(self.output("hwcnt doctor"), r"\Aok +device +hwcnt0 is the embedded device.*\n\Z")

    def test_congestion_control_is_set_for_the_whole_run(self):
        script = (f"hwcnt cc set hwcnt0 rp_enable=8; cd {PORT}/cc_params; echo 26 >np_cnp_dscp; "
                  "echo 64 >np_cnp_dscp; cat rp_enable np_cnp_dscp; hwcnt cc stats --clear")
        self.assertRegex(self.output(script), r"(?s)\A8\n26\n.*rp_cnp_handled +0 ")


@unittest.skipIf(os.geteuid(), "only root can become another user")
class Nobody(CaptureTest):
    def test_counts(self):
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        if subprocess.run(["unshare", "-n", *nobody, "test", "-x", HWCNT], check=False).returncode:
            self.skipTest("there is no network namespace, or that user cannot reach the build")
        script = f"{shell(*nobody)} {in_run(f'{pingpong()}; {HWCNT} show --json')}"
        output = subprocess.check_output(["unshare", "-n", "sh", "-c", f"ip link set lo up; {script}"], cwd="/")
        self.assertEqual(growth(port_of(output)), TRAFFIC)

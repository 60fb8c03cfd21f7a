# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt replay."""

import json
import os
import pty
import struct
import subprocess
from pathlib import Path

from harness import CaptureTest
from packets import Layer, erspan_iii, eth, gre, grh, ipv4, ipv6, pcap, tcp, udp, vlan

DEMO = Path(__file__).parents[2] / "examples/data/soft-roce.pcap"
LINKTYPE_ERF = 197
# Or tshark 3.4 goes by the port, and takes the tests' iWARP for KNXnet/IP.
TSHARK = "tshark", "-o", "tcp.try_heuristic_first:TRUE"


def replay(*arguments, **options):
    command = [os.environ["HWCNT"], "replay", *arguments]
    return subprocess.run(command, capture_output=True, check=False, **options)


def send(qp=7, psn=0):
    return Layer(struct.pack("!BxHII", 4, 0xFFFF, qp, psn) + bytes(36), port=4791)


def infiniband(transport, source):
    """An ERF record as ibdump writes it, with the link's CRC at its end."""
    packet = struct.pack("!BBHHH", 0, 2, 9, (8 + len(transport.data)) // 4, source)
    packet += transport.data + bytes(2)
    return Layer(struct.pack("!QBBHHH", 0, 21, 4, 16 + len(packet), 0, len(packet)) + packet)


class ReplayTest(CaptureTest):
    def report(self, *arguments):
        result = replay("--json", *arguments)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return json.loads(result.stdout)

    def counters(self, *arguments):
        raw = self.report(*arguments)["devices"][0]["ports"][0]["raw"]
        return {name.removeprefix("hw_counters/"): value for name, value in raw.items()}

    def tshark_lengths(self, capture, display_filter):
        command = [*TSHARK, "-r", capture, "-Y", display_filter, "-Tfields", "-e", "frame.len"]
        output = subprocess.run(command, capture_output=True, check=True).stdout
        return [int(length) for length in output.split()]


class Replay(ReplayTest):
    def test_directions_equal_tsharks(self):
        port = self.report(DEMO, "--local", "192.0.2.1")["devices"][0]["ports"][0]
        for way, source in ("tx", "192.0.2.1"), ("rx", "192.0.2.2"):
            lengths = self.tshark_lengths(DEMO, f"infiniband && ip.src == {source}")
            self.assertEqual(port["counters"][f"{way}_packets"], len(lengths))
            self.assertEqual(port["counters"][f"{way}_bytes"], sum(lengths))

    def test_every_kind_of_local_address(self):
        expected = self.counters(DEMO, "--local", "192.0.2.1")
        for address in "02:00:00:00:00:01", "::ffff:192.0.2.1":
            self.assertEqual(self.counters(DEMO, "--local", address), expected)
        for address in "192.0.2", "", "host", "192.0.2.1/24":
            self.assertIn(b"is not an IP address", replay(DEMO, "--local", address).stderr)

    def test_a_local_address_that_sent_nothing_is_named(self):
        result = replay(DEMO, "--local", "192.0.2.9")
        self.assertEqual((result.returncode, result.stdout), (0, replay(DEMO).stdout))
        self.assertIn(b"no frame is from a --local address", result.stderr)

    def test_rows_add_up_to_the_port(self):
        report = self.report(DEMO)
        self.assertEqual(
            sum(row["bytes"] for row in report["qps"]),
            report["devices"][0]["ports"][0]["counters"]["rx_bytes"],
        )
        self.assertRegex(replay(DEMO).stdout, rb"192.0.2.1 +192.0.2.2 +17 +RC +20 +13680")

    def test_standard_input(self):
        self.assertEqual(replay("-", input=DEMO.read_bytes()).stdout, replay(DEMO).stdout)

    def test_every_encapsulation(self):
        frames = [eth(ipv6(udp(send()))), eth(vlan(ipv4(udp(send())))), eth(vlan(grh(send())))]
        mirrored = [eth(ipv4(gre(erspan_iii(frame), sequence=True))) for frame in frames]
        direct = self.counters(self.write("direct", pcap(frames + [eth(ipv4(tcp()))])))
        self.assertEqual(direct["rx_rc_pkt"], 3)
        self.assertEqual(direct["rx_bytes"], sum(len(frame.data) for frame in frames))
        self.assertEqual(self.counters(self.write("mirror", pcap(mirrored))), direct)
        cut = self.write("cut", pcap(mirrored, snap_length=130))
        self.assertEqual(self.counters(cut, "--icrc"), direct | {"rx_icrc_errors": 0})

    def test_native_infiniband(self):
        records = [infiniband(send(psn=psn), 3) for psn in (1, 2, 5, 1)] + [infiniband(send(), 4)]
        capture = self.write("ibdump", pcap(records, LINKTYPE_ERF))
        self.assertEqual(len(self.tshark_lengths(capture, "infiniband.lrh.slid == 3")), 4)
        unchecked = replay(capture, "--icrc", "--json", text=True)
        self.assertIn("checks only RoCE", unchecked.stderr)
        self.assertNotIn("rx_icrc_errors", unchecked.stdout)
        counters = self.counters(capture, "--local", "4")
        self.assertEqual((counters["rx_pkt"], counters["tx_bytes"]), (4, 56))
        row = self.report(capture)["qps"][0]
        self.assertEqual(
            (row["source"], row["out_of_sequence"], row["duplicate_requests"]), ("3", 1, 1)
        )

    def test_truncated_file_counts_whole_frames(self):
        result = replay("-", "--json", input=pcap([eth(ipv4(udp(send())))] * 3)[:-5])
        self.assertIn(b"truncated", result.stderr)
        self.assertEqual(json.loads(result.stdout)["frames"], 2)

    def test_unreadable_files_are_named(self):
        for path, cause in (self.write("text", b"x" * 99), b"format"), ("absent", b"No such"):
            result = replay(path)
            self.assertEqual((result.returncode, result.stdout), (1, b""))
            self.assertRegex(result.stderr, os.fsencode(path) + b": .*" + cause)

    def test_progress_shows_only_on_a_terminal(self):
        content = pcap([eth(ipv4(udp(send())))])
        capture = self.write("long", content + content[24:] * 100000)
        self.assertEqual(replay(capture).stderr, b"")
        terminal, device = pty.openpty()
        command = [os.environ["HWCNT"], "replay", capture]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=device, check=True)
        self.assertRegex(os.read(terminal, 1000), rb"\[#+ +\] +6[56]%")


class PublicCaptures(ReplayTest):
    def test_real_cards_icrcs_are_right(self):
        folder = Path(os.environ["HWCNT_SHARED_DATA"]) / "pcap"
        if not folder.is_dir():
            self.skipTest(f"{folder} is absent")
        for name, packets in ("rocev2-cnp-connectx4.pcap", 1), ("rocev1-write-ack.pcap", 2):
            counters = self.counters(folder / name, "--icrc")
            self.assertEqual((counters["rx_pkt"], counters["rx_icrc_errors"]), (packets, 0))
            content = bytearray((folder / name).read_bytes())
            content[-5] ^= 1
            self.assertEqual(self.counters(self.write(name, content), "--icrc")["rx_icrc_errors"], 1)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt flow on a capture, against tshark."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import packets

CAPTURE = Path(__file__).resolve().parents[2] / "examples/data/soft-roce.pcap"


def hwcnt(*arguments):
    command = [os.environ["HWCNT"], *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def flow(*arguments, capture=CAPTURE):
    return hwcnt("flow", "--pcap", capture, *arguments)


def counts(result):
    return [(rule["packets"], rule["bytes"]) for rule in json.loads(result.stdout)["rules"]]


def tshark(*arguments):
    return subprocess.check_output(["tshark", *arguments], stderr=subprocess.DEVNULL, text=True)


def listed_opcodes():
    """The names that --help gives, each with every transport that it is listed for."""
    text = hwcnt("flow", "--help").stdout
    rows = re.findall(r"^  ((?:\w+_ )+) +(.+(?:\n {4,}.+)*)", text, re.MULTILINE)
    return [transport + operation for transports, operations in rows
            for transport in transports.split() for operation in operations.split()]


class Flow(unittest.TestCase):
    def write_capture(self, frames):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "frames.pcap"
        path.write_bytes(packets.pcap(frames))
        return path

    def assert_counts_as_tshark(self, filters, capture=CAPTURE):
        found = counts(flow("--json", *filters, capture=capture))
        for (rule, wanted), count in zip(filters.items(), found, strict=True):
            lengths = tshark("-r", capture, "-Y", wanted, "-T", "fields", "-e", "frame.len").split()
            self.assertTrue(lengths, rule)
            self.assertEqual(count, (len(lengths), sum(map(int, lengths))), rule)

    def test_rules_count_what_tshark_finds(self):
        self.assert_counts_as_tshark({
            "all": "frame",
            "roce.opcode=0x11": "infiniband.bth.opcode == 17",
            "roce.opcode=RC_Acknowledge": "infiniband.bth.opcode == 17",
            "ip.src=192.0.2.0/31, udp.dst=4791": "ip.src == 192.0.2.0/31 && udp.dstport == 4791",
        })

    def test_dscp_is_tsharks(self):
        capture = self.write_capture(
            packets.eth(ip(packets.udp(packets.bth(4))))
            for ip in (packets.ipv4, packets.ipv6) for _ in range(2000))
        self.assert_counts_as_tshark({
            "ip.dscp=26": "ip.dsfield.dscp == 26",
            "ipv6.dscp=63": "ipv6.tclass.dscp == 63",
            "ip.dscp=0x18/0x38": "ip.dsfield.dscp >= 24 && ip.dsfield.dscp < 32",
            "ip.dscp=26,ip.tos=0xff/3": "ip.dsfield.dscp == 26 && ip.dsfield.ecn == 3",
            "ipv6.class=0xfd/3,ipv6.dscp=0": "ipv6.tclass.dscp == 0 && ipv6.tclass.ecn == 1",
            "ip.dscp=48,roce.ecn=2": "ip.dsfield.dscp == 48 && ip.dsfield.ecn == 2",
        }, capture)

    def test_dscp_cannot_contradict_its_byte(self):
        for rule in "ip.dscp=26,ip.tos=0", "ipv6.class=8,ipv6.dscp=1":
            result = flow(rule)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn("dscp is the top six bits", result.stderr)
        self.assertIn("cannot be in one frame", flow("ip.dscp=26,udp,ip.tos=0").stderr)

    def test_each_listed_opcode_is_the_one_that_tshark_names_so(self):
        # The length of a frame tells its opcode.
        frames = [packets.eth(packets.ipv4(packets.udp(
            packets.Layer(bytes([opcode]) + bytes(99 + opcode), port=4791)))) for opcode in range(256)]
        capture, shortest = self.write_capture(frames), len(frames[0].data)
        labels = re.findall(r"Opcode: .*?\((\w+)\) - (.*) \((\d+)\)", tshark("-r", capture, "-V"))
        expected = {re.sub(r"\W+", "_", f"{transport}_{operation}").lower(): int(opcode)
                    for transport, operation, opcode in labels}
        for theirs, ours in ("cmpswap", "compare_swap"), ("fetchadd", "fetch_add"):
            expected = {name.replace(theirs, ours): opcode for name, opcode in expected.items()}
        # tshark has no names for these.
        expected |= {"cnp": 0x81, "rc_flush": 0x1C, "rc_atomic_write": 0x1D, "uc_write_only": 0x2A}

        names = [*listed_opcodes(), "cnp", "uc_write_only"]
        self.assertIn("rc_send_only", names)
        found = counts(flow("--json", *(f"roce.opcode={name}" for name in names), capture=capture))
        self.assertEqual(dict(zip(names, found, strict=True)),
                         {name: (1, shortest + expected[name]) for name in names})

    def test_an_unknown_opcode_is_named(self):
        for name in "rc_sned_only", "ud_send_first", "rc_", "send_only":
            result = flow(f"roce.opcode={name}")
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(f"'roce.opcode={name}' is not a known opcode", result.stderr)

    def test_the_most_rules_count_all_of_a_capture_under_run(self):
        result = hwcnt("run", "--pcap", CAPTURE, "--", os.environ["HWCNT"], "flow", "--json",
                       "-n", "1", "-i", "100ms", *["all"] * 1500)
        self.assertEqual(counts(result), counts(flow("--json", "all")) * 1500)
        self.assertEqual(result.stderr, "")

    def test_only_live_rules_have_a_limit(self):
        rules = ["all"] * 1501
        result = hwcnt("flow", "-d", "absent", *rules)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("at most 1500", result.stderr)
        self.assertEqual(counts(flow("--json", *rules)), counts(flow("--json", "all")) * 1501)

    def test_a_wrong_word_is_named(self):
        for word in ("drop", "udp.port=1", "udp.dst=65536", "udp.src=2", "roce.ecn=4", "ip.src=10.0.0.0/33",
                     "ip.dscp=64", "ipv6.dscp=1/0xfc", "roce.opcode=256"):
            result = flow(f"udp.src=1,{word}")
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(f": '{word}' is", result.stderr)
        self.assertIn("cannot be in one frame", flow("tcp,udp").stderr)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Every kind of match counts the packets and bytes that tshark finds."""

import os
from collections import Counter
from pathlib import Path

import rules
import samples
import tshark
from harness import FLOWCOUNT, CaptureTest, hwcnt_run, parse_counts

# A steering table holds a limited number of masks.
RULES_PER_RUN = 250

# These have frames that are not Ethernet, cooked or raw IP.
UNSUPPORTED = {"ipoib.pcap", "many-interfaces.pcapng"}


class MatchTest(CaptureTest):
    def compare(self, capture):
        """Returns the number of packets that each kind of rule matched."""
        frames = tshark.read(capture)
        self.assertTrue(frames)
        kinds, tried = zip(*rules.rules_for(frames))
        texts = [rules.text(rule) for rule in tried]
        counts = []
        for start in range(0, len(texts), RULES_PER_RUN):
            counts += self.count(capture, *texts[start : start + RULES_PER_RUN])

        matched, wrong = Counter(), []
        for kind, rule, text, count in zip(kinds, tried, texts, counts, strict=True):
            matched[kind] += count[0]
            if count != (expected := rules.expected(rule, frames)):
                wrong.append(f"{text}: hwcnt {count}, tshark {expected}")
        if wrong:
            self.fail("\n".join([f"{len(wrong)} rules differ", *wrong[:20]]))
        print(f"{capture.name}: {len(frames)} frames, {len(tried)} rules")
        return matched

    def compare_all(self, captures):
        matched = Counter()
        for capture in captures:
            with self.subTest(capture.name):
                matched.update(self.compare(capture))
        return matched


class PublicCaptures(MatchTest):
    def setUp(self):
        super().setUp()
        self.public = Path(os.environ["HWCNT_SHARED_DATA"]) / "pcap"
        if not self.public.is_dir():
            self.skipTest(f"{self.public} is absent")

    def test_counts_equal_tshark(self):
        captures = sorted(self.public.glob("*.pcap*"))
        matched = self.compare_all(path for path in captures if path.name not in UNSUPPORTED)
        for kind in ("eth.vlan exact", "mpls", "ipv4", "ipv6", "tcp", "udp", "esp", "vxlan",
                     "gre", "rocev1", "rocev2", "inner.tcp", "inner.udp"):
            self.assertGreater(matched[kind], 0, kind)

    def test_an_unknown_link_type_is_refused(self):
        self.assert_refused(self.public / "ipoib.pcap", "link type")

    def test_an_unknown_link_type_beside_others_is_left_out(self):
        result = hwcnt_run("--pcap", self.public / "many-interfaces.pcapng", "--", FLOWCOUNT, "all")
        self.assertEqual(parse_counts(result.stdout)[0][0], 62)
        self.assertIn("leaving out 2 frames", result.stderr)


class GeneratedCaptures(MatchTest):
    def test_counts_equal_tshark(self):
        matched = self.compare_all(self.write(*sample) for sample in samples.captures().items())
        self.assertTrue(matched)
        self.assertEqual([kind for kind, packets in matched.items() if not packets], [])

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""DCQCN between the processes of a run."""

import json
import os

from harness import FLOWCOUNT, hwcnt_run, parse_counts
from network import HWCNT, NetworkTest, shell

PORT_COUNTS, TRAFFIC = (os.environ[name] for name in ("PORT_COUNTS", "ROCE_TRAFFIC"))
EVERY_MARK = ("np_enable=255", "np_min_time_between_cnps=0")
# A QP is held at 50 Mb/s from its first CNP on, and would take hours to recover.
PINNED = ("rp_enable=255", "rp_rate_to_set_on_first_cnp=50", "rp_min_rate=50", "rp_time_reset=131071",
          "rp_byte_reset=0", "rp_ai_rate=1", "rp_hai_rate=1", "rp_threshold=31")
MARK_REQUESTS = ("--fault", "mark,roce.opcode=rc_send_only")


class Congestion(NetworkTest):
    def counts(self, options, settings, *command):
        result = hwcnt_run(*options, "--", PORT_COUNTS, *settings, "--", *map(str, command))
        self.assertEqual(result.returncode, 0, result.stderr)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def assert_has(self, counts, **expected):
        self.assertEqual({name: counts[name] for name in expected}, expected)

    def test_reaction_point_marks_packets_as_capable(self):
        for settings, marked in (((), 0), (("rp_enable=1",), 20), (("rp_enable=2",), 0)):
            with self.subTest(settings):
                output = self.run_well("--", PORT_COUNTS, *settings, "--", FLOWCOUNT, "roce.ecn=2", "--",
                                       TRAFFIC, "rc", 10, 64)
                self.assertEqual(parse_counts(output.splitlines()[0])[0][0], marked)

    def test_marks_yield_nothing_while_it_is_off(self):
        (counts,) = self.counts(MARK_REQUESTS, (), TRAFFIC, "rc", 20, 64)
        self.assert_has(counts, ecn_doorbell=20, np_ecn_marked_roce_packets=20, cc_rx_ce_pkts=20,
                        np_cnp_sent=0, tx_cnp_pkt=0)

    def test_cnps_are_ignored_with_no_reaction_point(self):
        (counts,) = self.counts(MARK_REQUESTS, EVERY_MARK, TRAFFIC, "rc", 20, 64)
        self.assert_has(counts, np_cnp_sent=20, tx_cnp_pkt=20, rx_cnp_pkt=20, cc_tx_cnp_pkts=20,
                        cc_rx_cnp_pkts=20, rp_cnp_ignored=20, rp_cnp_handled=0)

    def test_cnps_pace_the_qp(self):
        during, after = self.counts(MARK_REQUESTS, EVERY_MARK + PINNED, TRAFFIC, "rc", 20, 64, "--",
                                    PORT_COUNTS)
        self.assertEqual(during["cc"], dict(syndrome=0, rp_cur_flows=1, sum_flows=1, rp_cnp_handled=20,
                                            rp_cnp_ignored=0, np_ecn_marked_roce_packets=20,
                                            np_cnp_sent=20, rates=[50000]))
        # That reading has cleared the statistics, which lowers no port counter.
        self.assertFalse(any(after["cc"].values()))
        self.assert_has(after, rp_cnp_handled=20, np_cnp_sent=20, rx_rc_pkt=40)

    def test_command_sets_and_reads_the_runs(self):
        script = shell(HWCNT, "cc", "set", "hwcnt0", *EVERY_MARK, *PINNED) + " && " + \
            shell(TRAFFIC, "rc", 20, 64, "--", HWCNT, "cc", "stats", "--json", "hwcnt0")
        result = hwcnt_run(*MARK_REQUESTS, "--", "sh", "-c", script)
        port = json.loads(result.stdout)["devices"][0]["ports"][0]
        self.assert_has(port["statistics"], rp_cnp_handled=20, np_cnp_sent=20)
        self.assertEqual([(flow["peer"], flow["rate_bps"]) for flow in port["flows"]],
                         [("127.0.0.1", 50_000_000)])

    def test_unreliable_qps_get_cnps_too(self):
        for kind in ("uc", "ud"):
            with self.subTest(kind):
                (counts,) = self.counts(("--fault", f"mark,roce.opcode={kind}_send_only"), EVERY_MARK,
                                        TRAFFIC, kind, 10, 64)
                self.assert_has(counts, np_cnp_sent=10, tx_cnp_pkt=10)

    def test_wrong_icrc_is_counted_and_dropped(self):
        # The sender tries twice, and gets no acknowledgement.
        (counts,) = self.counts(("--fault", "corrupt"), (), "sh", "-c", "! " + shell(TRAFFIC, "rc", 1, 64))
        self.assert_has(counts, rx_icrc_errors=2, tx_rc_pkt=2)

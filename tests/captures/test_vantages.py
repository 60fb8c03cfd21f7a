# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The seeded model as each end captures it, and as both do, with two clocks.

No run that lost nothing gets a warning, and no run that lost time is said to have lost none.
"""

import json
import os
import random
import subprocess

from diagnosis import SEEDS, DiagnosisTest, workload
from rc_model import MS, US, Connection, SelectiveConnection, pcap

NO_LOSS = "No time was lost"


def warnings_of(report):
    return [finding for finding in report["findings"] if finding["severity"] != "note"]


def total(report, key):
    return sum(connection[key] for connection in report["connections"])


class Vantages(DiagnosisTest):
    def reports(self, seed, *runs):
        taps = {end: [each for run in runs for each in run.taps[end]] for end in ("requester", "responder")}
        for end, sightings in taps.items():
            yield end, self.report(sightings)

        # Both ends must show a packet with the IPv4 ID that its sender gave it.
        identities = {}
        for _, packet, _ in taps["requester"] + taps["responder"]:
            identities.setdefault(id(packet), len(identities) + 1)
        draw = random.Random(seed)
        offset = draw.choice([0, 5 * MS, -5 * MS, 300 * US, -900000 * MS, 10**16])
        drift = draw.uniform(-50e-6, 50e-6)
        taps["responder"] = [(round(time * (1 + drift)) + offset, *rest) for time, *rest in taps["responder"]]
        files = [self.write(end, pcap(sightings, identity=lambda _, packet: identities[id(packet)]))
                 for end, sightings in taps.items()]
        yield "both", json.loads(subprocess.run([os.environ["HWCNT"], "replay", "--json", *files],
                                                capture_output=True, check=True).stdout)

    def assert_honest(self, make_runs, check=lambda end, report, runs: None):
        for seed in SEEDS:
            runs = make_runs(seed)
            has_resent = any(run.resent for run in runs)
            for end, report in self.reports(seed, *runs):
                with self.subTest(seed=seed, end=end):
                    if has_resent:
                        self.assertNotIn(NO_LOSS, report["summary"])
                    else:
                        self.assertEqual(warnings_of(report), [])
                        self.assertEqual(total(report, "resent_packets"), 0)
                    self.assertFalse({"connections_failed", "setup_failed"} &
                                     {finding["kind"] for finding in report["findings"]})
                    self.assertEqual(total(report, "messages"), sum(len(run.messages) for run in runs))
                    self.assertIn(report["connections"][0]["captured_at"], (end, "unknown"))
                    check(end, report, runs)

    def test_a_clean_run(self):
        def check(end, report, runs):
            is_responders = report["connections"][0]["captured_at"] == "responder"
            self.assertIn("No resend was seen" if is_responders else NO_LOSS, report["summary"])
            self.assertEqual(report["devices"][0]["ports"][0]["counters"]["rx_packets"],
                             len(runs[0].taps["requester"]))

        self.assert_honest(lambda seed: [Connection(seed, workload(seed, ("send", "write", "read")))], check)

    def test_the_direction_of_loss(self):
        for fault, lost, kept in (("loss", "lost_to_responder", "lost_to_requester"),
                                  ("return_loss", "lost_to_requester", "lost_to_responder")):
            def check(end, report, runs):
                if end != "both":
                    self.assertIsNone(report["connections"][0][lost])
                    return
                (got,) = report["connections"]
                self.assertEqual((got["resent_packets"], got["resends"]), runs[0].resends_at("requester"))
                self.assertEqual(got[kept], 0)
                self.assertTrue(sum(got["resends"].values()) / 2 <= got[lost] <= sum(got["resends"].values()))

            self.assert_honest(lambda seed: [Connection(seed, workload(seed), window=10, **{fault: 0.05})], check)

    def test_one_message_at_a_time(self):
        """The responder sees no resend at all."""
        self.assert_honest(lambda seed: [Connection(seed, [("send", 64)] * 60, window=1, loss=0.04)])

    def test_an_adaptive_timer(self):
        self.assert_honest(lambda seed: [Connection(seed, workload(seed), loss=0.05, is_adaptive=True)])
        self.assert_honest(lambda seed: [Connection(seed, [("send", 64)] * 60, window=1, loss=0.04,
                                                    is_adaptive=True)])

    def test_selective_repeat(self):
        def check(end, report, runs):
            if end != "responder":
                self.assertEqual(total(report, "resent_packets"), len(runs[0].rewinds))
            if "seq_nak" in runs[0].rewinds:
                self.assertIn("resends", [finding["kind"] for finding in report["findings"]])

        for spread in 0, 8 * US:
            self.assert_honest(lambda seed: [SelectiveConnection(seed, workload(seed), loss=0.02, spread=spread)],
                               check)

    def test_packet_spraying(self):
        def check(end, report, runs):
            self.assertEqual(total(report, "reordered_packets") > 0, end == "responder")
            self.assertIn(NO_LOSS, report["summary"])

        self.assert_honest(lambda seed: [SelectiveConnection(seed, workload(seed), spread=8 * US)], check)

    def test_qp_numbers_that_are_used_again(self):
        def make_runs(seed, **faults):
            draw, runs, start = random.Random(seed), [], 0
            for run in range(3):
                messages = workload(seed + run * (seed % 2), count=draw.randrange(3, 40))
                runs.append(Connection(seed + run, messages, start=start,
                                       first_psn=draw.choice([0, 0, 50, 20000]), **faults))
                start = runs[-1].taps["requester"][-1][0] + draw.choice([MS, 67 * MS, 3000 * MS])
            return runs

        def check(end, report, runs):
            self.assertEqual(sorted(got["messages"] for got in report["connections"]),
                             sorted(len(run.messages) for run in runs))

        self.assert_honest(make_runs, check)
        self.assert_honest(lambda seed: make_runs(seed, loss=0.01), check)

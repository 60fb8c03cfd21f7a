# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt replay's diagnosis, against a model that knows what it did."""

import json
import os
import random
import subprocess
from dataclasses import replace

from diagnosis import SEEDS, DiagnosisTest, workload
from rc_model import (ACKNOWLEDGE, CNP, MS, SEQ_NAK, TIMEOUT, UD_SEND, US, Connection, Ends, Packet,
                      connect_request, mad, pcap)


def linux_port(a, b):
    label = a * b
    label ^= label >> 20
    label = (label ^ label >> 40) & 0xFFFFF
    return label & 0x3FFF ^ label >> 14 | 0xC000


class Model(DiagnosisTest):
    def assert_exact(self, operations=("send", "write"), **faults):
        """Returns what was found at each tap, for each seed."""
        found, causes = [], set()
        for seed in SEEDS:
            messages = workload(seed, operations)
            model = Connection(seed, messages, first_psn=[0, 0xFFFFC0, 77777][seed % 3], **faults)
            found.append({})
            for tap, sightings in model.taps.items():
                with self.subTest(seed=seed, tap=tap):
                    got = found[-1][tap] = self.only_connection(sightings)
                    self.assertEqual((got["requester"], got["responder"]),
                                     ({"address": "192.0.2.1", "qp": 17}, {"address": "192.0.2.2", "qp": 18}))
                    self.assertEqual((got["messages"], got["payload_bytes"], got["missed_packets"]),
                                     (len(messages), sum(size for _, size in messages), 0))
                    for operation in operations:
                        sizes = [size for each, size in messages if each == operation]
                        self.assertEqual(got["operations"][operation], {
                            "messages": len(sizes), "bytes": sum(sizes),
                            "min_size": min(sizes), "max_size": max(sizes)})
                    self.assert_resends(got, *model.resends_at(tap))
                    causes |= {cause for cause, count in got["resends"].items() if count}
                    if tap == "requester":
                        self.assertEqual(got["stalled_ns"], model.stalled)
                        self.assert_latencies(got["rtt_ns"], sorted(model.rtts))
        return found, causes

    def assert_resends(self, got, copies, causes):
        """A rewind may be left unexplained, but not be given a wrong cause."""
        self.assertEqual((got["resent_packets"], sum(got["resends"].values())), (copies, sum(causes.values())))
        for cause, count in got["resends"].items():
            self.assertLessEqual(count, 2 if cause == "unexplained" else causes[cause], cause)

    def assert_latencies(self, got, samples):
        if not samples:
            return self.assertIsNone(got)
        self.assertEqual((got["min"], got["max"]), (samples[0], samples[-1]))
        for key, share in ("p50", 50), ("p99", 99):
            expected = samples[-(-len(samples) * share // 100) - 1]
            self.assertAlmostEqual(got[key], expected, delta=expected / 50)

    def test_a_clean_run(self):
        found, causes = self.assert_exact(("send", "write", "read"))
        self.assertEqual(causes, set())
        self.assertGreater(found[0]["requester"]["read_latency_ns"]["min"], 40 * US)
        self.assertLess(found[0]["responder"]["read_first_response_ns"]["min"], 4 * US)

    def test_loss_is_found_and_placed(self):
        found, causes = self.assert_exact(loss=0.03)
        self.assertEqual(causes, {"seq_nak", "timeout"})
        for taps in found:
            near, far = taps["requester"], taps["responder"]
            self.assertEqual((near["lost_before_capture"], near["lost_after_capture"]),
                             (0, near["resends"]["seq_nak"]))
            self.assertEqual((far["lost_before_capture"], far["lost_after_capture"]),
                             (near["resends"]["seq_nak"], 0))

    def test_lost_acknowledgements(self):
        self.assertIn("timeout", self.assert_exact(loss=0.02, return_loss=0.3, window=10)[1])

    def test_a_receiver_that_is_not_ready(self):
        self.assertEqual(self.assert_exact(not_ready=0.3)[1], {"rnr_nak"})

    def test_reordering(self):
        found, _ = self.assert_exact(reordering=0.03)
        self.assertEqual({taps["requester"]["reordered_packets"] for taps in found}, {0})
        self.assertGreater(sum(taps["responder"]["reordered_packets"] for taps in found), len(found))
        self.assertEqual({taps["responder"]["lost_before_capture"] for taps in found}, {0})

    def test_reads_under_loss(self):
        _, causes = self.assert_exact(("read",), loss=0.02, return_loss=0.02)
        self.assertIn("implied_nak", causes)

    def test_everything_at_once(self):
        _, causes = self.assert_exact(("send", "write", "read"), loss=0.01, return_loss=0.01,
                                      reordering=0.01, not_ready=0.1)
        self.assertLessEqual({"seq_nak", "rnr_nak", "implied_nak"}, causes)


class Imperfect(DiagnosisTest):
    def test_a_missed_packet_is_no_loss(self):
        for operation, missed, messages, size in (
            ("write", {1}, 3, 12288), ("write", {1, 2, 3}, 3, 12288), ("write", {4}, 3, 12288),
            ("write", {11}, 3, 12288), ("send", {5}, 3, 12288), ("send", {3}, 3, None),
            ("send", {3, 4, 5}, None, None),
        ):
            sightings = [each for each in Connection(1, [(operation, 4096)] * 3).taps["responder"]
                         if not (each[1].is_request and each[1].psn in missed)]
            with self.subTest(operation=operation, missed=missed):
                report = self.report(sightings)
                got = report["connections"][0]
                self.assertEqual((got["messages"], got["payload_bytes"], got["missed_packets"]),
                                 (messages, size, len(missed)))
                self.assertEqual(report["devices"][0]["ports"][0]["counters"]["out_of_sequence"], 0)
                self.assertEqual([(f["severity"], f["kind"]) for f in report["findings"]],
                                 [("note", "capture_loss")])

    def test_one_direction_gives_no_cause(self):
        model = Connection(3, workload(3), loss=0.03)
        got = self.only_connection([each for each in model.taps["requester"] if each[1].is_request])
        copies, causes = model.resends_at("requester")
        self.assertEqual((got["requester"]["qp"], got["rtt_ns"], got["resent_packets"]), (None, None, copies))
        self.assertEqual(got["resends"], {"seq_nak": None, "rnr_nak": None, "timeout": None,
                                          "unexplained": sum(causes.values())})

    def test_the_shortest_snap_length_keeps_the_sizes(self):
        messages = workload(1)
        got = self.only_connection(Connection(1, messages).taps["requester"], snap_length=58)
        self.assertEqual(got["payload_bytes"], sum(size for _, size in messages))

    def test_a_snap_length_that_hides_the_naks_gives_no_cause(self):
        model = Connection(3, workload(3), not_ready=0.3)
        report = self.report(model.taps["requester"], snap_length=54)
        (got,) = report["connections"]
        self.assertEqual(got["resends"], {"seq_nak": None, "rnr_nak": None, "timeout": None,
                                          "unexplained": model.resends_at("requester")[1]["rnr_nak"]})
        self.assertIsNone(got["lost_after_capture"])
        for report in report, self.report(model.taps["requester"], snap_length=50):
            marked = report["devices"][0]["ports"][0]["approximate"]
            self.assertLessEqual({"out_of_sequence", "rnr_nak_received"}, set(marked))
            self.assertNotIn("rx_bytes", marked)
        self.assertIn("snap length", report["summary"])

    def test_a_clock_that_jumps_gives_no_times(self):
        sightings = Connection(3, workload(3), loss=0.03, not_ready=0.2).taps["requester"]
        steady = self.only_connection(sightings)
        errors = {"set back": lambda number, packet: -2 * (number > 100),
                  "set from 1970": lambda number, packet: 1800000000 * (number > 100),
                  "two clocks": lambda number, packet: 1800000000 * packet.is_request,
                  "the other two": lambda number, packet: 1800000000 * (not packet.is_request)}
        for name, error in errors.items():
            with self.subTest(name):
                report = self.report(sightings, clock_error=error)
                (got,) = report["connections"]
                self.assertGreater(report["capture"]["clock_jumps"], 0)
                for key in "duration_ns", "goodput_bps", "stalled_ns", "stalled_ns_by_cause", "rtt_ns":
                    self.assertIsNotNone(steady[key])
                    self.assertIsNone(got[key], key)
                for key in "packets", "messages", "payload_bytes", "resent_packets", "resends":
                    self.assertEqual(got[key], steady[key])
                self.assertLessEqual({"resends", "resent_packets"}, set(got["approximate"]))
                for options in (), ("--qp", "17"):
                    text = self.run_replay(sightings, *options, clock_error=error)
                    self.assertRegex(text, "1 of 1 connections lost time, but .*\n.*lost an unknown time")
                    self.assertIn(f"and about {got['resent_packets']} packets resent", text)
                    self.assertNotRegex(text, r"(?<!about )\b\d+ (rewinds|sequence NAK|RNR NAK)")
                    self.assertNotRegex(text, r"\d (s|ms|us|ns)\b")

    def test_a_jump_that_a_connections_own_times_hide(self):
        idle = [(0, Packet(4, 0, 8), Ends()), (10000 * MS, Packet(4, 1, 8), Ends())]
        busy = [((5000 + psn) * MS, Packet(4, psn, 8), Ends(40, 41)) for psn in range(2)]
        for error, durations in (0, [10000 * MS, MS]), (-3, [None, None]):
            report = self.report(idle + busy, clock_error=lambda number, _: error * (number >= 2))
            self.assertEqual([got["duration_ns"] for got in report["connections"]], durations)

    def test_two_clocks_that_were_sorted_give_no_times(self):
        sightings = Connection(3, workload(3), not_ready=0.2).taps["requester"]
        sorted_ = [(time + 1800000000 * 1000 * MS * packet.is_request, packet, ends)
                   for time, packet, ends in sightings]
        got = self.only_connection(sorted_)
        self.assertIsNone(got["stalled_ns"])
        self.assertIn("resends", got["approximate"])

    def test_without_times_the_most_resends_are_the_worst(self):
        sightings = [(turn * MS + qp, Packet(4, psn, 8), Ends(qp, qp + 1))
                     for qp, psns in ((20, [0, 1, 2, 3]), (30, [0, 1, 2, 2]), (40, [0, 0, 0, 0]))
                     for turn, psn in enumerate(psns)]
        report = self.report(sightings, clock_error=lambda number, _: -5 * (number >= 3))
        self.assertEqual([got["resent_packets"] for got in report["connections"]], [3, 1, 0])

    def test_requests_that_go_back_a_little_have_no_times(self):
        sightings = Connection(3, workload(3), loss=0.03, start=1000 * MS).taps["requester"]
        got = self.only_connection(sightings, clock_error=lambda number, _: -0.5 * (number > 100))
        self.assertEqual((got["duration_ns"], got["stalled_ns"], got["rtt_ns"]), (None, None, None))

    def test_a_jump_between_two_connections_spoils_neither(self):
        first, second = (Connection(3, workload(3), Ends(qp, qp + 1), loss=0.03, start=qp * 1000 * MS)
                         .taps["requester"] for qp in (17, 19))
        report = self.report(first + second, clock_error=lambda number, _: -100 * (number >= len(first)))
        self.assertEqual(report["capture"]["clock_jumps"], 1)
        self.assertEqual([got["stalled_ns"] for got in report["connections"]],
                         [self.only_connection(first)["stalled_ns"]] * 2)

    def test_a_qp_that_is_used_again_is_another_connection(self):
        runs = [Connection(1, [("write", 4096)] * 5, Ends(17 + run, 30, (50000 + run, 51000 + run)),
                           first_psn=psn, start=run * MS) for run, psn in enumerate((0, 0, 900000))]
        found = self.report([each for run in runs for each in run.taps["requester"]])["connections"]
        self.assertEqual([(got["requester"]["qp"], got["messages"], got["resent_packets"]) for got in found],
                         [(17, 5, 0), (18, 5, 0), (19, 5, 0)])


class Pairing(DiagnosisTest):
    def pairs(self, count, ports, **options):
        """All start at PSN 0. Returns the share that was paired, none of which may be wrong."""
        draw = random.Random(count)
        partners = dict(zip(range(100, 100 + count), draw.sample(range(100, 100 + count), count)))
        sightings = []
        for number, (responder, requester) in enumerate(partners.items()):
            settings = {"messages": [("write", 2048)] * 2, "start": number}
            settings |= {key: choose(number) for key, choose in options.items()}
            ends = Ends(requester, responder, ports(requester, responder))
            sightings += Connection(number, ends=ends, **settings).taps["requester"]
        found = {got["responder"]["qp"]: got["requester"]["qp"] for got in self.report(sightings)["connections"]}
        paired = {responder: requester for responder, requester in found.items() if requester}
        self.assertEqual(len(found), count)
        self.assertEqual(paired, {responder: partners[responder] for responder in paired})
        return len(paired) / count

    def test_by_the_ports_that_linux_derives(self):
        self.assertGreater(self.pairs(1000, lambda a, b: (linux_port(a, b),) * 2), 0.99)

    def test_by_the_ports_of_soft_roce(self):
        port = lambda qp: (qp * 0x61C88647 & 0xFFFFFFFF) >> 18 | 0xC000
        self.assertEqual(self.pairs(1000, lambda a, b: (port(a), port(b))), 1)

    def test_by_any_port_that_both_ways_share(self):
        self.assertEqual(self.pairs(300, lambda a, b: (50000 + b,) * 2), 1)

    def test_what_cannot_be_told_apart_is_unpaired(self):
        draw = random.Random(1)
        self.assertEqual(self.pairs(50, lambda a, b: (50000, 50000)), 0)
        self.assertLess(self.pairs(1000, lambda a, b: tuple(draw.sample(range(49152, 65536), 2))), 0.01)

    def test_by_elimination(self):
        constant = lambda a, b: (50000, 50000)
        self.assertEqual(self.pairs(1000, constant, start=lambda number: number * 100 * US), 1)
        self.assertEqual(self.pairs(40, constant, messages=lambda number: [("write", 2048)] * (2 + number)), 1)
        self.assertEqual(self.pairs(20, constant, messages=workload, loss=lambda number: 0.02), 1)

    def test_each_of_many_gaps_is_counted(self):
        count = 40000
        sightings = [(psn * count + qp, Packet(4, psn, 8), Ends(responder_qp=qp + 2))
                     for psn in (0, 2) for qp in range(count)]
        text = self.run_replay(sightings)
        self.assertRegex(text, rf"\nout_of_sequence +{count}\n")
        self.assertLess(text.count("\n"), 32)


class Limit(DiagnosisTest):
    def test_what_lies_beyond_is_marked_and_spoils_nothing_before(self):
        sightings = [(time, replace(packet, is_marked=packet.is_request), ends)
                     for time, packet, ends in Connection(1, [("write", 4096)]).taps["responder"]]
        # Datagrams fill the table at the least cost.
        record = pcap([(MS, Packet(UD_SEND, 0, headers=bytes(8)), Ends())])[24:]
        before, after = record[:16 + 46], record[16 + 50:]
        filler = b"".join(before + qp.to_bytes(4, "big") + after for qp in range(2, 1 << 20))
        beyond = [(2 * MS + psn, Packet(4, psn, 8), Ends(responder_qp=99)) for psn in (0, 2)]
        beyond.append((3 * MS, Packet(CNP, 0, 16, is_request=False), Ends()))
        command = [os.environ["HWCNT"], "replay", "--json",
                   self.write("in", pcap(sightings) + filler + pcap(beyond)[24:])]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            start = process.stdout.read(1 << 16).decode()
            process.kill()
            self.assertIn(b"only the first 1048576 QPs", process.stderr.read())
        report = json.loads(start.split('"setups"')[0].rstrip(", \n") + "}")
        port = report["devices"][0]["ports"][0]
        self.assertEqual(report["unlisted_packets"], 3)
        self.assertLessEqual({"out_of_sequence", "duplicate_requests"}, set(port["approximate"]))
        self.assertNotIn("rx_packets", port["approximate"])
        self.assertEqual(port["counters"]["rx_packets"], report["frames"])
        self.assertEqual([got["cnps"] for got in report["connections"]], [1])


class Verdict(DiagnosisTest):
    def findings(self, sightings, **format):
        return [(f["severity"], f["kind"]) for f in self.report(sightings, **format)["findings"]]

    def test_set_ups(self):
        management, sightings = Ends(1, 1), []
        for number in 1, 2:
            reply = mad(0x13, {0: b"peer", 4: bytes([0, 0, 0, number]), 12: bytes([0, 0, 30 - number])}, False)
            sightings += [(0, connect_request(number, 10 + number), management), (1, reply, management)]
            sightings += Connection(1, [("read", 4096)], Ends(10 + number, 30 - number), start=US).taps["requester"]
        rejection = mad(0x12, {4: bytes([0, 0, 0, 3]), 10: b"\0\x08"}, False)
        sightings += [(2, connect_request(3, 13), management), (3, rejection, management)]
        sightings += [(time * MS, connect_request(4, 14), management) for time in range(3)]
        report = self.report(sightings, snap_length=160)
        self.assertEqual([(got["requester"]["qp"], got["responder"]["qp"], got["pairing"], got["setup"])
                          for got in report["connections"]],
                         [(11, 29, "cm", "established"), (12, 28, "cm", "established")])
        self.assertEqual({got["active"]["qp"]: (got["outcome"], got["requests"]) for got in report["setups"]},
                         {11: ("established", 1), 12: ("established", 1), 13: ("rejected", 1), 14: ("unanswered", 3)})
        self.assertRegex(" ".join(sorted(f["text"] for f in report["findings"])),
                         "^3 requests to connect to port 4420 got no answer .* nobody listens$")

    def test_a_peer_that_stops_answering_or_refuses(self):
        start = Connection(1, [("send", 8)]).taps["requester"]
        retries = [(MS + attempt * TIMEOUT, Packet(4, 1, 8), Ends()) for attempt in range(8)]
        self.assertEqual(self.findings(start + retries), [("critical", "connections_failed")])
        refusal = Packet(ACKNOWLEDGE, 1, headers=bytes([SEQ_NAK + 2, 0, 0, 1]), is_request=False)
        self.assertEqual(self.findings(start + [retries[0], (2 * MS, refusal, Ends())]),
                         [("critical", "access_errors")])

    def test_marks_are_set_against_cnps(self):
        marked = [(time, replace(packet, is_marked=packet.is_request), ends)
                  for time, packet, ends in Connection(1, [("write", 4096)] * 5).taps["responder"]]
        self.assertEqual(self.findings(marked), [("warning", "cnp_missing")])
        cnps = [(time, Packet(CNP, 0, 16, is_request=False), Ends()) for time in (0, 30 * US)]
        got = self.only_connection(marked + cnps)
        self.assertEqual((got["ce_marks"], got["cnps"]), (20, 2))
        self.assertEqual(self.findings(marked + cnps), [("warning", "congestion")])

    def test_the_limits_are_those_of_the_configuration(self):
        marked = [(time, replace(packet, is_marked=packet.is_request and packet.psn % 2), ends)
                  for time, packet, ends in Connection(1, [("write", 4096)] * 10).taps["responder"]]
        for line, expected in ("limit_ecn_marked = 50%", ["warning"]), ("limit_ecn_marked = 51", ["note"]), (
                "limit_cnp_ignored = 999", ["warning"]), ("limit_cnp_missing = off", []):
            config = self.write("hwcnt.conf", f"[device *]\n{line}\n".encode())
            findings = json.loads(self.run_replay(marked, "--json", "--config", config))["findings"]
            self.assertEqual([f["severity"] for f in findings], expected, line)

    def test_the_worst_comes_first_and_can_be_chosen(self):
        sightings = []
        for number in range(200):
            ends = Ends(1000 + number, 2000 + number, (50000 + number,) * 2)
            sightings += Connection(number, [("send", 100)] * 4, ends, not_ready=0.8 * (number == 77)).taps["requester"]
        lines = self.run_replay(sightings).splitlines()
        self.assertRegex(lines[0], r"^1 of 200 connections lost [\d.]+ ms in all, to a receiver that was not ready.$")
        self.assertRegex(lines[1], "^critical  192.0.2.1/1077 -> 192.0.2.2/2077  receiver_not_ready: lost ")
        self.assertIn("Likely the application. Have the responder", lines[2])
        self.assertLess(len(lines), 36)
        self.assertGreater(self.run_replay(sightings, "--all").count("\n"), 600)
        for choice in "1005", "192.0.2.2/0x7d5":
            text = self.run_replay(sightings, "--qp", choice)
            self.assertRegex(text, "^No time was lost.*\n\n192.0.2.1/1005 to 192.0.2.2/2005(.|\n)*4 messages, 400 bytes")
        with self.assertRaises(subprocess.CalledProcessError):
            self.run_replay(sightings, "--qp", "192.0.2.9/1005")

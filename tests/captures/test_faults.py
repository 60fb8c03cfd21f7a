# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts on mistakes of set-up, on dead peers, and on captures that cannot tell."""

import itertools
import socket

from diagnosis import DiagnosisTest, workload
from rc_model import ACK, ACKNOWLEDGE, ADAPTIVE_WAITS, MS, SEQ_NAK, TIMEOUT, US, Connection, Ends, Packet

INVALID_REQUEST = SEQ_NAK + 1
SEND_FIRST, SEND_ONLY = 0, 4


def answer(time, psn, syndrome=ACK, msn=0, ends=Ends()):
    return time, Packet(ACKNOWLEDGE, psn, headers=bytes([syndrome, 0, 0, msn]), is_request=False), ends


def attempts(psn, waits, size=8, ends=Ends()):
    return [(time, Packet(SEND_ONLY, psn, size), ends) for time in itertools.accumulate([MS, *waits])]


def one_send():
    return Connection(1, [("send", 8)]).taps["requester"]


def other_traffic(time):
    return Connection(1, [("send", 8)], Ends(40, 41, requester=bytes([192, 0, 2, 9])), start=time).taps["requester"]


class Faults(DiagnosisTest):
    def only_finding(self, sightings, severity, kind, cause):
        report = self.report(sightings, snap_length=128)
        self.assertEqual([(f["severity"], f["kind"], f["cause"]) for f in report["findings"]],
                         [(severity, kind, cause)])
        self.assertNotIn("No time was lost", report["summary"])
        return report["findings"][0]

    def test_nothing_ever_answers(self):
        found = self.only_finding(attempts(0, [TIMEOUT] * 7), "critical", "connections_failed", "unknown")
        self.assertRegex(found["advice"], "GID index.*route")
        local = Ends(requester=socket.inet_pton(socket.AF_INET6, "fe80::1"),
                     responder=socket.inet_pton(socket.AF_INET6, "fe80::2"))
        found = self.only_finding(attempts(0, [TIMEOUT] * 7, ends=local), "critical", "connections_failed", "unknown")
        self.assertIn("link-local", found["advice"])

    def test_a_dead_peer_with_any_retry_count(self):
        self.only_finding(one_send() + attempts(1, [TIMEOUT] * 3), "warning", "connections_failed", "peer")
        for count in range(1, 8):
            self.only_finding(one_send() + attempts(1, [TIMEOUT] * count) + other_traffic(5000 * MS),
                              "critical", "connections_failed", "peer")

    def test_adaptive_resends_are_no_failure_yet(self):
        for start, psn in (one_send(), 1), ([], 0):
            found = self.only_finding(start + attempts(psn, ADAPTIVE_WAITS), "warning", "timeouts", "unknown")
            self.assertIn("no answer so far", found["text"])
        self.only_finding(one_send() + attempts(1, ADAPTIVE_WAITS + [537 * MS] * 6),
                          "critical", "connections_failed", "peer")

    def test_retries_that_get_their_answer_are_no_failure(self):
        sightings = one_send() + attempts(1, [TIMEOUT] * 4) + [answer(2 * MS + 4 * TIMEOUT, 1, msn=2)]
        self.only_finding(sightings + other_traffic(5000 * MS), "critical", "timeouts", "unknown")

    def test_the_way_back_is_dead(self):
        requests = attempts(0, [TIMEOUT] * 7)
        found = self.only_finding(requests + [answer(time + US, 0, msn=1) for time, _, _ in requests],
                                  "critical", "connections_failed", "unknown")
        self.assertIn("the responder answers", found["text"])

    def test_the_ends_disagree_on_the_first_psn(self):
        requests = attempts(500000, [TIMEOUT] * 7)
        for expected in 0, 499990, 3000000:
            for sightings in requests[:1], requests:
                found = self.only_finding(sightings + [answer(MS + 9 * US, expected, SEQ_NAK)],
                                          "critical", "setup_failed", "application")
                self.assertIn(f"starts at 500000, and the responder expects {expected}", found["text"])
        # A responder that is ahead takes them all for duplicates.
        found = self.only_finding(requests + [answer(time + 9 * US, 599999) for time, _, _ in requests],
                                  "critical", "setup_failed", "application")
        self.assertIn("expects 600000", found["text"])

    def test_a_capture_that_starts_during_a_loss_shows_no_wrong_psn(self):
        sightings = Connection(3, workload(3), loss=0.03).taps["responder"]
        for start in range(0, len(sightings) - 100, 7):
            kinds = {f["kind"] for f in self.report(sightings[start:])["findings"]}
            self.assertFalse(kinds & {"setup_failed", "connections_failed"}, start)

    def test_the_ends_disagree_on_the_path_mtu(self):
        refused = [(MS, Packet(SEND_FIRST, 1, 4096), Ends()), answer(MS + 9 * US, 1, INVALID_REQUEST, 1)]
        found = self.only_finding(one_send() + refused, "critical", "connections_failed", "application")
        self.assertIn("path MTU of 4096", found["text"])
        back = Ends(18, 17, (50002, 50001), Ends().responder, Ends().requester)
        found = self.only_finding(one_send() + [(MS // 2, Packet(SEND_FIRST, 70, 1024), back)] + refused,
                                  "critical", "setup_failed", "application")
        self.assertIn("the requester has 4096, and the responder 1024", found["text"])

    def test_only_large_packets_are_lost(self):
        at_requester = attempts(1, [TIMEOUT] * 7, size=2048)
        at_responder = attempts(2, [TIMEOUT] * 7) + [answer(MS + US, 1, SEQ_NAK, 1)]
        for sightings in at_requester, at_responder:
            found = self.only_finding(one_send() + sightings, "critical", "connections_failed", "unknown")
            self.assertIn("MTU", found["text"])

    def test_silences_at_the_responder(self):
        sightings = Connection(1, [("send", 64)] * 60, window=1, loss=0.1).taps["responder"]
        self.only_finding(sightings, "warning", "timeouts", "unknown")
        report = self.report(sightings)
        self.assertIn("from the responder", report["capture_point"])
        self.assertIn("stalled_ns", report["connections"][0]["approximate"])

    def test_a_program_that_pauses_gets_no_finding(self):
        for period in 10 * MS, 100 * MS, 1000 * MS:
            sightings = [each for psn in range(20) for each in
                         ((psn * period, Packet(SEND_ONLY, psn, 8), Ends()), answer(psn * period + US, psn, msn=psn + 1))]
            self.assertEqual(self.report(sightings)["findings"], [])

    def test_two_vlans_are_two_connections(self):
        runs = [Connection(1, workload(1), Ends(vlan_tci=tci), start=tci % 7 * MS) for tci in (10, 3 << 13 | 20)]
        report = self.report([each for run in runs for each in run.taps["requester"]])
        self.assertEqual(report["findings"], [])
        self.assertEqual(sorted((got["vlan"], got["vlan_priority"], got["messages"], got["requester"]["qp"])
                                for got in report["connections"]), [(10, 0, 60, 17), (20, 3, 60, 17)])

    def test_what_the_lossy_connections_share(self):
        for bad_class, says in (26 << 2 | 2, "all have DSCP 26"), (2, "source ports are .*50008"):
            sightings = []
            for number in range(64):
                is_bad = number % 8 == 0
                ends = Ends(100 + number, 200 + number, (50000 + number,) * 2, traffic_class=bad_class if is_bad else 2)
                sightings += Connection(number, [("write", 8192)] * 8, ends, loss=0.2 * is_bad).taps["requester"]
            report = self.report(sightings)
            self.assertEqual({(got["udp_source_port"] % 8, got["dscp"], got["ecn_capable"])
                              for got in report["connections"][:8]}, {(0, bad_class >> 2, True)})
            (note,) = [f for f in report["findings"] if f["severity"] == "note"]
            self.assertRegex(note["text"], f"^the 8 of 64 connections that resend .*{says}")

    def test_one_packet_is_singular(self):
        for options in (), ("--qp", "18"):
            self.assertNotRegex(self.run_replay(attempts(0, [MS]), *options), r"\b1 (packet|message|rewind|frame)s")

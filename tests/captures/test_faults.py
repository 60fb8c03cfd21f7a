# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts on mistakes of set-up, on dead peers, and on captures that cannot tell."""

import itertools
import socket
import struct

from diagnosis import DiagnosisTest, workload
from rc_model import ACK, ACKNOWLEDGE, ADAPTIVE_WAITS, MS, READ, SEQ_NAK, TIMEOUT, US, Connection, Ends, Packet

INVALID_REQUEST = SEQ_NAK + 1
SEND_FIRST, SEND_LAST, SEND_ONLY, READ_RESPONSE_ONLY = 0, 2, 4, 16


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
        # A PSN just before the first may have been sent, and lost on its way to the capture point.
        for expected, cause in (0, "application"), (499990, "unknown"), (3000000, "application"):
            for sightings in requests[:1], requests:
                found = self.only_finding(sightings + [answer(MS + 9 * US, expected, SEQ_NAK)],
                                          "critical", "setup_failed", cause)
                self.assertEqual("lost before the capture point" in found["text"], cause == "unknown")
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

    def test_the_first_large_packet_of_all_is_lost(self):
        times = [time for time, _, _ in attempts(0, [TIMEOUT] * 7)]
        at_responder = [(time + US, Packet(SEND_LAST, 1, 8), Ends()) for time in times]
        at_responder.append(answer(MS + 9 * US, 0, SEQ_NAK))
        at_requester = at_responder + [(time, Packet(SEND_FIRST, 0, 4096), Ends()) for time in times]
        for sightings in at_requester, at_responder:
            self.assertIn("MTU", self.only_finding(sightings, "critical", "connections_failed", "unknown")["text"])

    def test_only_large_read_responses_are_lost(self):
        for start, psn, place in (one_send(), 1, "text"), ([], 0, "advice"):
            sightings = list(start)
            for time, _, ends in attempts(psn, [TIMEOUT] * 7):
                sightings += [(time, Packet(READ, psn, 0, struct.pack("!QII", 0, 1, 4096)), ends),
                              (time + US, Packet(READ_RESPONSE_ONLY, psn, 4096, bytes([ACK, 0, 0, psn + 1]), False), ends)]
            self.assertIn("MTU", self.only_finding(sightings, "critical", "connections_failed", "unknown")[place])

    def test_read_responses_under_way_do_not_misplace_a_loss(self):
        def read(time, psn):
            return time * US, Packet(READ, psn, 0, struct.pack("!QII", 0, 1, 8)), Ends()

        def response(time, psn):
            return time * US, Packet(READ_RESPONSE_ONLY, psn, 8, bytes([ACK, 0, 0, 3]), False), Ends()

        sightings = [read(0, 0), read(1, 1), read(2, 2), response(3, 0), response(4, 1),
                     read(10, 0), response(11, 2), read(12, 1), read(13, 2),
                     response(14, 0), response(15, 1), response(16, 2),
                     read(25, 1), read(26, 2), response(27, 1), response(28, 2)]
        got = self.only_connection(sightings)
        self.assertEqual((got["lost_before_capture"], got["lost_after_capture"]), (0, 2))

    def test_a_few_unanswered_retries_name_the_gid(self):
        found = self.report(attempts(0, [TIMEOUT] * 2))["findings"][0]
        self.assertIn("GID index", found["advice"])

    def test_a_long_timeout_is_no_second_run(self):
        self.assertIn("lost 7.52 s", self.report(attempts(0, [4096 << 18] * 7))["summary"])

    def test_a_second_run_that_cannot_be_told_is_only_a_note(self):
        def run(start, first_psn=0, ends=Ends()):
            return Connection(1, [("send", 8)] * 20, ends, start=start, first_psn=first_psn).taps["requester"]

        one_way = [each for each in run(0) + run(200 * MS) if each[1].is_request]
        one_qp = [run(0) + run(20 * MS, psn, Ends(requester_qp=33)) for psn in (0, 10)]
        for sightings in one_way, *one_qp:
            report = self.report(sightings)
            self.assertEqual({f["severity"] for f in report["findings"]}, {"note"})
            self.assertIn("cannot tell", report["summary"])

    def test_streams_that_collide_without_a_seed_keep_their_rows(self):
        """The hash multiplies words in pairs, so a word of zeros hides the one after it."""
        sources = [f"2001:db8::{number:x}" for number in range(1, 20001)]
        responder = socket.inet_pton(socket.AF_INET6, "2001:db8:1::1")
        ends = [Ends(requester=socket.inet_pton(socket.AF_INET6, source), responder=responder) for source in sources]
        report = self.report([(psn * MS, Packet(SEND_ONLY, psn, 8), each) for psn in (0, 1) for each in ends],
                             snap_length=128)
        self.assertEqual([(got["requester"]["address"], got["packets"]) for got in report["connections"]],
                         [(source, 2) for source in sources])

    def test_a_short_timeout_is_not_hidden_at_the_responder(self):
        times = [psn * 12 * US + psn // 10 * (4096 << 8) for psn in range(40)]
        sightings = [each for psn, time in enumerate(times) for each in
                     ((time, Packet(SEND_ONLY, psn, 8), Ends()), answer(time + US, psn, msn=psn + 1))]
        self.assertIn("Silences took", self.report(sightings)["summary"])

    def test_silences_at_the_responder(self):
        sightings = Connection(1, [("send", 64)] * 60, window=1, loss=0.1).taps["responder"]
        self.only_finding(sightings, "note", "timeouts", "unknown")
        report = self.report(sightings)
        self.assertIn("from the responder", report["capture_point"])
        self.assertIn("stalled_ns", report["connections"][0]["approximate"])

    def test_a_program_that_pauses_gets_no_finding(self):
        for period in 10 * MS, TIMEOUT, 100 * MS, 1000 * MS:
            sightings = [each for psn in range(20) for each in
                         ((psn * period, Packet(SEND_ONLY, psn, 8), Ends()), answer(psn * period + US, psn, msn=psn + 1))]
            self.assertEqual([f["severity"] for f in self.report(sightings)["findings"]], ["note"] * (period == TIMEOUT))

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

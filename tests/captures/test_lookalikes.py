# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Captures that look like something else. The verdict is right, or marked, or says that it cannot tell."""

import json
import os
import struct
import subprocess
import zlib

from diagnosis import DiagnosisTest, workload
from rc_model import (ACK, ACKNOWLEDGE, MS, READ, SEQ_NAK, TIMEOUT, US, Connection, Ends, Packet, frame,
                      opcode_of, pcap)


def warnings_of(report):
    return [(f["severity"], f["kind"]) for f in report["findings"] if f["severity"] != "note"]


def requests_of(sightings):
    return [each for each in sightings if each[1].is_request]


def later(sightings, delay):
    return [(time + delay, *rest) for time, *rest in sightings]


def pings(count, tap="responder", **options):
    return Connection(1, [("send", 64)] * count, window=1, **options).taps[tap]


class Silences(DiagnosisTest):
    def test_only_the_requester_shows_that_no_time_was_lost(self):
        self.assertEqual(self.report(pings(20, "requester"))["summary"],
                         "No time was lost to resends, on 1 connection.")
        report = self.report(pings(20))
        self.assertRegex(report["summary"], "^No resend was seen.*before the first packet or after the last")
        self.assertEqual(report["connections"][0]["approximate"], ["stalled_ns"])
        self.assertIn("between the first and the last captured packet", self.report(pings(1))["summary"])

    def test_a_message_whose_rest_never_comes(self):
        whole = Connection(1, [("write", 4096)] * 5).taps["responder"]
        cut = [each for each in whole if each[1].psn < 18]
        other = pings(1, ends=Ends(40, 41, (50003, 50004)), start=500 * MS)
        report = self.report(cut + other)
        self.assertIn("cannot tell", report["summary"])
        self.assertRegex(report["findings"][0]["text"], "ends within a message, and the capture goes on for 500 ms")
        for sightings in cut, whole + other:
            self.assertEqual(self.report(sightings)["findings"], [])

    def test_bursts_that_lie_a_timeout_apart(self):
        bursts = [(time + packet.psn // 10 * (4096 << 14), packet, ends) for time, packet, ends in pings(100)]
        report = self.report(bursts)
        self.assertEqual([(f["severity"], f["kind"]) for f in report["findings"]], [("note", "timeouts")])
        self.assertIn("Silences took", report["summary"])


class Reuse(DiagnosisTest):
    def test_a_second_run_however_soon(self):
        for pause in 50 * US, MS, 20 * MS, TIMEOUT:
            for messages in [("send", 8)], [("read", 8)], [("write", 4096)], [("send", 8)] * 5:
                run = Connection(1, messages).taps["requester"]
                both = run + later(run, run[-1][0] + pause)
                for sightings in [both] + [requests_of(both)] * (pause >= MS):
                    with self.subTest(pause=pause, messages=messages, packets=len(sightings)):
                        report = self.report(sightings)
                        self.assertEqual(warnings_of(report), [])
                        for got in report["connections"]:
                            self.assertTrue(not got["resent_packets"] or "resent_packets" in got["approximate"])

    def test_a_first_request_that_is_lost_is_no_second_run(self):
        run = pings(5, "requester")
        report = self.report(run[:1] + later(run, TIMEOUT))
        self.assertEqual(warnings_of(report), [("critical", "timeouts")])
        self.assertNotIn("approximate", report["connections"][0])


class PathMtus(DiagnosisTest):
    def reads(self, requester_mtu, responder_mtu, size, count):
        """The requester sends them all at once, and fails at the first response."""
        psns, packets = (-(-size // mtu) for mtu in (requester_mtu, responder_mtu))
        sent = [Packet(READ, number * psns, headers=struct.pack("!QII", 0, 1, size)) for number in range(count)]
        for part in range(packets):
            opcode = opcode_of("response", part, packets)
            sent.append(Packet(opcode, part, min(responder_mtu, size - part * responder_mtu),
                               b"" if opcode == 14 else bytes([ACK, 0, 0, 1]), False))
        if psns > packets:
            sent.append(Packet(ACKNOWLEDGE, packets, headers=bytes([SEQ_NAK, 0, 0, 1]), is_request=False))
        return sent

    def test_reads_show_which_end_has_the_larger(self):
        for mtus, says in ((1024, 4096), "smaller"), ((2048, 4096), "smaller"), ((4096, 1024), "larger"):
            for size in 3000, 16384:
                sent = self.reads(*mtus, size, 4)
                at_responder = sent[:1] + sent[4:-1] + sent[1:4] + sent[-1:]
                for packets in sent, at_responder:
                    with self.subTest(mtus=mtus, size=size):
                        report = self.report([(i * US, each, Ends()) for i, each in enumerate(packets)])
                        self.assertEqual(report["summary"], "1 of 1 connections failed.")
                        (found,) = report["findings"]
                        self.assertEqual((found["kind"], found["cause"]), ("setup_failed", "application"))
                        self.assertIn(f"path MTU: the requester's is {says}", found["text"])

    def test_lost_and_missed_reads_are_no_mismatch(self):
        sightings = Connection(1, [("read", 2048)] * 6).taps["requester"]
        captures = [[each for each in sightings if not (each[1].is_request and each[1].psn % 4)]]
        for seed in range(6):
            for tap in Connection(seed, [("read", 2048)] * 6, loss=0.3, return_loss=0.2).taps.values():
                captures += [tap, tap[:len(tap) // 2]]
        for number, capture in enumerate(captures):
            self.assertNotIn("setup_failed", [f["kind"] for f in self.report(capture)["findings"]], number)


class Overtaking(DiagnosisTest):
    def test_a_count_of_rewinds_is_right_or_marked(self):
        for seed in 2, 8, 20:
            model = Connection(seed, workload(seed, count=30), reordering=0.1, delay=US)
            self.assertNotIn("approximate", self.only_connection(model.taps["requester"]))
            report = self.report(model.taps["responder"])
            self.assertLessEqual({"resends", "resent_packets"}, set(report["connections"][0]["approximate"]))
            self.assertRegex(report["findings"][0]["text"], r"about \d+ sequence NAKs")


class Joined(DiagnosisTest):
    def test_short_captures_and_one_direction(self):
        for count in 1, 3, 8:
            for offset in 15 * US, 300 * US, 5 * MS, 900 * MS:
                joined = pings(count, "requester", delay=MS) + later(pings(count, delay=MS), offset)
                for sightings in joined, requests_of(joined):
                    with self.subTest(count=count, offset=offset, packets=len(sightings)):
                        report = self.report(sightings, identity=lambda *_: 0)
                        self.assertEqual(warnings_of(report), [])
                        self.assertIn("rx_packets", report["devices"][0]["ports"][0]["approximate"])

    def test_captures_that_share_two_messages(self):
        report = self.report(pings(10, "requester")[:12] + later(pings(10)[8:], 5 * MS), identity=lambda *_: 0)
        self.assertEqual((report["capture"]["may_be_joined"], warnings_of(report)), (True, []))

    def test_loss_is_not_taken_for_it(self):
        for seed in range(4):
            for tap in Connection(seed, workload(seed, count=10), loss=0.1, return_loss=0.1).taps.values():
                self.assertFalse(self.report(tap, identity=lambda *_: 0)["capture"]["may_be_joined"], seed)


class Icrcs(DiagnosisTest):
    def replay(self, sightings, is_spoiled):
        """With whole frames."""
        records = [pcap([])]
        for number, (time, packet, ends) in enumerate(sightings):
            start, length = frame(packet, ends, number + 1)
            data = start.ljust(length - 4, b"\0")
            covered = bytearray(b"\xff" * 8 + data[14:])
            for offset in 1, 8, 10, 11, 26, 27, 32:
                covered[8 + offset] = 0xFF
            icrc = zlib.crc32(covered) ^ is_spoiled(number, packet)
            records.append(struct.pack("<IIII", 1000 + time // 10**9, time % 10**9, length, length)
                           + data + struct.pack("<I", icrc))
        command = [os.environ["HWCNT"], "replay", "--json", self.write("in.pcap", b"".join(records))]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    def damaged_run(self, messages, loss):
        """What the responder's end shows if the lost requests arrive damaged, and which those are."""
        model = Connection(1, [("write", 4096)] * messages, loss=loss)
        arrived = {id(packet) for _, packet, _ in model.taps["responder"]}
        lost = [each for each in model.taps["requester"] if id(each[1]) not in arrived]
        sightings = sorted(model.taps["responder"] + later(lost, model.delay), key=lambda each: each[0])
        return sightings, {id(packet) for _, packet, _ in lost}

    def texts(self, report):
        return [f["text"] for f in report["findings"] if "ICRC" in f["text"]]

    def test_damage_is_named(self):
        sightings, damaged = self.damaged_run(20, 0.03)
        report = self.replay(sightings, lambda _, packet: id(packet) in damaged)
        self.assertIn(f"{len(damaged)} packets had a wrong ICRC", self.texts(report))
        self.assertEqual(report["connections"][0]["damaged_packets"], len(damaged))
        self.assertNotIn("after the capture point", str(report["findings"]))

    def test_the_count_is_marked_if_some_were_not_checked(self):
        sightings, damaged = self.damaged_run(20, 0.03)
        before = Connection(1, [("send", 8)] * 2100, Ends(40, 41, (50003, 50004))).taps["responder"]
        report = self.replay(before + later(sightings, 10 * MS), lambda _, packet: id(packet) in damaged)
        self.assertRegex(self.texts(report)[-1], r"^at least \d+ packets had a wrong ICRC")

    def test_icrcs_that_only_the_capture_has_wrong(self):
        lossy = Connection(1, [("write", 1024), ("send", 8), ("send", 8)] * 20, loss=0.05).taps["requester"]
        for name, sightings, is_spoiled in (
            ("not filled in yet", lossy, lambda _, packet: packet.is_request),
            ("large frames are rewritten", lossy, lambda _, packet: packet.payload > 8),
            ("a bad link to the mirror", pings(50), lambda number, _: number % 7 == 0),
        ):
            self.assertEqual(self.texts(self.replay(sightings, is_spoiled)), [], name)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt replay with several files: their clocks, their rotations and their copies."""

import gzip
import json
import os
import random
import resource
import struct
import subprocess
from collections import namedtuple

from harness import CaptureTest
from rc_model import MS, US, Connection, Ends, Packet, frame

SECOND = 1000 * MS
YEAR = 365 * 86400 * SECOND
EPOCH = 1700000000 * SECOND

Seen = namedtuple("Seen", "time data length is_request")


def taps(seed, has_ids=False, messages=100, **options):
    """What the requester and the responder saw of one run."""
    run = Connection(seed, [("write", 4096)] * messages, **options)
    numbers = {}
    return [[Seen(time, *frame(packet, ends, has_ids * numbers.setdefault(id(packet), len(numbers) + 1)),
                  packet.is_request) for time, packet, ends in run.taps[end]]
            for end in ("requester", "responder")]


def paced(count, interval, delay=lambda: 10 * US, ends=Ends()):
    """Both ends of sends that are each acknowledged."""
    near, far = [], []
    for psn in range(count):
        send = frame(Packet(4, psn, 64), ends, 0)
        ack = frame(Packet(17, psn, 0, struct.pack("!I", 0x1F << 24 | psn), False), ends, 0)
        sent = psn * interval
        arrived = sent + delay()
        near += [Seen(sent, *send, True), Seen(arrived + US + delay(), *ack, False)]
        far += [Seen(arrived, *send, True), Seen(arrived + US, *ack, False)]
    return sorted(near), sorted(far)


def shifted(tap, offset, ppm=0):
    return [each._replace(time=each.time + offset + round(each.time * ppm / 1e6)) for each in tap]


def tagged(tap, vlan, ttl=64):
    return [each._replace(data=each.data[:12] + struct.pack("!HH", 0x8100, vlan) + each.data[12:22]
                          + bytes([ttl]) + each.data[23:], length=each.length + 4) for each in tap]


def in_vxlan(tap, vni):
    def wrap(each):
        outer = bytes(12) + struct.pack("!HBBHIBBH", 0x800, 0x45, 0, 36 + each.length, 0, 64, 17, 0)
        outer += bytes(range(8)) + struct.pack("!HHHHII", 1, 4789, 16 + each.length, 0, 8 << 24, vni << 8)
        return each._replace(data=outer + each.data, length=each.length + 50)
    return [wrap(each) for each in tap]


def pieces(tap, count):
    return [tap[len(tap) * i // count:len(tap) * (i + 1) // count] for i in range(count)]


def pcap(tap, snap=128, unit=1, is_raw=False):
    skipped = 14 * is_raw
    records = [struct.pack("<IHHiIII", 0xA1B23C4D if unit == 1 else 0xA1B2C3D4, 2, 4, 0, 0, snap,
                           101 if is_raw else 1)]
    for each in tap:
        kept = each.data.ljust(min(each.length, snap), b"\0")[skipped:snap]
        seconds, rest = divmod(EPOCH + each.time, SECOND)
        records.append(struct.pack("<IIII", seconds, rest // unit, len(kept), each.length - skipped) + kept)
    return b"".join(records)


def sent(near, far):
    return sum(each.is_request for each in near) + sum(not each.is_request for each in far)


class Clocks(CaptureTest):
    def replay(self, *files, as_json=True, **options):
        paths = [each if isinstance(each, str) else
                 self.write(str(number), each if isinstance(each, bytes) else pcap(each))
                 for number, each in enumerate(files)]
        result = subprocess.run([os.environ["HWCNT"], "replay", *["--json"] * as_json, *paths],
                                capture_output=True, check=False, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        if not as_json:
            return result.stdout.decode()
        report = json.loads(result.stdout)
        port = report["devices"][0]["ports"][0]
        report["packets"] = port["counters"]["rx_packets"]
        report["is_exact"] = "rx_packets" not in port.get("approximate", [])
        report["offsets"] = [each["offset_ns"] for each in report["capture"].get("files", [])]
        report["resent"] = sum(each["resent_packets"] or 0 for each in report["connections"])
        return report

    def assert_aligned(self, report, packets, offsets, error=2 * US):
        self.assertEqual((report["packets"], report["is_exact"]), (packets, True), report["offsets"])
        for found, right in zip(report["offsets"], offsets):
            self.assertLessEqual(abs(found - right), error, report["offsets"])

    def test_any_offset(self):
        for has_ids in False, True:
            near, far = taps(1, has_ids)
            for offset in 0, 30 * US, 5 * MS, -5 * MS, 3 * SECOND, 9 * YEAR, -50 * YEAR:
                with self.subTest(has_ids=has_ids, offset=offset):
                    report = self.replay(near, shifted(far, offset))
                    self.assert_aligned(report, len(near), [0, offset])
                    self.assertEqual((report["resent"], report["findings"]), (0, []))
        self.assertRegex(self.replay(near, shifted(far, -5 * MS), as_json=False), r"5(.00)? ms behind the first")

    def test_a_packet_counts_as_often_as_it_was_sent(self):
        for seed in range(24):
            near, far = taps(seed, seed % 2, loss=(0.01, 0.05, 0.2)[seed % 3], return_loss=0.02,
                             delay=(20 * US, 3 * MS)[seed // 12])
            offset = random.Random(seed).choice([-7 * MS, 67 * MS, YEAR])
            with self.subTest(seed=seed):
                report = self.replay(near, shifted(far, offset))
                self.assert_aligned(report, sent(near, far), [0, offset])
                self.assertEqual(report["resent"], sum(each.is_request for each in near) - 400)

    def test_drift_under_queueing(self):
        draw = random.Random(1).expovariate
        near, far = paced(2000, 50 * MS, lambda: 5 * US + int(draw(1 / (200 * US))))
        for ppm in -300, 0, 40:
            report = self.replay(near, shifted(far, SECOND, ppm))
            self.assert_aligned(report, len(near), [0, SECOND], 5 * US)
            self.assertAlmostEqual(report["capture"]["files"][1]["drift_ppm"], ppm, delta=0.1)

    def test_files_of_different_forms(self):
        near, far = taps(2)
        for form in dict(snap=54), dict(unit=1000), dict(is_raw=True):
            self.assert_aligned(self.replay(near, pcap(shifted(far, YEAR), **form)), len(near), [0, YEAR])
        routed = tagged(shifted(far, YEAR), 20, ttl=63)
        self.assert_aligned(self.replay(tagged(near, 10), routed), len(near), [0, YEAR])

    def test_partial_overlap_and_one_direction(self):
        near, far = paced(30000, 30 * US)
        self.assert_aligned(self.replay(near[:31000], shifted(far[30000:], -YEAR)), 60000, [0, -YEAR])
        self.assert_aligned(self.replay(near, shifted(far[30000:30020], YEAR)), 60000, [0, YEAR])
        near, far = ([each for each in tap[:1000] if each.is_request] for tap in (near, far))
        for offset in 5 * MS, SECOND, YEAR:
            self.assert_aligned(self.replay(near, shifted(far, offset)), 500, [0, offset], 10 * US)

    def test_a_path_that_holds_many_packets(self):
        near, far = paced(20000, US, lambda: 30 * MS)
        self.assert_aligned(self.replay(near, shifted(far, SECOND)), 40000, [0, SECOND])

    def test_three_places(self):
        near, far = paced(200, 50 * US)
        other, far_too = paced(200, 50 * US, ends=Ends(requester=bytes([192, 0, 2, 3])))
        report = self.replay(near, shifted(other, SECOND), shifted(sorted(far + far_too), -YEAR))
        self.assert_aligned(report, 800, [0, SECOND, -YEAR])

    def test_a_ring_at_each_end(self):
        for seed in range(12):
            near, far = taps(seed, seed % 2, messages=300, loss=0.01 * (seed % 3))
            offset = (5 * MS, -SECOND, YEAR, -40 * US)[seed % 4]
            files = [(each, 0) for each in pieces(near, 7)]
            files += [(each, offset) for each in pieces(shifted(far, offset), 5)[:3]]
            random.Random(seed).shuffle(files)
            with self.subTest(seed=seed):
                report = self.replay(*(each for each, _ in files))
                self.assert_aligned(report, len(near), [each - files[0][1] for _, each in files])

    def test_a_resend_in_the_next_file_shifts_no_clock(self):
        for seed in range(8):
            near, _ = taps(seed, loss=0.05, return_loss=0.1)
            whole = self.replay(near)
            for count in 2, 9, 40:
                with self.subTest(seed=seed, count=count):
                    report = self.replay(*reversed(pieces(near, count)))
                    self.assertEqual(report["offsets"], [0] * count)
                    self.assertEqual(report["connections"], whole["connections"])

    def test_an_unanswered_window_in_rotated_files(self):
        window = [each for each in paced(200, US)[0] if each.is_request]
        tries = [each for number in range(8) for each in shifted(window, number * 67 * MS)]
        self.assert_aligned(self.replay(*pieces(tries, 4)), 1600, [0] * 4, 0)

    def test_a_quick_resend_after_a_nak_that_the_other_end_showed_first(self):
        for seed in range(8):
            near, far = taps(seed, reordering=0.02, delay=2 * US)
            self.assert_aligned(self.replay(near, shifted(far, SECOND)), sent(near, far), [0, SECOND])

    def test_a_resend_on_a_bonds_other_member_shifts_no_clock(self):
        near, _ = paced(200, MS)
        other, _ = paced(200, MS, ends=Ends(requester_qp=30, responder_qp=31))
        resent = shifted([each for each in near[100:140] if each.is_request], 67 * MS)
        report = self.replay(near, sorted(other + resent))
        self.assertEqual((report["offsets"], report["packets"]), ([0, None], 820))

    def test_two_runs_and_one_file_twice(self):
        for has_ids in False, True:
            near, _ = taps(1, has_ids)
            self.assert_aligned(self.replay(near, near), len(near), [0, 0], 0)
            for again in near, taps(2, has_ids)[0]:
                report = self.replay(near, shifted(again, 100 * SECOND))
                self.assert_aligned(report, 2 * len(near), [0, 0], 0)

    def test_a_step_leaves_the_second_file_out(self):
        near, far = paced(500, MS)
        for offset in 0, YEAR:
            for at in 100, 500, 980:
                report = self.replay(near, shifted(far[:at], offset) + shifted(far[at:], offset + 5 * MS))
                self.assertEqual((report["offsets"], report["packets"], report["is_exact"]),
                                 ([0, None], 1000, False))
                self.assertEqual((report["resent"], report["findings"]), (0, []))

    def test_short_captures_that_each_miss_half(self):
        near, far = paced(40, US)
        draw = random.Random(3)
        halves = [draw.sample(tap, 36) for tap in (near, shifted(far, 3 * MS))]
        self.assertAlmostEqual(self.replay(*map(sorted, halves))["offsets"][1], 3 * MS, delta=US)

    def test_what_cannot_be_aligned_is_told(self):
        near, far = taps(1)
        ways = [[each for each in near if each.is_request == way] for way in (True, False)]
        report = self.replay(*ways)
        self.assertEqual((report["offsets"], report["packets"], report["is_exact"]), ([0, None], 500, True))
        report = self.replay(near, "-", input=pcap(shifted(far, YEAR)))
        self.assertEqual((report["offsets"], report["is_exact"]), ([0, None], False))

    def mergecap(self, options, *ends):
        paths = [self.write(f"end{number}", pcap(each)) for number, each in enumerate(ends)]
        return subprocess.run(["mergecap", *options.split(), "-w", "-", *paths],
                              stdout=subprocess.PIPE, check=True).stdout

    def assert_joined(self, report):
        self.assertEqual((report["capture"]["joined"], report["is_exact"]), (True, False))
        self.assertEqual((report["connections"], report["findings"]), ([], []))

    def test_the_interfaces_of_a_joined_file_are_aligned(self):
        for has_ids, options in (False, "-I none"), (True, "-I none"), (False, "-I none -a"):
            for loss, offset in (0, 0), (0, 5 * MS), (0, -3 * SECOND), (0.02, 5 * MS), (0.02, YEAR):
                near, far = taps(1, has_ids, loss=loss)
                with self.subTest(has_ids=has_ids, options=options, loss=loss, offset=offset):
                    report = self.replay(self.mergecap(options, near, shifted(far, offset)))
                    self.assert_aligned(report, sent(near, far), [0, offset])
                    apart = self.replay(near, shifted(far, offset))
                    for key in "offsets", "frames", "connections", "findings":
                        self.assertEqual(report[key], apart[key])
        joined = self.mergecap("-I none", near, shifted(far, SECOND))
        self.assertIn("interface 1: its clock is 1", self.replay(gzip.compress(joined), as_json=False))
        report = self.replay(joined[:-1])
        self.assertEqual((report["truncated"], report["frames"]), (True, len(near + far) - 1))

    def test_interfaces_that_share_nothing_have_one_clock(self):
        near, _ = taps(1, loss=0.02)
        ways = [[each for each in near if each.is_request == way] for way in (True, False)]
        report = self.replay(self.mergecap("-I none", *ways))
        self.assertEqual((report["offsets"], report["connections"]), ([], self.replay(near)["connections"]))

    def test_a_joined_file_that_cannot_be_split_gets_no_verdict(self):
        for near, far in taps(1), taps(1, True), taps(2, loss=0.02), paced(40, 50 * MS):
            for options in "-I all", "-F pcap", "-a":
                for offset in 5 * MS, -3 * SECOND, YEAR:
                    with self.subTest(frames=len(near), options=options, offset=offset):
                        self.assert_joined(self.replay(self.mergecap(options, near, shifted(far, offset))))
        ends = near, shifted(far, YEAR)
        self.assert_joined(self.replay("-", input=self.mergecap("-I none", *ends)))
        sections = b"".join(self.mergecap("", each) for each in ends)
        self.assertIn("seems to join two hosts' captures", self.replay(sections, as_json=False))

    def test_a_long_joined_file_whose_captures_overlap_in_part(self):
        near, far = paced(20000, 30 * US)
        for offset in 200 * MS, YEAR:
            self.assert_joined(self.replay(self.mergecap("", near[:30000], shifted(far[22000:], offset))))

    def test_resends_and_second_runs_are_not_a_joined_file(self):
        captures = [tap for seed in range(8) for tap in taps(seed, seed % 2, loss=0.05, return_loss=0.3,
                                                             window=(4, 32)[seed // 4])]
        reads = Connection(1, [("read", 4096)] * 200, return_loss=0.3, window=8).taps["responder"]
        captures.append([Seen(time, *frame(packet, ends, 0), packet.is_request) for time, packet, ends in reads])
        draw = random.Random(1).randrange
        runs = [paced(200, MS, lambda: draw(9 * US, 11 * US))[0] for _ in range(2)]
        captures += [runs[0] + shifted(again, 3 * SECOND) for again in runs]
        for number, capture in enumerate(captures):
            with self.subTest(number=number):
                report = self.replay(capture)
                self.assertEqual((report["capture"]["joined"], report["is_exact"]), (False, True))

    def test_more_files_than_may_be_open(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

        near, _ = paced(2000, 30 * US)
        for files in pieces(near, 2000), [near[i::500] for i in range(500)]:
            self.assertEqual(self.replay(*files, preexec_fn=limit)["packets"], 4000)

    def test_a_rings_last_file_may_be_unfinished(self):
        first, second, last = pieces(paced(30, 30 * US)[0], 3)
        for size, frames in (0, 0), (10, 0), (24, 0), (30, 0), (-1, 19):
            self.assert_aligned(self.replay(pcap(last)[:size], second, first), 40 + frames, [])

    def test_one_cpu_gives_the_same_as_several(self):
        near, far = taps(1, messages=3000, loss=0.002)
        pause = Seen(near[9000].time, bytes(12) + bytes.fromhex("88080001ffff"), 60, False)
        files = near[:9000] + [pause] + near[9000:], shifted(far, SECOND)
        one = {min(os.sched_getaffinity(0))}
        report = self.replay(*files)
        self.assert_aligned(report, sent(near, far), [0, SECOND])
        alone = self.replay(*files, preexec_fn=lambda: os.sched_setaffinity(0, one))
        for key in "connections", "qps", "findings", "capture", "packets":
            self.assertEqual(report[key], alone[key])

    def test_a_file_that_is_read_ahead_gives_the_same(self):
        near, _ = taps(1, messages=2000, loss=0.002)
        plain = self.replay(near)["connections"]
        for content in gzip.compress(pcap(near), 1), pcap(near, snap=2000):
            self.assertEqual(self.replay(content)["connections"], plain)
        report = self.replay(pcap(near, snap=2000)[:-1])
        self.assertEqual((report["truncated"], report["frames"]), (True, len(near) - 1))

    def test_tenants_are_not_copies(self):
        near, _ = paced(50, 30 * US)
        for wrap in tagged, in_vxlan:
            self.assertEqual(self.replay(sorted(wrap(near, 10) + shifted(wrap(near, 20), US)))["packets"], 200)
        routed = [shifted(tagged(near, vlan, 64 - vlan % 2), vlan * 100) for vlan in (10, 11, 20, 21)]
        self.assertEqual(self.replay(sorted(routed[0] + routed[1]))["packets"], 100)
        self.assertEqual(self.replay(sorted(sum(routed, [])))["packets"], 200)

    def test_streams_that_collide_in_a_plain_hash_stay_apart(self):
        """In a hash that multiplies and folds, these two flipped bits undo the top one before them."""
        packets = []
        for number in range(2000):
            high, low = 0x20010DB8 << 32, number << 32 | 1
            for source in (high, low), (high ^ 1 << 63, low ^ 1 << 63 ^ 1 << 31):
                data = bytes(12) + struct.pack("!HIHBB4Q", 0x86DD, 6 << 28, 24, 17, 64, *source, high, 2)
                data += struct.pack("!4H3I", 1, 4791, 24, 0, 0x0400FFFF, 17, 0) + bytes(4)
                packets.append(Seen(len(packets) * US, data, len(data), True))
        self.assertEqual(self.replay(packets)["packets"], 4000)

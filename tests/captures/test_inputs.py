# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What "hwcnt replay" reads."""

import json
import os
import signal
import struct
import subprocess

import packets
from packets import Layer, erspan_iii, esp, eth, geneve, gre, ipv4, ipv6, pcap, udp, vxlan
from test_replay import ReplayTest, replay


def host_ip(payload, protocol, ttl=64, back=False):
    """With a constant ID, and fixed addresses."""
    hosts = [bytes([10, 0, 0, 1]), bytes([10, 0, 0, 2])][:: -1 if back else 1]
    header = struct.pack("!BxHIBBxx", 0x45, 20 + len(payload), 0x4000, ttl, protocol)
    return Layer(header + b"".join(hosts) + payload, 0x0800, 4)


def framed(packet):
    return Layer(bytes(12) + struct.pack("!H", packet.ether_type) + packet.data, 0x6558)


def roce(psn, opcode=4, body=bytes(100), **ip):
    transport = struct.pack("!BxHII", opcode, 0xFFFF, 7, psn) + body + bytes(4)
    return host_ip(struct.pack("!HHHxx", 50000, 4791, 8 + len(transport)) + transport, 17, **ip)


def segment(sequence, data, back=False):
    ports = (5001, 40000) if back else (40000, 5001)
    return framed(host_ip(struct.pack("!HHIIHHI", *ports, sequence, 0, 0x5008, 999, 0) + data, 6,
                          back=back))


def unit(opcode, payload):
    header = bytes([0xC1, 0x40]) + bytes(12) if opcode == 0 else bytes([0x41, 0x40 | opcode]) + bytes(16)
    return struct.pack("!H", len(header) + payload) + header + bytes(payload + 4)


def pfc(quanta):
    return framed(Layer(struct.pack("!HH8H26x", 0x101, 8, 0, 0, 0, quanta, 0, 0, 0, 0), 0x8808))


def sflow(frame, rate):
    record = struct.pack("!IIII", 1, len(frame.data) + 4, 4, 64) + frame.data[:64]
    sample = struct.pack("!10I", 1, 1, rate, 0, 0, 1, 2, 1, 1, len(record)) + record
    datagram = struct.pack("!9I", 5, 1, 0, 0, 0, 0, 1, 1, len(sample)) + sample
    return eth(ipv4(udp(Layer(datagram, port=6343))))


def erspan(frame, sequence=0, stamp=0, unit=3, session=1):
    header = struct.pack("!HHIHHIHH", 0x1000, 0x22EB, sequence, 0x2000, session, stamp, 0, unit << 1)
    return framed(host_ip(header + frame.data, 47))


def timed(frames):
    """Each comes after its time in microseconds."""
    return pcap([]) + b"".join(struct.pack("<IIII", *divmod(time, 10**6), *[len(frame.data)] * 2) +
                               frame.data for time, frame in frames)


def ack(psn):
    return framed(roce(psn, 0x11, b"\x1f\0\0\1", back=True))


FRAMES = [framed(roce(psn)) for psn in range(4)]
HANDSHAKE = [segment(80, b"MPA ID Req Frame\0\1\0\0"), segment(80, b"MPA ID Rep Frame\0\1\0\0", True)]
UNITS = [unit(0, 40), unit(1, 28), unit(3, 8), unit(0, 60)]
WRAPPERS = [
    lambda frame: eth(ipv4(udp(vxlan(frame)))),
    lambda frame: eth(ipv6(udp(geneve(frame)))),
    lambda frame: eth(ipv6(ipv4(Layer(frame.data[14:], 0x0800, 4)))),
    lambda frame: eth(ipv6(Layer(bytes([143, 2, 4]) + bytes(21) + frame.data, protocol=43))),
    lambda frame: Layer(frame.data[:12] + b"\x89\x26" + bytes(4) + frame.data[12:]),
    lambda frame: Layer(frame.data[:128]),
    lambda frame: eth(ipv4(gre(Layer(frame.data[:90], 0x6558)))),
    lambda frame: eth(ipv4(gre(Layer(bytes(22) + frame.data, 0x8949)))),
    lambda frame: eth(ipv4(gre(erspan_iii(eth(ipv4(udp(vxlan(frame))))), sequence=True))),
]


class Inputs(ReplayTest):
    def read(self, frames, *options, interval_us=1000):
        report = self.report(self.write("in", pcap(frames, interval_us=interval_us)), *options)
        return report | report["devices"][0]["ports"][0]

    def test_compressed(self):
        for tool in "gzip", "zstd", "xz", "bzip2", "lz4":
            packed = subprocess.check_output([tool, "-c"], input=pcap(FRAMES))
            self.assertIn(b"4 frames, of which 4", replay("-", input=packed).stdout)
            self.assertEqual(self.count(self.write(tool, packed), "all"), [(4, 4 * 158)])

    def test_a_name_cannot_steer_the_terminal(self):
        for content in b"", pcap(FRAMES)[:-1], pcap(FRAMES) + b"\xff" * 16:
            self.assertIn(b"a\\x1b[2J", replay(self.write("a\x1b[2J", content)).stderr)

    def test_big_endian(self):
        def block(kind, body):
            body += bytes(-len(body) % 4)
            return struct.pack(f">II{len(body)}sI", kind, len(body) + 12, body, len(body) + 12)

        frames = [(1000 * 10**6, FRAMES[0]), (1000 * 10**6 + 42, ack(0))]
        expected = self.report(self.write("little", timed(frames)))
        self.assertEqual(expected["connections"][0]["rtt_ns"]["max"], 42000)
        old = struct.pack(">IHHiIII", 0xA1B23C4D, 2, 4, 0, 0, 65535, 1)
        # With nanoseconds, that count from second 990.
        new = block(0x0A0D0D0A, struct.pack(">IHHq", 0x1A2B3C4D, 1, 0, -1))
        new += block(1, struct.pack(">HHI HHB3x HHq", 1, 0, 0, 9, 1, 9, 14, 8, 990))
        for time, frame in frames:
            lengths = struct.pack(">II", len(frame.data), len(frame.data))
            old += struct.pack(">II", *divmod(1000 * time, 10**9)) + lengths + frame.data
            new += block(6, struct.pack(">IQ", 0, 1000 * time - 990 * 10**9) + lengths + frame.data)
        for content in old, new, packets.pcapng([(101, [])]) + new + packets.pcapng([]):
            self.assertEqual(self.report(self.write("big", content)), expected)

    def test_frames_with_no_time_are_counted_and_not_diagnosed(self):
        blocks = [packets.block(3, struct.pack("<I", len(frame.data)) + frame.data)
                  for frame in FRAMES + [ack(3)]]
        report = self.report(self.write("in", packets.pcapng([(1, [])]) + b"".join(blocks)))
        self.assertEqual((report["qps"][0]["packets"], report["connections"]), (4, []))
        self.assertIn("lacks the times", report["summary"])

    def test_mixed_sections(self):
        section = packets.pcapng([(1, FRAMES[:2]), (101, [roce(2)]), (105, FRAMES[:1])])
        report = self.report(self.write("in", section + packets.pcapng([(101, [roce(3)])])))
        self.assertEqual((report["qps"][0]["bytes"], len(report["other_frames"])), (4 * 158, 1))

    def test_files_of_two_places_merge(self):
        report = self.report(self.write("a", pcap(FRAMES)), self.write("b", pcap(FRAMES)))
        self.assertEqual((report["qps"][0]["packets"], report["capture"]["copies"]), (4, 4))

    def test_wrapped_or_cut_counts_the_same(self):
        direct = self.read(FRAMES)["raw"]
        for wrap in WRAPPERS:
            self.assertEqual(self.read([wrap(frame) for frame in FRAMES])["raw"], direct)

    def test_copies_and_quick_resends(self):
        nak = dict(psn=0, opcode=0x11, body=b"\x60\0\0\0", back=True)
        sent = [dict(psn=0), dict(psn=1), nak, dict(psn=0), dict(psn=1)]
        once = self.read([framed(roce(**each)) for each in sent], interval_us=1)
        self.assertEqual((once["capture"]["copies"], once["counters"]["rx_packets"]), (0, 5))
        for ttls in (64, 63), (64, 64):
            frames = [framed(roce(**each, ttl=ttl)) for each in sent for ttl in ttls]
            twice = self.read(frames, interval_us=1)
            self.assertEqual((twice["capture"]["copies"], twice["raw"]), (5, once["raw"]))
        self.assertEqual(self.read(FRAMES[:1] * 3, interval_us=8)["capture"]["copies"], 0)

    def test_a_possible_copy_marks_the_counts(self):
        report = self.read([framed(roce(0, ttl=ttl)) for ttl in (64, 63)], interval_us=5000)
        self.assertEqual(report["capture"]["possible_copies"], 1)
        self.assertIn("rx_packets", report["approximate"])
        self.assertIn("resent_packets", report["connections"][0]["approximate"])

    def test_the_mirrors_clock_gives_the_times(self):
        def rtt(unit, stamps, sessions=(1, 1, 1)):
            frames = [erspan(frame, number, stamps[number], unit, sessions[number])
                      for number, frame in enumerate([FRAMES[0], FRAMES[1], ack(1)])]
            report = self.report(self.write("in", timed(zip([0, 900000, 900700], frames))))
            return report["connections"][0]["rtt_ns"]["max"]

        self.assertEqual(rtt(1, [0, 9000000, 9000123]), 12300)
        self.assertEqual(rtt(1, [0, 9000000, 9000123], sessions=(1, 1, 2)), 12300)
        self.assertEqual(rtt(1, [2**32 - 9000100, 2**32 - 100, 23]), 12300)
        self.assertEqual(rtt(2, [10**8 - 5000, 10**9 - 5000, 7345]), 12345)
        self.assertEqual(rtt(2, [2**32 - 9 * 10**8, 2**32 - 5000, 7345]), 12345)
        self.assertEqual(rtt(0, [0, 9000, 9002]), 300000)
        self.assertEqual(rtt(3, [0, 9000000, 9000123]), 700000)
        for unit in range(3):
            self.assertEqual(rtt(unit, [5, 5, 5]), 700000)

    def test_only_a_missing_frame_makes_up_for_a_mirrors_loss(self):
        for numbers, losses in (([0, 2, 1, 3], 0), ([0, 3, 4, 0, 3, 4], 2), ([2**32 - 1, 1], 1),
                                ([5000, 5003, 0, 1, 3], 3)):
            frames = [erspan(framed(roce(psn)), number) for psn, number in enumerate(numbers)]
            self.assertEqual(self.read(frames)["capture"]["mirror_losses"], losses)

    def test_samples_are_scaled(self):
        report = self.read([sflow(FRAMES[0], 1000), sflow(FRAMES[3], 10)])
        self.assertEqual((report["counters"]["rx_bytes"], report["connections"]), (1010 * 158, []))
        self.assertIn("rx_bytes", report["approximate"])

    def test_iwarp_equals_tsharks_however_it_is_segmented(self):
        stream = b"".join(UNITS)
        whole = [segment(100 + len(b"".join(UNITS[:i])), each) for i, each in enumerate(UNITS)]
        found = self.tshark_lengths(self.write("whole", pcap(HANDSHAKE + whole)), "iwarp_ddp")
        parts = [segment(100 + at, stream[at : at + 7]) for at in range(0, len(stream), 7)]
        for frames in whole, parts + parts, parts[::-1]:
            report = self.read(HANDSHAKE + frames)
            counts = [report["counters"][f"rx_{name}"] for name in ("packets", "write_requests")]
            self.assertEqual((counts, report["iwarp"]["breaks"]), ([len(found), 2], 0))
        self.assertIn("rx_packets", self.read(HANDSHAKE + whole[1:])["approximate"])

    def test_iwarp_with_markers(self):
        # The second unit starts at a marker.
        units = [unit(0, 488), unit(1, 28), unit(0, 1200), unit(3, 8), unit(0, 60)]
        stream, starts = b"", []
        for each in units:
            starts.append(len(stream))
            for at in range(0, len(each), 4):
                if len(stream) % 512 == 0:
                    stream += struct.pack("!I", len(stream) - starts[-1])
                stream += each[at : at + 4]
        whole = [segment(100 + a, stream[a:b]) for a, b in zip(starts, starts[1:] + [None])]
        parts = [segment(100 + at, stream[at : at + 7]) for at in range(0, len(stream), 7)]
        # The end that receives asks for them.
        handshake = [HANDSHAKE[0], segment(80, b"MPA ID Rep Frame\x80\1\0\0", True)]
        for frames, expected in ((whole, [5, 3, 0]), (parts, [5, 3, 0]), (parts[::-1], [5, 3, 0]),
                                 (whole[1:], [4, 2, 1]), (whole[:2] + whole[3:], [4, 2, 1])):
            found = self.read(handshake + frames)["iwarp"]
            self.assertEqual([found["units"], found["writes"], found["breaks"]], expected)

    def test_pauses(self):
        frames = [pfc(65535)] * 20 + [pfc(0)]
        report = self.read(frames, "--rate", "100G", interval_us=100)
        self.assertEqual(report["counters"]["rx_pfc_prio3"], 21)
        self.assertEqual(report["counters"]["rx_pfc_time_prio3"], 2000)
        self.assertEqual(report["findings"][0]["kind"], "pause_storm")
        self.assertNotIn("rx_pfc_time_prio3", self.read(frames)["counters"])

    def test_pauses_are_not_judged_by_a_clock_that_jumps(self):
        late, early = pcap([pfc(65535)] * 2, interval_us=5000000), pcap([pfc(65535)] * 20, interval_us=100)
        report = self.report(self.write("in", late + early[len(pcap([])):]), "--rate", "100G")
        self.assertEqual((report["capture"]["clock_jumps"], report["findings"]), (1, []))
        self.assertIn("rx_pfc_time_prio3", report["devices"][0]["ports"][0]["approximate"])

    def test_census(self):
        frames = [eth(ipv4(esp()))] * 2 + [eth(ipv4(udp(Layer(roce(0).data[28:], port=4792))))]
        self.assertRegex(replay("-", input=pcap(frames)).stdout,
                         rb"2  ESP: encrypted.*\n +1  UDP port 4792: looks like RoCE")

    def test_an_idle_pipe_is_reported_until_interrupted(self):
        command = [os.environ["HWCNT"], "replay", "-", "--json", "-i", "20ms"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdin.write(pcap(FRAMES)[:-5])
            process.stdin.flush()
            while json.loads(process.stdout.readline())["frames"] < 3:
                pass
            process.send_signal(signal.SIGINT)
            last = json.loads(process.stdout.readlines()[-1])
        self.assertEqual((process.returncode, last["frames"], last["truncated"]), (0, 3, False))

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What a file says beside its frames: their FCS, ERF's header, and the checksum of a compression."""

import gzip
import struct
import subprocess
import zlib

from packets import Layer, block, pcap, pcapng
from test_inputs import FRAMES, ack, framed, roce
from test_replay import DEMO, LINKTYPE_ERF, ReplayTest, replay

ETHERNET_WITH_FCS = 0x24000001
COMPRESSORS = "gzip", "zstd", "xz", "bzip2", "lz4"


def with_fcs(frame):
    return Layer(frame.data + struct.pack("<I", zlib.crc32(frame.data)))


def described(frames, fcs_length=None, flags=None, snap_length=65535):
    option = b"" if fcs_length is None else struct.pack("<HHB3x4x", 13, 1, fcs_length)
    content = pcapng([]) + block(1, struct.pack("<HHI", 1, 0, snap_length) + option)
    for frame in frames:
        kept = frame.data[:snap_length]
        option = b"" if flags is None else struct.pack("<HHI4x", 2, 4, flags)
        content += block(6, struct.pack("<5I", 0, 0, 0, len(kept), len(frame.data)) + kept +
                         bytes(-len(kept) % 4) + option)
    return content


def erf(frame, kind=2, ns=0, kept=None, extensions=0):
    body = b"".join(bytes([0x80 * (left > 1) | 1]) + bytes(7) for left in range(extensions, 0, -1))
    body += bytes(2 * (kind < 21)) + frame.data[:kept]
    header = struct.pack("<Q", (1000 << 32) + (ns << 32) // 10**9)
    return Layer(header + struct.pack("!BBHHH", kind | 0x80 * bool(extensions), 4, 16 + len(body), 0,
                                      len(frame.data)) + body)


class Formats(ReplayTest):
    def tshark(self, capture, *fields):
        command = ["tshark", "-r", capture, "-Tfields", *[f"-e{field}" for field in fields]]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).split()

    def test_an_fcs_is_not_counted(self):
        expected = self.counters(self.write("plain", pcap(FRAMES)))
        frames = [with_fcs(frame) for frame in FRAMES]
        for cut in 96, 160, 65535:
            for content in (pcap(frames, ETHERNET_WITH_FCS, cut), pcap(FRAMES, 0x20000001, cut),
                            described(frames, 4, None, cut), described(frames, 32, 1, cut),
                            described(frames, None, 4 << 5, cut), described(frames, 0, 4 << 5, cut),
                            pcap([erf(frame, kept=cut) for frame in frames], LINKTYPE_ERF),
                            pcap([erf(frame, kept=cut) for frame in FRAMES], LINKTYPE_ERF)):
                capture = self.write("in", content)
                self.assertEqual(self.counters(capture), expected)
                self.assertEqual(self.count(capture, "all"), [(4, 4 * 158)])
        for content in pcap(frames, ETHERNET_WITH_FCS), described(frames, None, 4 << 5):
            self.assertEqual(len(self.tshark(self.write("in", content), "eth.fcs")), 4)

    def test_an_fcs_is_not_taken_for_the_icrc(self):
        content, frames, at = DEMO.read_bytes(), [], 24
        while at < len(content) and len(frames) < 50:
            captured, length = struct.unpack_from("<II", content, at + 8)
            if captured == length:
                frames.append(Layer(content[at + 16 : at + 16 + captured]))
            at += 16 + captured
        frames += FRAMES
        expected = self.counters(self.write("plain", pcap(frames)), "--icrc")
        self.assertEqual(expected["rx_icrc_errors"], len(FRAMES))
        capture = self.write("in", pcap([with_fcs(frame) for frame in frames], ETHERNET_WITH_FCS))
        self.assertEqual(self.counters(capture, "--icrc"), expected)

    def test_erf_has_its_own_time(self):
        for kind, extensions in (2, 0), (11, 1), (16, 0), (20, 2), (22, 1):
            frames = [with_fcs(each) if kind < 21 else Layer(each.data[14:]) for each in (FRAMES[0], ack(0))]
            records = [erf(frame, kind, ns, None, extensions) for frame, ns in zip(frames, (100, 800))]
            capture = self.write("in", pcap(records, LINKTYPE_ERF, interval_us=0))
            report = self.report(capture)
            self.assertEqual((report["connections"][0]["rtt_ns"]["max"], report["qps"][0]["bytes"]), (700, 158))
        self.assertEqual(self.tshark(capture, "frame.time_relative", "infiniband.bth.opcode"),
                         ["0.000000000", "4", "0.000000700", "17"])

    def test_other_erf_records_are_named(self):
        output = replay("-", input=pcap([erf(FRAMES[0], kind=3)], LINKTYPE_ERF)).stdout
        self.assertRegex(output, rb"1  link type .*ERF")
        self.assertNotIn(b"snap length", output)

    def test_damage_gives_no_verdict(self):
        content = pcap([framed(roce(psn)) for psn in range(2000)])
        expected = replay("-", input=content).stdout
        for tool in COMPRESSORS:
            packed = subprocess.check_output([tool, "-c"], input=content)
            for at in [*range(20, len(packed), len(packed) // 12), *range(len(packed) - 14, len(packed))]:
                damaged = packed[:at] + bytes([packed[at] ^ 4]) + packed[at + 1 :]
                result = replay("-", input=damaged)
                with self.subTest(tool=tool, at=at - len(packed)):
                    if not subprocess.run([tool, "-t"], input=damaged, capture_output=True, check=False).returncode:
                        self.assertEqual(result.stdout, expected)
                    elif result.returncode:
                        self.assertEqual((result.stdout, b"damaged" in result.stderr), (b"", True))
                    else:
                        # Damage to a length looks like a cut, after frames that are right.
                        self.assertRegex(result.stderr, rb"truncated; counting its 2000 whole")
            middle = len(packed) // 2
            self.assert_refused(self.write("in", packed[:middle] + b"\xa5" + packed[middle + 1 :]), "damaged")

    def test_compressed_in_parts(self):
        content = pcap([framed(roce(psn)) for psn in range(4000)])
        for tool in COMPRESSORS:
            first, second = (subprocess.check_output([tool, "-c"], input=part)
                             for part in (content[: 24 + 3000 * 174], content[24 + 3000 * 174 :]))
            with self.subTest(tool):
                self.assertEqual(self.report(self.write("in", first + second))["frames"], 4000)
                self.assertEqual(self.report(self.write("in", gzip.compress(first) + bytes(9)))["frames"], 3000)
                self.assert_refused(self.write("in", first + b"x" + second[1:]), "damaged")
                result = replay("-", input=first + second[: len(second) // 2])
                self.assertEqual((result.returncode, b"is truncated" in result.stderr), (0, True))

    def test_a_file_of_many_buffers(self):
        frames = [framed(roce(psn, body=bytes(psn % 50 * 4))) for psn in range(20000)]
        old = pcap([]) + b"".join(pcap([frame])[24:] for frame in frames)
        new = b"".join(described(frames[at : at + 100]) for at in range(0, len(frames), 100))
        packed = gzip.compress(old, 1)
        for content in old, new, packed:
            [qp] = self.report(self.write("in", content))["qps"]
            self.assertEqual((qp["packets"], qp["bytes"]), (20000, sum(len(each.data) for each in frames)))
        self.assertIn(b"its 19999 whole frames", replay(self.write("in", old[:-1])).stderr)
        self.assertIn(b"damaged", replay(self.write("in", packed[:-8] + bytes(4) + packed[-4:])).stderr)
        self.assertIn(b"after frame 20000: invalid", replay(self.write("in", old + b"\xff" * 16)).stderr)

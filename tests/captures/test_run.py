# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""How "hwcnt run" treats its capture and its program."""

import signal

import packets
from harness import FLOWCOUNT, CaptureTest, hwcnt_run, parse_counts
from packets import data, eth, ipv4, pcap, udp

FRAME_LENGTH = 242
FRAMES = [eth(ipv4(udp(data(200)))) for _ in range(3)]


def traffic(frames):
    return frames, frames * FRAME_LENGTH


class BadCaptures(CaptureTest):
    def test_missing(self):
        self.assert_refused(self.directory / "missing.pcap", "No such file")

    def test_directory(self):
        self.assert_refused(self.directory, "directory")

    def test_empty(self):
        self.assert_refused(self.write("a.pcap", b""), "empty|truncated")

    def test_garbage(self):
        self.assert_refused(self.write("a.pcap", b"not a capture\n" * 10), "format")

    def test_unsupported_link_type(self):
        capture = self.write("a.pcap", pcap(FRAMES, packets.LINKTYPE_IEEE802_11))
        self.assert_refused(capture, "link type.*802.11")

    def test_no_supported_link_type_in_pcapng(self):
        interfaces = [(packets.LINKTYPE_IEEE802_11, FRAMES)]
        self.assert_refused(self.write("a.pcapng", packets.pcapng(interfaces)), "link type")

    def test_truncated_file_warns_and_counts_whole_frames(self):
        whole = {
            "a.pcap": pcap(FRAMES),
            "a.pcapng": packets.pcapng([(packets.LINKTYPE_ETHERNET, FRAMES)]),
        }
        for name, content in whole.items():
            for where, missing in (("data", 10), ("record header", FRAME_LENGTH + 10)):
                with self.subTest(name, cut_in=where):
                    capture = self.write(name, content[:-missing])
                    result = hwcnt_run("--pcap", capture, "--", FLOWCOUNT, "all")
                    self.assertEqual(result.returncode, 0)
                    self.assertEqual(parse_counts(result.stdout), [traffic(2)])
                    self.assertIn(str(capture), result.stderr)
                    self.assertEqual(len(result.stderr.splitlines()), 1)
                    self.assertIn("truncated", result.stderr)


class Playback(CaptureTest):
    def test_no_frames(self):
        self.assertEqual(self.count(self.write("a.pcap", pcap([])), "all"), [traffic(0)])

    def test_frames_are_received_traffic(self):
        counts = self.count(self.write("a.pcap", pcap(FRAMES)), "egress", "all", "sniffer")
        self.assertEqual(counts, [traffic(0), traffic(3), traffic(3)])

    def test_drop_is_accepted(self):
        counts = self.count(self.write("a.pcap", pcap(FRAMES)), "drop", "prio=1", "count_only")
        self.assertEqual(counts, [traffic(3), traffic(0), traffic(3)])

    def test_interfaces_of_one_link_type_add_up(self):
        capture = self.write("a.pcapng", packets.pcapng([(packets.LINKTYPE_ETHERNET, FRAMES)] * 2))
        self.assertEqual(self.count(capture, "all"), [traffic(6)])

    def test_cut_frames_count_at_their_original_length(self):
        for snap_length, headers in ((10, 0), (14, 1), (34, 2), (42, 3)):
            with self.subTest(snap_length=snap_length):
                capture = self.write("a.pcap", pcap(FRAMES, snap_length=snap_length))
                port = int.from_bytes(FRAMES[0].data[36:38], "big")
                counts = self.count(capture, "all", "eth.type=0x0800", "ipv4", f"udp.dst={port}")
                whole = [traffic(3), traffic(3), traffic(3), traffic(1)]
                self.assertEqual(counts, whole[: headers + 1] + [traffic(0)] * (3 - headers))

    def count_in_real_time(self, interval_us):
        capture = self.write("a.pcap", pcap(FRAMES, interval_us=interval_us))
        result = hwcnt_run("--pcap", capture, "--realtime", "--", FLOWCOUNT, "all", "--",
                           "sleep", "2")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return parse_counts(result.stdout)[0]

    def test_realtime_plays_the_frames_that_are_due(self):
        self.assertEqual(self.count_in_real_time(100000), traffic(3))

    def test_realtime_holds_back_the_others(self):
        self.assertEqual(self.count_in_real_time(3600 * 1000000), traffic(1))


class Program(CaptureTest):
    def run_program(self, *program):
        return hwcnt_run("--pcap", self.write("a.pcap", pcap(FRAMES)), "--", *program)

    def test_exit_status_passes_through(self):
        self.assertEqual(self.run_program("sh", "-c", "exit 42").returncode, 42)

    def test_death_by_signal_passes_through(self):
        status = self.run_program("sh", "-c", "kill -TERM $$").returncode
        self.assertIn(status, (-signal.SIGTERM, 128 + signal.SIGTERM))

    def test_missing_program_is_named(self):
        result = self.run_program(self.directory / "absent")
        self.assertEqual(result.returncode, 127)
        self.assertRegex(result.stderr, "absent.*No such file")

    def test_capture_is_found_from_another_directory(self):
        self.write("a b:c.pcap", pcap(FRAMES))
        result = hwcnt_run("--pcap", "a b:c.pcap", "--", "env", "-C", "/", FLOWCOUNT, "all",
                           cwd=self.directory)
        self.assertEqual(parse_counts(result.stdout), [traffic(3)])

    def test_missing_interface_is_named(self):
        result = hwcnt_run("--netdev", "absent0", "--", "true")
        self.assertGreater(result.returncode, 0)
        self.assertIn("absent0", result.stderr)

    def test_wrong_usage_is_refused(self):
        capture = self.write("a.pcap", pcap(FRAMES))
        for arguments in (
            ["--pcap", capture],
            ["--pcap", capture, "--netdev", "absent0", "--", "true"],
        ):
            with self.subTest(arguments):
                result = hwcnt_run(*arguments)
                self.assertGreater(result.returncode, 0)
                self.assertTrue(result.stderr)

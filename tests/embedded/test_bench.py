# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What lets a sender and a receiver be tested with no interface."""

import signal
import subprocess

from harness import FLOWCOUNT, hwcnt_run, parse_counts
from network import FORKS, RAWQP, NetworkTest, shell


def lengths_by_tshark(capture):
    command = ["tshark", "-r", capture, "-Y", "udp", "-T", "fields", "-e", "frame.len"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


class Wire(NetworkTest):
    def test_nothing_is_lost_with_few_buffers(self):
        # More than the wire holds, so the sender has to wait.
        output = self.run_well("--wire", "--", RAWQP, "-b", 512, "udp", "--", FORKS, "send", 200000)
        self.assertEqual(output, "200000 200000 0\n")

    def test_each_other_process_hears_each_sender(self):
        send = shell(FORKS, "send", 3000)
        output = self.run_well("--wire", "--", FLOWCOUNT, "udp", "egress", "--", FLOWCOUNT, "udp",
                               "--", "sh", "-c", f"{send} & {send}; wait")
        self.assertEqual(parse_counts(output), [(6000, 600000), (6000, 600000), (0, 0)])

    def test_a_process_that_inherits_no_files_finds_the_wire(self):
        output = self.run_well("--wire", "--", FLOWCOUNT, "udp", "--", "bash", "-c",
                               shell(FORKS, "send", 3) + " 100<&-")
        self.assertEqual(parse_counts(output), [(3, 300)])

    def test_a_killed_receiver_holds_no_sender_up(self):
        victim = shell(FLOWCOUNT, "udp", "--", "sh", "-c", "kill -KILL $PPID")
        self.run_well("--wire", "--", "sh", "-c", f"({victim}; :) 2>&-; {shell(FORKS, 'send', 200000)}")


class Write(NetworkTest):
    def test_sent_frames_are_saved(self):
        saved = self.directory / "sent.pcap"
        send = shell(FORKS, "send", 500)
        for source in ([], ["--pcap", self.capture(3)], ["--netdev", "near"]):
            with self.subTest(source):
                self.run_well(*source, "--write", saved, "--", "sh", "-c", f"{send} & {send}; wait")
                self.assertEqual(lengths_by_tshark(saved), ["100"] * 1000)

    def test_the_played_capture_is_not_overwritten(self):
        capture = self.capture(3)
        before = capture.read_bytes()
        result = hwcnt_run("--pcap", capture, "--write", capture, "--", "true")
        self.assertIn("to be played", result.stderr)
        self.assertEqual((result.returncode, capture.read_bytes()), (1, before))


class Stop(NetworkTest):
    def test_a_sleeper_is_interrupted_after_the_last_frame(self):
        # The program waits for one frame more than there are.
        result = hwcnt_run("--pcap", self.capture(1000), "--stop-after", "1ms", "--", RAWQP,
                           "-b", "8", "-e", "1001", "udp")
        self.assertEqual(result.returncode, -signal.SIGINT)

    def test_a_daemon_is_interrupted_in_its_parents_place(self):
        output = self.run_well("--pcap", self.capture(3), "--stop-after", "1s", "--", FORKS, "idle", 3)
        self.assertEqual(output, "daemon 3\n")

    def test_a_program_that_has_not_taken_the_frames_is_left_alone(self):
        output = self.run_well("--pcap", self.capture(3), "--stop-after", "1ms", "--", "sh", "-c",
                               shell(FORKS, "send", 1) + "; sleep 0.1; echo done")
        self.assertEqual(output, "done\n")

    def test_options_that_need_a_source_say_so(self):
        for arguments, needed in ((["--wire", "--stop-after", "1s"], "--pcap"),
                                  (["--netdev", "near", "--like", "far"], "--wire"),
                                  (["--wire", "--like", "absent0"], "no such interface")):
            with self.subTest(arguments):
                result = hwcnt_run(*arguments, "--", "true")
                self.assertGreater(result.returncode, 0)
                self.assertIn(needed, result.stderr)

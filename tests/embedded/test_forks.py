# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Whatever a child does, its parent's counts stay exact, on each source of frames."""

from harness import hwcnt_run
from network import FORKS, NetworkTest, from_far, ip, shell

FRAMES = 1000


class Forks(NetworkTest):
    def check(self, what, *roles, options=()):
        sources = (
            (["--pcap", self.capture(FRAMES)], "true"),
            (["--netdev", "near"], from_far(FRAMES // 2)),
            (["--wire"], shell(FORKS, "send", FRAMES // 2)),
        )
        for source, traffic in sources:
            with self.subTest(source[0]):
                output = self.run_well(*source, *options, "--", FORKS, what, FRAMES, traffic)
                self.assertEqual(output.splitlines(), [f"{role} {FRAMES}" for role in roles])

    def test_child_exits(self):
        self.check("exit", "parent")

    def test_child_closes(self):
        self.check("close", "parent")

    def test_child_reads(self):
        self.check("read", "child", "parent")

    def test_child_gives_the_numbers_of_the_files_to_others(self):
        self.check("reuse", "parent", options=("--write", self.directory / "sent.pcap"))

    def test_daemon_keeps_its_device(self):
        self.check("daemon", "daemon")

    def test_fork_while_a_thread_is_busy(self):
        self.check("racing", "parent")

    def test_fork_after_a_failed_device_lost_its_qp_and_cq(self):
        result = hwcnt_run("--netdev", "near", "--", FORKS, "failed", "0", "ip link delete near")
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_daemon_keeps_a_capture_that_plays_in_real_time(self):
        output = self.run_well("--pcap", self.capture(20), "--realtime", "--", FORKS, "daemon", 20)
        self.assertEqual(output, "daemon 20\n")

    def test_daemon_takes_over_a_ring_for_more_than_one_lap(self):
        # At this MTU the ring has some 7,000 slots. The first batch is counted before the fork.
        ip("link set near mtu 9000")
        batches = f"for i in $(seq 12); do {from_far(1000)}; done"
        output = self.run_well("--netdev", "near", "--", FORKS, "daemon", 0, batches)
        self.assertEqual(output, "daemon 24000\n")

    def test_daemon_holds_the_wire_back_for_more_than_one_lap(self):
        traffic = f"[ -e sent ] && {shell(FORKS, 'send', 400000)}; touch sent"
        output = self.run_well("--wire", "--", "env", "-C", self.directory, FORKS, "daemon", 400000,
                               traffic)
        self.assertEqual(output, "daemon 400000\n")

    def test_a_newcomer_leaves_a_daemon_its_place_on_the_wire(self):
        # The sender must be stopped by a full wire, and not overtake the daemon.
        traffic = f"[ -e sent ] && {shell(FORKS, 'send', 200000)} 2>&1; touch sent"
        output = self.run_well("--wire", "--", "env", "-C", self.directory, FORKS, "late", 1, traffic)
        self.assertRegex(output, r"^forks: cannot send\ndaemon 15\d{4}\n$")

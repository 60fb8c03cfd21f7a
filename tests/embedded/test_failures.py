# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A device that could count wrongly fails instead, and says why."""

from harness import FLOWCOUNT, hwcnt_run, parse_counts
from network import FORKS, NetworkTest, from_far, ip, shell


class Failures(NetworkTest):
    def assert_fails(self, cause, *arguments):
        result = hwcnt_run(*arguments)
        self.assertNotEqual(result.returncode, 0)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr.splitlines()[0], f"^hwcnt: .*{cause}")

    def test_capture_is_cut_while_open(self):
        # Beyond what the device has read ahead.
        for size in (24 + 1445 * 258, 24 + 1445 * 258 + 100):
            with self.subTest(size=size):
                capture = self.capture(2000)
                self.assert_fails("cut short, by 555 frames", "--pcap", capture, "--", FLOWCOUNT,
                                  "all", "--", "truncate", "-s", str(size), capture)

    def test_capture_is_cut_before_the_program_opens_it(self):
        capture = self.capture(1000)
        self.assert_fails("cut short", "--pcap", capture, "--", "sh", "-c",
                          shell("truncate", "-s", 24, capture) + ";" + shell(FLOWCOUNT, "all"))

    def count_on_near(self, command):
        return "--netdev", "near", "--", FLOWCOUNT, "udp", "--", "sh", "-c", command

    def test_rename_is_no_failure(self):
        rename = "ip link set near down && ip link set near name other up"
        wait = "until ip link show far | grep -q 'state UP'; do sleep 0.05; done"
        output = self.run_well(*self.count_on_near(
            f"{from_far(5)} && {rename} && sleep 1.1 && {wait} && {from_far(7)}"))
        self.assertEqual(parse_counts(output), [(12, 1200)])

    def test_interface_goes(self):
        self.assert_fails("interface has gone", *self.count_on_near("ip link delete near"))

    def test_ring_overflows(self):
        ip("link set near mtu 9000")
        stopped = "until grep -q stopped /proc/$PPID/status; do sleep 0.01; done"
        self.assert_fails("overflowed", *self.count_on_near(
            f"kill -STOP $PPID; {stopped}; {from_far(10000)}; kill -CONT $PPID"))

    def test_recording_has_no_room(self):
        self.assert_fails("cannot be saved", "--write", self.directory / "sent.pcap", "--", "sh", "-c",
                          "trap '' XFSZ; " + shell("prlimit", f"--fsize={17 << 20}", FORKS, "send", 200000))

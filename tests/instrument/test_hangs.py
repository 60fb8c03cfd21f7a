# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Programs that hang with no signalled request to show for it."""

import ctypes
import json
import os
import signal
import subprocess
import time
from pathlib import Path

from stat_harness import PATIENCE_S, RUN, StatTest

SUBJECT = os.environ["STAT_SUBJECT"]
CLONE_NEWNS = 0x20000


def run(command):
    subprocess.run(command.split(), check=True)


class Hangs(StatTest):
    def start(self, mode):
        """The signals are for "hwcnt stat", so it comes first."""
        stat = subprocess.Popen(self.command([*RUN, SUBJECT, mode], ["--json"], outer=()),
                                stdout=subprocess.PIPE)
        self.addCleanup(stat.communicate, timeout=PATIENCE_S)
        self.addCleanup(stat.terminate)
        self.assertTrue(stat.stdout.readline())
        return stat

    def ask(self, stat):
        self.file.write_text("")
        stat.send_signal(signal.SIGUSR1)
        deadline = time.monotonic() + PATIENCE_S
        while True:
            time.sleep(0.02)
            try:
                return json.loads(self.file.read_text())["findings"]
            except json.JSONDecodeError:
                self.assertLess(time.monotonic(), deadline)

    def await_finding(self, stat, kind):
        deadline = time.monotonic() + PATIENCE_S
        while not (findings := [each for each in self.ask(stat) if each["kind"] == kind]):
            self.assertLess(time.monotonic(), deadline)
        self.assertEqual(len(findings), 1, findings)
        return findings[0]

    def test_unsignalled_sends_with_no_receive(self):
        finding = self.await_finding(self.start("unsignalled"), "request_stalled")
        self.assertEqual((finding["severity"], finding["cause"]), ("warning", "application"))
        self.assertRegex(finding["text"], "QP 17 .* 2 unsignalled sends to 127.0.0.1 QP 18 had not")

    def test_a_receive_whose_sender_is_done(self):
        finding = self.await_finding(self.start("receive"), "program_waiting")
        self.assertEqual((finding["severity"], finding["cause"]), ("note", "peer"))
        self.assertRegex(finding["text"], "QP 18 .* received 1 message;.* posted 1 send, and had been destroyed")

    def test_a_device_that_is_removed(self):
        """A file of a network interface stands in for the device's, since sysfs ends both alike."""
        self.assertEqual(ctypes.CDLL(None).unshare(CLONE_NEWNS), 0)
        run("mount --make-rprivate /")
        sysfs = self.directory / "sys"
        sysfs.mkdir()
        run(f"mount -t sysfs sysfs {sysfs}")
        self.addCleanup(run, f"umount {sysfs}")
        run("mount -t tmpfs tmpfs /sys/class")
        self.addCleanup(run, "umount /sys/class")
        run("ip link add name near type veth peer name far")
        # The embedded device would avoid a name that is taken.
        stat = self.start("receive")
        file = Path("/sys/class/infiniband/hwcnt0/node_type")
        file.parent.mkdir(parents=True)
        file.symlink_to(sysfs / "class/net/near/mtu")
        self.ask(stat)
        self.ask(stat)
        run("ip link set near name renamed")
        self.assertNotIn("device_failed", [each["kind"] for each in self.ask(stat)])
        run("ip link delete renamed")
        run("ip link add name near type veth peer name far")
        finding = self.await_finding(stat, "device_failed")
        self.assertRegex(finding["text"], "QP 18 .*the kernel removed it")

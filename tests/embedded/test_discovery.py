# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A program finds the embedded device however it looks."""

import os
import socket
import subprocess

from harness import hwcnt_run
from network import HWCNT, NetworkTest, ip, shell

DISCOVER = os.environ["DISCOVER"]


class Discovery(NetworkTest):
    def test_each_way_to_load_libibverbs(self):
        for way in ("plugin", "dlsym", "dlvsym"):
            with self.subTest(way):
                self.assertEqual(self.run_well("--wire", "--", DISCOVER, way), "hwcnt0\n")

    def test_name_avoids_a_device_that_is_only_in_sysfs(self):
        script = ("mount -t tmpfs none /sys/class && mkdir -p /sys/class/infiniband/hwcnt0 && " +
                  shell(HWCNT, "run", "--wire", "--", DISCOVER, "dlsym"))
        self.assertEqual(subprocess.check_output(["unshare", "-m", "sh", "-c", script]), b"hwcnt1\n")

    def test_gid_is_the_kernels_link_local_address(self):
        ip("link set near addrgenmode eui64")
        ip("link set near down")
        ip("link set near up")
        while not (shown := ip("-6 -brief address show near").split()[2:]):
            pass
        expected = f"{shown[0].split('/')[0]} 1 {socket.if_nametoindex('near')} ffff\n"
        for source in (["--netdev", "near"], ["--wire", "--like", "near"]):
            with self.subTest(source):
                self.assertEqual(self.run_well(*source, "--", DISCOVER, "gid"), expected)

    def test_gid_without_an_interface(self):
        self.assertEqual(self.run_well("--wire", "--", DISCOVER, "gid"),
                         "fe80::68:77ff:fe63:6e74 1 0 ffff\n")

    def test_binding(self):
        ip("address add 192.0.2.1/24 dev near")
        ip("address add 192.0.2.7/24 dev near label near:1")
        ip("address add 2001:db8::1/64 dev near nodad")
        ip("address add 192.0.2.2/24 dev far")
        for source in (["--netdev", "near"], ["--pcap", self.capture(1), "--like", "near"]):
            for address in ("192.0.2.1", "192.0.2.7", "2001:db8::1"):
                with self.subTest(source=source, address=address):
                    self.assertEqual(self.run_well(*source, "--", DISCOVER, "bind", address),
                                     "hwcnt0 1\n")
            result = hwcnt_run(*source, "--", DISCOVER, "bind", "192.0.2.2")
            self.assertIn("cannot bind: No such device", result.stderr)

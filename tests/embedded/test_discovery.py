# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A program finds the embedded device however it looks."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

from harness import CaptureTest, hwcnt_run
from network import HWCNT, NEAR_MAC, NetworkTest, ip, shell

DISCOVER, KERNEL_CALLS, LOAD, PLUGIN = (
    os.environ[name] for name in ("DISCOVER", "KERNEL_CALLS", "LOAD", "PLUGIN"))
SONAME = "libibverbs.so.1"
# As auditwheel renames a wheel's copy. It has the same length, so it fits in the file.
RENAMED = "libibverbs-a.so"
UNKNOWN_VERBS = Path(__file__).parent.parent / "release/unknown_verbs.sh"


class Loading(CaptureTest):
    def setUp(self):
        super().setUp()
        self.system = subprocess.check_output([LOAD, "dlsym", SONAME], text=True).split()[-1]

    def load(self, *ways, message="^$"):
        result = hwcnt_run("--", LOAD, *ways)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, message)
        return result.stdout.split()

    def bundle(self, name, is_known=True):
        """Returns a copy of libibverbs that is called name, and a plug-in that links it."""
        if is_known:
            shutil.copy(self.system, self.directory / SONAME)
        else:
            subprocess.run([UNKNOWN_VERBS, self.directory], check=True)
        library = (self.directory / SONAME).rename(self.directory / name)
        plugin = Path(shutil.copy(PLUGIN, self.directory))
        for file in (library, plugin):
            file.write_bytes(file.read_bytes().replace(SONAME.encode(), name.encode()))
        return str(library), str(plugin)

    def test_other_programs_load_no_rdma_library(self):
        self.assertEqual(self.load(), [])

    def test_the_systems_copy(self):
        for way, file in (("plugin", Path(PLUGIN).name), ("dlsym", SONAME), ("dlvsym", SONAME)):
            with self.subTest(way):
                self.assertEqual(self.load(way, file), ["hwcnt0", self.system])

    def test_a_private_copy_is_the_only_one(self):
        for name in (SONAME, RENAMED):
            library, plugin = self.bundle(name)
            for way, file in (("plugin", plugin), ("global", plugin), ("dlsym", library),
                              ("dlvsym", library), ("deepbind", library), ("dlsym", plugin)):
                with self.subTest(name=name, way=way, file=file):
                    self.assertEqual(self.load(way, file), ["hwcnt0", library])

    def test_a_linked_copy(self):
        library, _ = self.bundle(SONAME)
        result = hwcnt_run("--", "env", f"LD_LIBRARY_PATH={self.directory}", "sh", "-c",
                           "ibv_devinfo -l && ldd $(command -v ibv_devinfo)")
        self.assertIn("hwcnt0", result.stdout)
        self.assertIn(library, result.stdout)

    def test_two_copies(self):
        library, plugin = self.bundle(RENAMED)
        self.assertEqual(self.load("plugin", plugin, "dlsym", SONAME),
                         ["hwcnt0", "hwcnt0", library, self.system])

    def test_each_caller_gets_its_own_copy_and_an_unknown_one_gets_one_message(self):
        library, plugin = self.bundle(RENAMED, is_known=False)
        ways = "plugin", PLUGIN, "plugin", plugin, "dlsym", SONAME, "dlsym", library, "plugin", PLUGIN
        message = rf"^hwcnt: no device, since libibverbs 1\.99 .* is unknown \({library}\); use .*\n$"
        self.assertEqual(self.load(*ways, message=message)[:5],
                         ["hwcnt0", "none", "hwcnt0", "none", "hwcnt0"])

    def test_other_lookups_are_unchanged(self):
        self.assertEqual(self.load("lookups", SONAME)[0], "right")


class Discovery(NetworkTest):
    def test_name_avoids_a_device_that_is_only_in_sysfs(self):
        script = ("mount -t tmpfs none /sys/class && mkdir -p /sys/class/infiniband/hwcnt0 && " +
                  shell(HWCNT, "run", "--wire", "--", LOAD, "dlsym", SONAME))
        self.assertRegex(subprocess.check_output(["unshare", "-m", "sh", "-c", script]), b"^hwcnt1\n")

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
                         "fe80::68:77ff:fe63:6e74 1 1 ffff\n")

    def test_calls_that_would_go_to_the_kernel(self):
        ip("address add 192.0.2.1/24 dev near")
        ip("address add 192.0.2.1/25 dev near")
        ip("address add 192.0.2.7/24 dev near label near:1")
        ip("address add 2001:db8::1/64 dev near nodad")
        index = socket.if_nametoindex("near")
        expected = [f"{address} {index} {NEAR_MAC}"
                    for address in ("::ffff:192.0.2.1", "::ffff:192.0.2.7", "2001:db8::1")]
        for source in ("--netdev", "--like"):
            with self.subTest(source):
                self.assertEqual(self.run_well(source, "near", "--", KERNEL_CALLS).splitlines(),
                                 expected)
        self.assertEqual(self.run_well("--", KERNEL_CALLS), "::ffff:127.0.0.1 1 02:68:77:63:6e:74\n")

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

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Programs find the embedded device under /sys and /dev, as they find a card."""

import os
import subprocess
import sys
import time

from harness import CaptureTest, hwcnt_run
from network import HWCNT, NetworkTest, ip, shell

DEVICE = "/sys/class/infiniband/hwcnt0"
PORT = f"{DEVICE}/ports/1"
REAL = "/sys/devices/hwcnt_embedded/infiniband/hwcnt0"

LIBC_CALLS = f"""
import ctypes, os, platform
libc = ctypes.CDLL(None)
path, link, room = b"{DEVICE}/node_type", b"{DEVICE}", ctypes.create_string_buffer(4096)
here, version = -100, int(platform.machine() == "x86_64")
for name in "open", "open64", "__open_2", "__open64_2":
    assert os.read(libc[name](path, 0), 99) == b"1: CA\\n", name
    assert os.read(libc[name.replace("open", "openat")](here, path, 0), 99) == b"1: CA\\n", name
for name in "fopen", "fopen64":
    call = libc[name]
    call.restype = ctypes.c_void_p
    assert os.read(libc.fileno(ctypes.c_void_p(call(b"{PORT}/state", b"r"))), 99) == b"4: ACTIVE\\n"
for bits in "", "64":
    for name in "stat", "lstat":
        assert libc[name + bits](path, room) == 0, name
        assert libc["__" + name.replace("stat", "xstat") + bits](version, path, room) == 0, name
    assert libc["fstatat" + bits](here, path, room, 0) == 0
    assert libc["__fxstatat" + bits](version, here, path, room, 0) == 0
    assert libc["scandir" + bits](b"{PORT}/gids", room, None, None) == 4
    assert libc["glob" + bits](b"/sys/class/infiniband/hwcnt0/ports/*/gids/*", 0, None, room) == 0
    assert ctypes.c_size_t.from_buffer(room).value == 2
assert libc.statx(here, path, 0, 0, room) == 0
assert libc.access(path, 4) == libc.eaccess(path, 4) == libc.faccessat(here, path, 4, 0) == 0
assert libc.readlink(link, room, 99) == libc.readlinkat(here, link, room, 99) > 0
for name, *arguments in ("realpath", room), ("realpath", None), ("__realpath_chk", room, 4096):
    call = libc[name]
    call.restype = ctypes.c_char_p
    assert call(link, *arguments) == b"{REAL}"
    assert call(link + b"/../..", *arguments) == b"/sys/devices/hwcnt_embedded"
    assert call(b"/dev/infiniband/uverbs0", *arguments) == b"/dev/infiniband/uverbs0"
assert libc.open(None, 0) == libc.stat(None, room) == -1
"""


def without_cards(script, setup="true"):
    """Runs a script on a host whose only RDMA files are those that `setup` makes."""
    hide = ("mount -t tmpfs none /sys/class && "
            "{ [ ! -d /dev/infiniband ] || mount -t tmpfs none /dev/infiniband; }")
    result = subprocess.run(["unshare", "-m", "sh", "-ec", f"{hide}; {setup}; {script}"],
                            capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, ""), result
    return result.stdout


def in_run(script, *options):
    return shell(HWCNT, "run", *options, "--", "sh", "-ec", script)


class Early(CaptureTest):
    def test_before_constructors_and_in_a_signal_handler(self):
        self.assertEqual(without_cards(shell(HWCNT, "run", "--", os.environ["EARLY_FILES"])),
                         "early_files\n4: ACTIVE\n4: ACTIVE\n")


class Files(NetworkTest):
    def lines(self, script, *options):
        return without_cards(in_run(script, *options)).splitlines()

    def test_each_call_of_libc(self):
        without_cards(shell(HWCNT, "run", "--", sys.executable, "-c", LIBC_CALLS))

    def test_stock_tools(self):
        for script, expected in (
                ("ls /sys/class/infiniband; ls -laR /sys/class/infiniband/ >/dev/null", ["hwcnt0"]),
                ("echo /dev/infiniband/*", ["/dev/infiniband/rdma_cm /dev/infiniband/uverbs0"]),
                ("cd /dev/infiniband; stat -c %F uverbs0; : <>uverbs0", ["character special file"]),
                ("cat //sys/./class//infiniband_verbs/uverbs0/ibdev", ["hwcnt0"]),
                ("cd /sys/class; cat infiniband/hwcnt0/device/numa_node", ["-1"]),
                ("cat /sys/class/misc/rdma_cm/abi_version", ["4"]),
                (f"cd {DEVICE}; pwd -P; readlink -f {DEVICE}; cat ports/1/state", [REAL, REAL, "4: ACTIVE"]),
                ("find -L /sys/class/infiniband -maxdepth 3 -name numa_node", [f"{DEVICE}/device/numa_node"]),
                (f"grep -r ACTIVE {PORT}/ --exclude=clear", [f"{PORT}/state:4: ACTIVE"]),
                (f"uniq {PORT}/phys_state", ["5: LinkUp"]),
                (f"cp {PORT}/state {self.directory}; cat {self.directory}/state", ["4: ACTIVE"])):
            with self.subTest(script):
                self.assertEqual(self.lines(script), expected)

    def test_files_agree_with_the_verbs(self):
        ip("address add 192.0.2.1/24 dev near")
        *files, listing = without_cards(in_run(
            f"cd {DEVICE}; cat node_guid fw_ver; cd ports/1; cat gids/0 gids/1 gid_attrs/*/*; "
            "ibv_devinfo -v | tr '\\n' ' '", "--like", "near")).splitlines()
        guid, firmware, link_local, *rest = files
        self.assertEqual(rest, ["0000:0000:0000:0000:0000:ffff:c000:0201", "near", "near",
                                "IB/RoCE v1", "RoCE v2"])
        for pattern in (rf"node_guid:\s+{guid}", rf"fw_ver:\s+{firmware}", f"{link_local}, RoCE v1",
                        r"port_cap_flags:\s+0x04010000"):
            self.assertRegex(listing, pattern)

    def test_state_and_rate_are_the_live_interfaces(self):
        script = f"cat {PORT}/rate {PORT}/state; ip link set near down; cat {PORT}/state"
        self.assertEqual(self.lines(script, "--netdev", "near"),
                         ["10 Gb/sec (1X QDR)", "4: ACTIVE", "1: DOWN"])

    def test_files_cannot_be_written_or_made(self):
        for file in "node_guid", "new", "ports/1/state", "ports/1/hw_counters/rx_pkt":
            with self.subTest(file):
                self.assertIn("Permission denied", self.lines(f"! (echo 1 >{DEVICE}/{file}) 2>&1")[0])

    def test_a_namesake_elsewhere_is_left_alone(self):
        script = (f"cd {self.directory}; mkdir infiniband; : >state; echo own >infiniband/rx_pkt; "
                  "cat state infiniband/rx_pkt")
        self.assertEqual(self.lines(script), ["own"])

    def test_the_hosts_devices_stay_listed(self):
        setup = ("cd /sys/class; mkdir -p infiniband/hwcnt0 infiniband/gone infiniband_verbs/uverbs0; "
                 "echo card >infiniband/hwcnt0/hca_type")
        script = ("cd /sys/class; echo infiniband/*; rmdir infiniband/gone; mkdir infiniband/new; "
                  "echo infiniband/*; cat infiniband/*/hca_type infiniband_verbs/uverbs1/ibdev; "
                  "IBV_SHOW_WARNINGS=1 ibv_devices | awk '/hwcnt/ { print $1 }'")
        self.assertEqual(without_cards(in_run(script), setup).splitlines(),
                         ["infiniband/gone infiniband/hwcnt0 infiniband/hwcnt1",
                          "infiniband/hwcnt0 infiniband/hwcnt1 infiniband/new",
                          "card", "hwcnt_embedded", "hwcnt1", "hwcnt1"])

    def test_a_run_inside_a_run_has_its_own(self):
        inner = in_run(f"ls /sys/class/infiniband; cat {PORT}/gid_attrs/ndevs/0", "--like", "near")
        self.assertEqual(self.lines(f"{inner}; cat {PORT}/gid_attrs/ndevs/0"), ["hwcnt0", "near", "lo"])

    def test_nothing_is_left_behind(self):
        for program, status in ((["sh", "-c", "ls $TMPDIR; kill -9 $$"], -9), (["/nonexistent"], 127)):
            result = subprocess.run([HWCNT, "run", "--", *program], capture_output=True, text=True,
                                    env={**os.environ, "TMPDIR": self.directory}, check=False)
            self.assertEqual(result.returncode, status)
            self.assertEqual("hwcnt-run-" in result.stdout, status < 0)
            while any(self.directory.iterdir()):
                time.sleep(0.01)

    def test_verbs_need_no_temporary_directory(self):
        setup = "unset TMPDIR; for each in /tmp /dev/shm; do mount --bind -o ro $each $each; done"
        self.assertIn("hwcnt0", without_cards(in_run(f"[ ! -e {DEVICE} ] && ibv_devices"), setup))

    def test_ucx_finds_its_transports(self):
        result = hwcnt_run("--", "ucx_info", "-d")
        self.assertRegex(result.stdout, r"(?s)rc_verbs\s+#\s+Device: hwcnt\d+:1.*ud_verbs")

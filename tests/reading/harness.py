# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Builds sysfs trees, and runs hwcnt on them."""

import ctypes
import http.client
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

HWCNT = os.environ["HWCNT"]
SHARED_DATA = Path(os.environ["HWCNT_SHARED_DATA"])
TOP = Path(__file__).resolve().parents[2]
# The kernel answers a read of this with EINVAL, as a card's driver may.
UNREADABLE = Path("/sys/class/net/lo/speed")

needs_shared_data = unittest.skipUnless(SHARED_DATA.is_dir(), f"{SHARED_DATA} is absent")


def hwcnt(*arguments, **options):
    command = [HWCNT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.02)
    return result


def parse_metrics(text):
    """Maps each sample's name, with its labels, to its value."""
    samples = (line.rsplit(" ", 1) for line in text.split("\n") if line and line[0] != "#")
    return {name: float(value) for name, value in samples}


class OpenWatch:
    """Counts how often anything in the given directories or files is opened."""

    def __init__(self, *paths):
        libc = ctypes.CDLL(None)
        self.fd = libc.inotify_init1(os.O_NONBLOCK)
        # Close events keep the kernel from merging one open with the next.
        for path in paths:
            assert libc.inotify_add_watch(self.fd, bytes(path), 0x20 | 0x10) >= 0

    def stop(self):
        with open(self.fd, "rb", buffering=0) as events:
            data = events.read(1 << 20) or b""
        opens = 0
        while data:
            opens += bool(data[4] & 0x20)
            data = data[16 + int.from_bytes(data[12:16], "little"):]
        return opens


class Exporter:
    def __init__(self, test, *arguments, root=None, **options):
        # The host's own configuration might ask for a password.
        command = [HWCNT, "export", "--sysfs", root or test.root, "--listen", "0",
                   "--config", os.devnull, *arguments]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        test.addCleanup(self.stop, test)
        self.banner = self.process.stderr.readline()
        self.port = int(re.search(r":(\d+)/metrics", self.banner)[1])
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port)

    def request(self, path="/metrics", method="GET", **headers):
        self.connection.request(method, path, headers=headers)
        response = self.connection.getresponse()
        return response.status, response.read().decode()

    def scrape(self):
        status, text = self.request()
        assert status == 200, text
        return parse_metrics(text)

    def stop(self, test):
        self.connection.close()
        self.process.terminate()
        test.assertEqual((self.process.communicate()[1], self.process.returncode), ("", 0))


class TreeTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name)
        self.devices = self.root / "class/infiniband"
        self.devices.mkdir(parents=True)

    def put(self, path, value):
        """Replaces the file in one step. A Path makes a link."""
        file, draft = self.devices / path, self.root / "draft"
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(value, Path):
            draft.symlink_to(value)
        else:
            draft.write_text(f"{value}\n")
        draft.rename(file)

    def add_port(self, device, port=1, driver=None, pma=None, **hw_counters):
        files = {"state": "4: ACTIVE", "rate": "100 Gb/sec (4X EDR)", "link_layer": "Ethernet"}
        files.update({f"counters/{name}": value for name, value in (pma or {}).items()})
        files.update({f"hw_counters/{name}": value for name, value in hw_counters.items()})
        for name, value in files.items():
            self.put(f"{device}/ports/{port}/{name}", value)
        if driver:
            self.put(f"{device}/device/driver", Path("../../bus/pci/drivers") / driver)

    def output(self, *arguments, **options):
        result = hwcnt(*arguments, **options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def read(self, command, *arguments):
        return self.output(command, "--sysfs", self.root, *arguments)

    def snapshot(self, *arguments):
        return json.loads(self.read("show", "--json", *arguments))

    def port(self, device, index=0):
        return self.snapshot(device)["devices"][0]["ports"][index]

    def save(self, name):
        path = self.root / name
        path.write_text(self.read("show", "--json"))
        return path

    def change(self, path, value):
        """Returns the first port of the difference that a new value makes."""
        before = self.save("before")
        self.put(path, value)
        difference = self.output("diff", "--json", before, self.save("after"))
        return json.loads(difference)["devices"][0]["ports"][0]

    def assert_refused(self, cause, *arguments):
        result = hwcnt(*arguments)
        self.assertGreater(result.returncode, 0)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, cause)

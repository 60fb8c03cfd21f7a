# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""How the GID table is read and shown."""

import json
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

from rows_network import set_up, table
from table import HWCNT


class Network(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.host = set_up(Path(directory.name), 1)

    def hwcnt(self, *arguments):
        return subprocess.run([HWCNT, *arguments, "--sysfs", self.host.root],
                              capture_output=True, text=True, check=True).stdout

    def test_the_main_gid_is_found_past_any_holes(self):
        chance = random.Random(1)
        for _ in range(12):
            addresses = [None] * chance.randrange(30) + ["fd00::1", "10.0.0.1", "10.1.0.1"][:chance.randint(1, 3)]
            chance.shuffle(addresses)
            table("c0", *addresses)(self.host)
            present = list(filter(None, addresses))
            main = next((address for address in present if "." in address), present[0])
            gid = json.loads(self.hwcnt("show", "--json"))["devices"][0]["ports"][0]["setup"]["gid"]
            self.assertEqual((gid["address"], gid["index"]), (main, 3 + 2 * addresses.index(main)), addresses)

    def test_show_has_a_line_for_each_gid(self):
        shown = self.hwcnt("show", "--setup")
        self.assertRegex(shown, r"c0/1 +interface.mtu +9000 bytes")
        self.assertRegex(shown, r"c0/1 +gids +index 3, address 10.0.0.1, type RoCE v2, interface eth_c0\n")

    def test_check_says_that_a_tree_has_no_routes(self):
        self.assertIn("\nskipped   routes: a sysfs tree has none\n", self.hwcnt("check", "-i", "1ms"))
        self.assertIn({"what": "routes", "reason": "a sysfs tree has none"},
                      json.loads(self.hwcnt("check", "-i", "1ms", "--json"))["skipped"])

    def test_check_says_that_a_tree_has_no_pfc(self):
        self.assertIn("\nskipped   PFC: a sysfs tree does not have it\n", self.hwcnt("check", "-i", "1ms"))

    def test_an_unreadable_gid_is_not_a_missing_one(self):
        self.host.set("c0", **{"gids/3": "garbage"})
        self.assertRegex(self.hwcnt("check", "-i", "1ms"), r"(?s)^OK.*skipped   GIDs")

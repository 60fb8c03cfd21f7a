# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What the tests of the page, of top and of the exporter share."""

import contextlib
import os
import time
import unittest
from pathlib import Path

from simulator import PATIENCE_S, Simulator
from topology import fat_tree

HWCNT = os.environ["HWCNT"]
TOP = Path(__file__).resolve().parents[2]


class ViewTest(unittest.TestCase):
    def start_fabric(self, topology=None):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.fabric = stack.enter_context(Simulator(topology or fat_tree(16)))
        self.directory = self.fabric.directory

    def wait_for(self, look, is_right=bool):
        deadline = time.monotonic() + PATIENCE_S
        while not is_right(seen := look()):
            self.assertLess(time.monotonic(), deadline, seen)
            time.sleep(0.02)
        return seen

    def guid_of(self, node):
        lines = self.fabric.run("ibnetdiscover", "--list").stdout.splitlines()
        guid, = (line.split()[2] for line in lines if line.endswith(f'"{node}"'))
        return guid

    def rename(self, node, name):
        """Returns the options that give `node` another name."""
        (self.directory / "names").write_text(f'{self.guid_of(node)} "{name}"\n')
        return "--node-name-map", self.directory / "names"

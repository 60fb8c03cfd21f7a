# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What is shown of a card, beside the verdicts of rows_cards.py."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from host import Host
from rows_cards import REDIRECTS, aer, config, gpu, sensor
from table import HWCNT


class Cards(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.host = Host(Path(directory.name), 2)

    def run_hwcnt(self, *arguments):
        return subprocess.run([HWCNT, *arguments, "--sysfs", self.host.root], capture_output=True, text=True,
                              check=False)

    def test_the_exporter_has_heat_and_pcie_errors(self):
        for change in sensor(61.5, crit=105), sensor(70, "c1"), sensor(71, "c1", 2), aer(0, 7, timeouts=2):
            change(self.host)
        result = self.run_hwcnt("export", "--once")
        if "hwcnt-export is missing" in result.stderr:
            self.skipTest("this build has no exporter")
        self.assertEqual([line for line in result.stdout.splitlines()
                          if line.startswith(("hwcnt_temperature", "hwcnt_pcie"))], [
            'hwcnt_temperature_celsius{device="c0",sensor="asic"} 61.5',
            'hwcnt_temperature_celsius{device="c1",sensor="asic"} 70',
            'hwcnt_temperature_celsius{device="c1",sensor="temp2"} 71',
            'hwcnt_temperature_critical_celsius{device="c0",sensor="asic"} 105',
            'hwcnt_pcie_correctable_errors_total{device="c0",pci_address="0000:10:01.0"} 7',
            'hwcnt_pcie_nonfatal_errors_total{device="c0",pci_address="0000:10:01.0"} 2',
            'hwcnt_pcie_fatal_errors_total{device="c0",pci_address="0000:10:01.0"} 0'])

    def test_acs_is_skipped_without_the_privilege(self):
        gpu()(self.host)
        (self.host.bridges(0)[2] / "config").write_bytes(config(REDIRECTS)[:64])
        self.assertEqual(json.loads(self.run_hwcnt("show", "--json").stdout)["setup"]["skipped"][0],
                         {"what": "ACS", "reason": "reading it needs CAP_SYS_ADMIN"})

    def test_capabilities_in_a_circle_end(self):
        gpu()(self.host)
        (self.host.bridges(0)[2] / "config").write_bytes(bytes(256) + bytes.fromhex("01000110"))
        self.assertEqual(self.run_hwcnt("check", "--interval", "1ms").returncode, 0)

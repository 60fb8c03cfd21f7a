# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Copies of sysfs that lack its links and some of its files still show their faults."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from table import HWCNT

FAULTS = {("mtu_mismatch", "mlx5_1"), ("overheating", "mlx5_2"), ("pcie_errors", "mlx5_2")}


def files_of(number, interface, ndevs=(0, 1), has_types=True, sensor=1):
    card = f"class/infiniband/mlx5_{number}"
    port, errors = f"{card}/ports/1", 96000 * (number == 2)
    files = {
        f"{card}/board_id": "MT_0000000838",
        f"{card}/device/hwmon/hwmon0/temp{sensor}_input": 104000 if number == 2 else 50000,
        f"{card}/device/aer_dev_correctable": f"RxErr {errors}\nTOTAL_ERR_COR {errors}",
        f"{port}/state": "4: ACTIVE",
        f"{port}/rate": "400 Gb/sec (4X NDR)",
        f"{port}/link_layer": "Ethernet",
        f"{port}/counters/link_downed": 0,
        f"{port}/gids/0": f"fe80:0000:0000:0000:0000:0000:0000:000{number + 1}",
        f"{port}/gids/1": f"0000:0000:0000:0000:0000:ffff:0a0{number}:0001",
        interface.format(card=card) + f"/eth{number}/mtu": 1500 if number == 1 else 9000,
    }
    files |= {f"{port}/gid_attrs/ndevs/{index}": f"eth{number}" for index in ndevs}
    if has_types:
        files |= {f"{port}/gid_attrs/types/{index}": "RoCE v2" for index in (0, 1)}
    return files


def check(interface, **shape):
    with tempfile.TemporaryDirectory() as root:
        for number in range(4):
            for name, text in files_of(number, interface, **shape).items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(f"{text}\n")
        return json.loads(subprocess.run([HWCNT, "check", "--json", "-i", "1ms", "--sysfs", root],
                                         capture_output=True, check=False).stdout)


class PartialTrees(unittest.TestCase):
    def test_each_shape_has_all_faults(self):
        for interface, shape in (("class/net", {}), ("class/net", {"ndevs": [1]}),
                                 ("class/net", {"has_types": False}), ("class/net", {"sensor": 3}),
                                 ("{card}/device/net", {}), ("{card}/device/net", {"ndevs": []})):
            found = [each for each in check(interface, **shape)["findings"] if each["severity"] != "note"]
            self.assertEqual({(each["kind"], each["device"]) for each in found}, FAULTS, (interface, shape))
            self.assertNotIn("bridge", json.dumps(found))

    def test_an_mtu_that_is_not_there_is_skipped(self):
        self.assertIn("MTU", [each["what"] for each in check("elsewhere")["skipped"]])

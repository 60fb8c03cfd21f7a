# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A running reader remembers what does not change. Whatever does change shows at the next scrape."""

import shutil
import time

from harness import Exporter, OpenWatch, TreeTest, parse_metrics

# The reader remembers nothing of a directory that changed more recently than this.
SETTLING_S = 1.2


class Freshness(TreeTest):
    def add_card(self, name, board="MT_1", **pma):
        self.add_port(name, driver="mlx5_core", pma={"symbol_error": 7, **pma}, out_of_buffer=9)
        self.put(f"{name}/board_id", board)
        self.put(f"{name}/fw_ver", "28.39.1002")

    def overwrite(self, path, text):
        """Leaves the directory's times alone, as sysfs does."""
        (self.devices / path).write_text(f"{text}\n")

    def settled_exporter(self):
        exporter = Exporter(self)
        time.sleep(SETTLING_S)
        exporter.scrape()
        return exporter

    def test_fixed_facts_are_read_once(self):
        self.add_card("card")
        exporter = self.settled_exporter()
        card = self.devices / "card"
        fixed = OpenWatch(card / "board_id", card / "ports/1/link_layer")
        changing = OpenWatch(card / "fw_ver", card / "ports/1/rate")
        info = [name for name in exporter.scrape() if name.startswith("hwcnt_port_info")]
        self.assertEqual((fixed.stop(), changing.stop()), (0, 2))
        self.assertRegex(info[0], 'link_layer="Ethernet".*board="MT_1"')

    def test_each_change_shows_as_in_a_new_reader(self):
        def replace(name):
            shutil.rmtree(self.devices / name)
            self.add_card(name, board="MT_2", link_downed=3)
            self.put(f"{name}/ports/1/link_layer", "InfiniBand")

        def swap_names(name):
            (self.devices / name).rename(self.root / "aside")
            (self.devices / "other").rename(self.devices / name)
            (self.root / "aside").rename(self.devices / "other")

        def patch_firmware(name):
            self.overwrite(f"{name}/fw_ver", "28.40.1000")
            self.overwrite(f"{name}/board_id", "MT_3")

        changes = {
            "replaced": replace,
            "renamed": swap_names,
            "patched": patch_firmware,
            "reset": lambda name: self.overwrite(f"{name}/ports/1/counters/symbol_error", 0),
            "slower": lambda name: self.overwrite(f"{name}/ports/1/rate", "25 Gb/sec (1X EDR)"),
            "down": lambda name: self.overwrite(f"{name}/ports/1/state", "1: DOWN"),
            "new_pma": lambda name: self.put(f"{name}/ports/1/counters/link_downed", 2),
            "lost_pma": lambda name: (self.devices / name / "ports/1/counters/symbol_error").unlink(),
            "new_counter": lambda name: self.put(f"{name}/ports/1/hw_counters/np_cnp_sent", 4),
            "new_port": lambda name: self.add_port(name, 2, out_of_buffer=1),
        }
        for name in changes:
            self.add_card(name)
        self.add_card("other", board="MT_4", link_downed=5)
        exporter = self.settled_exporter()
        before = exporter.scrape()
        for name, change in changes.items():
            change(name)
        # By now, the times alone must tell that the directories have changed.
        time.sleep(SETTLING_S)
        after, fresh = exporter.scrape(), parse_metrics(self.read("export", "--once"))

        def of(device, metrics):
            return {name: value for name, value in metrics.items()
                    if f'device="{device}"' in name and not name.startswith("hwcnt_finding")}

        for name in changes:
            with self.subTest(name):
                self.assertNotEqual(of(name, after), of(name, before))
                self.assertEqual(of(name, after), of(name, fresh))

    def test_changes_in_quick_succession(self):
        self.add_card("card")
        exporter = self.settled_exporter()
        for number in range(20):
            self.put(f"card/ports/1/counters/extra{number}", 1)
            self.assertIn(f'hwcnt_raw_total{{device="card",port="1",name="counters/extra{number}"}}',
                          exporter.scrape())

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt cc, on the files of an mlx5 card and in its simulation."""

import json
import os
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from harness import UNREADABLE, TreeTest, hwcnt

UNTUNED = (
    "rp_byte_reset=2344 rp_time_reset=1500 rp_dce_tcp_g=960 --kmin 40000 --kmax 40000 --pmax 1"
).split()


class CardTest(TreeTest):
    def setUp(self):
        super().setUp()
        counts = dict(rp_cnp_handled=1, rp_cnp_ignored=2, np_ecn_marked_roce_packets=3, np_cnp_sent=4)
        self.add_port("card", **counts)
        self.add_port("other", driver="efa")
        function = self.root / "devices/0000:3b:00.1"
        function.mkdir(parents=True)
        self.put("card/device", function)
        self.put("card/hca_type", "MT4129")
        self.files = self.root / "kernel/debug/mlx5/0000:3b:00.1/cc_params"
        self.files.mkdir(parents=True)
        self.table = json.loads(self.output("cc", "params", "--json"))["parameters"]
        # An older kernel has neither rp_max_rate nor np_min_time_between_cnps.
        for parameter in self.table[:18]:
            (self.files / parameter["name"]).write_text(f"{parameter['presets']['mlx5']}\n")
        self.defaults = self.held()

    def held(self):
        return {file.name: int(file.read_text()) for file in self.files.iterdir() if not file.is_symlink()}

    def refuse(self, cause, *arguments):
        self.assert_refused(cause, "cc", "--sysfs", self.root, *arguments)

    def report(self, action):
        devices = json.loads(self.read("cc", action, "--json"))["devices"]
        self.assertEqual([device["name"] for device in devices], ["card"])
        return devices[0]["ports"][0]


class Card(CardTest):
    def test_set_show_and_reset(self):
        self.read("cc", "set", "card", "--preset", "paper", "rp_ai_rate=010", "np_cnp_dscp=0x10")
        paper = {parameter["name"]: parameter["presets"]["paper"] for parameter in self.table[:18]}
        self.assertEqual(self.held(), {**paper, "rp_ai_rate": 10, "np_cnp_dscp": 16})
        self.assertEqual(self.report("show")["parameters"], self.held())
        self.read("cc", "reset", "card")
        self.assertEqual(self.held(), self.defaults)

    def test_a_bad_setting_changes_nothing(self):
        for setting, cause in (
            ("rp_gd=12", "10 to 11"),
            ("rp_min_rate=4294967297", "1 to 1600000"),
            ("rp_gd=-1", "10 to 11"),
            ("rp_gd=1e1", "whole number"),
            ("rp_gd", "whole number"),
            ("rp_gb=10", "no parameter 'rp_gb'"),
            ("rp_enable=on", "has no rp_enable"),
        ):
            self.refuse(cause, "set", "card", "rp_ai_rate=7", setting)
            self.assertEqual(self.held(), self.defaults)
        self.refuse("this is efa", "set", "other", "rp_gd=10")
        self.refuse("name one port", "set", "rp_gd=10")

    def test_a_failed_write_is_undone(self):
        (self.files / "np_cnp_dscp").unlink()
        (self.files / "np_cnp_dscp").symlink_to(Path("/sys/class/net/lo/ifindex"))
        before = self.held()
        self.refuse("cannot write np_cnp_dscp", "set", "card", "rp_ai_rate=7", "np_cnp_dscp=2")
        self.assertEqual(self.held(), before)

    def test_a_failed_query_is_no_zero(self):
        (self.files / "rp_gd").unlink()
        (self.files / "rp_gd").symlink_to(UNREADABLE)
        self.refuse("cannot read rp_gd: Invalid argument", "show")
        self.files.rename(self.root / "elsewhere")
        self.refuse("debugfs", "show")

    def test_statistics(self):
        self.assertEqual(list(self.report("stats")["statistics"].values()), [1, 2, 3, 4])
        self.refuse("only a hwcnt device", "stats", "--clear")


class SharedSelectBit(CardTest):
    """With files that act as mlx5's do: to write the priority or its mode zeroes the other."""

    def setUp(self):
        super().setUp()
        library, source = self.root / "select_bit.so", Path(__file__).with_name("select_bit.c")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        self.environment = {**os.environ, "LD_PRELOAD": str(library),
                            "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def change_from(self, pair, *arguments):
        for name, value in zip(("np_cnp_prio", "np_cnp_prio_mode"), pair):
            (self.files / name).write_text(f"{value}\n")
        result = hwcnt("cc", "--sysfs", self.root, *arguments, env=self.environment)
        self.assertEqual(bool(result.returncode), bool(result.stderr))
        return (self.held()["np_cnp_prio"], self.held()["np_cnp_prio_mode"]), result.stderr

    def test_neither_undoes_the_other(self):
        for before, arguments, after in (
            ((6, 0), "set card np_cnp_prio=3", (3, 0)),
            ((0, 1), "set card np_cnp_prio=3", (3, 0)),
            ((0, 1), "set card np_cnp_prio=3 np_cnp_prio_mode=0", (3, 0)),
            ((6, 0), "set card np_cnp_prio_mode=0", (6, 0)),
            ((6, 1), "set card np_cnp_prio_mode=0", (6, 0)),
            ((6, 0), "set card np_cnp_prio_mode=1", (0, 1)),
            ((6, 0), "set card --preset paper np_cnp_prio_mode=1", (0, 1)),
            ((5, 1), "set card rp_gd=10", (5, 1)),
            ((0, 1), "reset card", (6, 0)),
        ):
            with self.subTest(before=before, arguments=arguments):
                self.assertEqual(self.change_from(before, *arguments.split()), (after, ""))

    def fail_from(self, pair, setting):
        """rp_max_rate is written after the two, and takes no value."""
        if not (self.files / "rp_max_rate").is_symlink():
            (self.files / "rp_max_rate").symlink_to("/sys/class/net/lo/ifindex")
        return self.change_from(pair, "set", "card", setting, "rp_max_rate=9")

    def test_both_are_put_back(self):
        for before in (6, 0), (0, 0), (0, 1):
            for setting in "np_cnp_prio=3", "np_cnp_prio_mode=0", "np_cnp_prio_mode=1":
                with self.subTest(before=before, setting=setting):
                    after, message = self.fail_from(before, setting)
                    self.assertEqual(after, before)
                    self.assertIn("cannot write rp_max_rate", message)
                    self.assertNotIn("put back", message)

    def test_a_pair_that_no_write_gives_is_reported(self):
        after, message = self.fail_from((6, 1), "np_cnp_prio=3")
        self.assertEqual(after, (0, 1))
        self.assertIn("np_cnp_prio could not be put back", message)


class Simulation(TreeTest):
    def simulate(self, *arguments):
        return json.loads(self.output("cc", "sim", "--preset", "paper", "--json", *arguments))

    def test_the_papers_values_share_the_link(self):
        for flows in range(2, 20):
            with self.subTest(flows=flows):
                result = self.simulate("--flows", flows)
                self.assertGreater(result["throughput_gbps"], 38.5)
                self.assertLess(result["throughput_gbps"], 40.01)
                self.assertGreater(result["jain_index"], 0.99)
                self.assertLess(result["queue_p95_bytes"], 1.2 * 200_000)

    def test_the_untuned_values_do_not_converge(self):
        start = "--unequal", "--duration", "200ms"
        self.assertGreater(self.simulate(*start)["jain_index"], 0.99)
        self.assertLess(self.simulate(*start, *UNTUNED)["jain_index"], 0.7)

    def test_without_cuts_the_buffer_fills(self):
        result = self.simulate("--duration", "20ms", "rp_min_dec_fac=100")
        self.assertGreater(result["queue_p95_bytes"], 11_000_000)

    def test_plot(self):
        self.simulate("--flows", 3, "--duration", "20ms", "--svg", self.root / "plot.svg")
        lines = ElementTree.parse(self.root / "plot.svg").findall("{*}polyline")
        self.assertEqual(len({line.get("points") for line in lines}), 4)

    def plot(self, *arguments):
        result = self.simulate("--svg", self.root / "plot.svg", *arguments)
        picture = ElementTree.parse(self.root / "plot.svg")
        return result, picture, [text.text for text in picture.findall("{*}text")]

    def test_the_plot_keeps_the_peak_between_its_thresholds(self):
        result, picture, _ = self.plot("--flows", 8, "--kmin", 0, "--kmax", 200_000)
        zero, kmax = (float(picture.find(f"*[@id='{name}']").get("y1")) for name in ("Kmin", "Kmax"))
        points = picture.find("{*}polygon").get("points").split()
        top = min(float(point.split(",")[1]) for point in points)
        peak = zero - (zero - kmax) * result["queue_peak_bytes"] / 200_000
        self.assertAlmostEqual(top, peak, delta=1)

    def test_the_plot_has_the_settings_to_repeat_it(self):
        result, _, texts = self.plot(*UNTUNED, "--unequal", "--duration", "20.5ms", "--seed", 7,
                                     "--feedback", "1.5us", "--flows", 3, "--gbps", 25)
        settings = " ".join(texts[texts.index("Settings") + 1:]).split()
        self.assertEqual(json.loads(self.output("cc", "sim", "--json", *settings)), result)

    def test_a_threshold_far_above_the_queue_is_only_named(self):
        _, picture, texts = self.plot("--flows", 1, "--duration", "20ms")
        self.assertIsNone(picture.find("*[@id='Kmax']"))
        self.assertIn("Kmax 200k \N{UPWARDS ARROW}", texts)

    def test_a_full_buffer_is_reported(self):
        self.assertFalse(self.simulate()["paused"])
        self.assertTrue(self.simulate("rp_min_rate=39000")["paused"])

    def test_limits(self):
        self.assert_refused("both points on", "cc", "sim", "rp_enable=off")
        self.assert_refused("1 to 256", "cc", "sim", "--flows", 257)
        self.assert_refused("a run takes", "cc", "sim", "--duration", "1h")
        self.assert_refused("above --kmax", "cc", "sim", "--kmin", 300000)
        self.assertEqual(hwcnt("cc", "sim", "--svg", self.root / "no/plot.svg").returncode, 1)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""show, watch, stat, diff and explain, as a user types them."""

import csv
import io
import json
import os
import signal
import subprocess
from pathlib import Path

from harness import HWCNT, TOP, Exporter, TreeTest, hwcnt, wait_for

ODD_NAME = '=a"b,\\c\n\x1b[2J%s é'


class Commands(TreeTest):
    def setUp(self):
        super().setUp()
        for port in 1, 2:
            self.add_port("a", port, "mlx5_core", {"port_rcv_data": 250}, out_of_buffer=3, other=4)
        self.add_port("b", driver="efa", rx_bytes=2_500_000)
        self.data = self.devices / "a/ports/1/counters/port_rcv_data"

    def rows(self, text):
        return [line.split()[:3] for line in text.splitlines()[1:]]

    def test_summary(self):
        lines = [line.split() for line in hwcnt("--sysfs", self.root).stdout.splitlines()]
        self.assertEqual(lines[1], "a/1 mlx5 ACTIVE 100 - 1k - - - - 3?".split())
        self.assertEqual(lines[3], "b/1 efa ACTIVE 100 - 2.5M - - - - -".split())

    def test_show_selects(self):
        common = [["a/2", "rx_bytes", "1000"], ["a/2", "out_of_buffer", "3"]]
        other = ["a/2", "hw_counters/other", "4"]
        self.assertEqual(self.rows(self.read("show", "a/2")), [*common, other])
        self.assertEqual(self.rows(self.read("show", "-x", "*/1", "-c", "rx_*")), common[:1])
        self.assertEqual(self.rows(self.read("show", "a/2", "-c", "other")), [other])
        self.assertIn(
            ["a/2", "counters/port_rcv_data", "250"], self.rows(self.read("show", "--raw"))
        )

    def add_interfaces(self):
        """eth1 and eth2 on "a", bond0 on "b", and ib1 on the second port of "c"."""
        for port, netdev in ("a/ports/1", "eth1"), ("a/ports/2", "eth2"), ("b/ports/1", "bond0"):
            self.put(f"{port}/gid_attrs/ndevs/0", netdev)
        self.put("../net/bond0/bonding/slaves", "eth3 eth44")
        self.put("../net/eth2.100/lower_eth2", Path("."))
        for port in 1, 2:
            self.add_port("c", port, out_of_buffer=0)
            self.put(f"c/ports/{port}/link_layer", "InfiniBand")
        self.put("../net/ib1/device/infiniband/c", Path("."))
        self.put("../net/ib1/dev_port", 1)

    def ports(self, text):
        return [f"{device['name']}/{port['port']}"
                for device in json.loads(text)["devices"] for port in device["ports"]]

    def test_an_interface_names_its_port(self):
        self.add_interfaces()
        for words, ports in {
            "eth1": "a/1", "-d eth2": "a/2", "eth2.100": "a/2", "bond0": "b/1", "eth44": "b/1",
            "ib1": "c/2", "eth1 b": "a/1 b/1", "-x eth1 -x eth3 -x c": "a/2",
        }.items():
            with self.subTest(words):
                shown = self.output("show", "-j", *words.split(), "--sysfs", self.root)
                self.assertEqual(self.ports(shown), ports.split())
        self.assert_refused("matches 'eth4'", "show", "--sysfs", self.root, "eth4")
        self.assertEqual(self.ports(self.read("watch", "-jn1", "-i1ms", "eth2")), ["a/2"])
        self.assertEqual(self.ports(self.read("stat", "-jo/dev/stdout", "-deth2", "true")), ["a/2"])
        self.assertRegex(self.read("export", "--once", "eth3"), r'(?s)up{device="b".*hwcnt_devices 1')
        self.assertEqual(Exporter(self, "eth3").scrape()["hwcnt_devices"], 1)
        # A device's own name comes first.
        self.add_port("eth1")
        self.assertEqual(self.ports(self.read("show", "-j", "eth1")), ["eth1/1"])

    def test_an_interface_names_its_port_in_a_saved_snapshot(self):
        self.add_interfaces()
        saved = self.save("saved")
        difference = self.output("diff", "-jd", "eth3", "-", saved, input=saved.read_text())
        self.assertEqual(self.ports(difference), ["b/1"])

        check = "check", "--sysfs", self.root, "--since", saved
        (self.devices / "b").rename(self.root / "b")
        self.assertRegex(hwcnt(*check, "eth3").stdout, "^CRITICAL: b")
        self.assertRegex(hwcnt(*check, "eth2").stdout, "^OK: 1 RDMA port")

    def test_mistakes_are_named(self):
        show = "show", "--sysfs", self.root
        self.assert_refused("matches 'c'", *show, "c")
        self.assert_refused("matches 'a/3'", *show, "a/3")
        self.assert_refused("matches 'rx_byte'", *show, "-c", "rx_byte")
        self.assert_refused("No such file", "show", "--sysfs", self.root / "typo")
        self.assert_refused("root of the tree", "show", "--sysfs", self.devices)
        self.assert_refused("not a time", "watch", "-i", "1,5")
        self.assert_refused("not between", "watch", "-i", "0")
        self.assert_refused("whole number", "watch", "-n", "-1")
        self.assert_refused("none of netlink", "show", "--from", "proc")
        self.assert_refused("--from leaves out", *show, "--from", "netlink")
        self.assert_refused("needs a terminal", "top", "--sysfs", self.root)
        self.assert_refused("command comes first", "--json", "show")

    def test_watch_follows_growth_and_ends_cleanly(self):
        command = [HWCNT, "watch", "--sysfs", self.root, "--json", "-i", "20ms", "a/1"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:

            def next_change():
                line = json.loads(process.stdout.readline())
                port = line["devices"][0]["ports"][0]
                return port["counters"]["rx_bytes"] and port

            self.assertFalse(next_change())
            self.put(self.data, 500)
            port = wait_for(next_change)
            process.send_signal(signal.SIGINT)
            for line in process.stdout:
                json.loads(line)
        self.assertEqual((process.returncode, port["counters"]["rx_bytes"]), (0, 1000))
        self.assertAlmostEqual(
            port["rates"]["rx_bytes"] / port["rates"]["counters/port_rcv_data"], 4
        )

    def test_stat(self):
        program = f"echo 275 >{self.data}; echo out; exit 7"
        result = hwcnt("stat", "--sysfs", self.root, "--", "sh", "-c", program)
        self.assertEqual((result.returncode, result.stdout), (7, "out\n"))
        self.assertEqual(self.rows(result.stderr.split("\n\n")[1]), [["a/1", "rx_bytes", "100"]])

        report = self.root / "report"
        stat = "stat", "--sysfs", self.root, "--json", "-o", report, "--"
        self.assertEqual(hwcnt(*stat, "sh", "-c", "kill $PPID; exec sleep 60").returncode, 143)
        self.assertGreater(json.loads(report.read_text())["interval_ns"], 0)
        self.assertEqual(hwcnt(*stat, self.root / "absent").returncode, 127)

    def test_stat_misses_no_reset_and_no_loss(self):
        program = f"echo 0 >{self.data}; mv {self.devices}/b {self.root}; sleep 2.5; echo 300 >{self.data}"
        report = hwcnt("stat", "--sysfs", self.root, "--", "sh", "-c", program).stderr
        self.assertRegex(report, "rx_bytes +1200 +- +bytes +since a reset")
        self.assertIn("b is gone", report)

    def test_names_stay_text(self):
        self.add_port(ODD_NAME, **{ODD_NAME: 1, os.fsdecode(b"bad\xff"): 2})
        device = self.snapshot("=*")["devices"][0]
        self.assertEqual(device["name"], ODD_NAME)
        self.assertEqual(
            device["ports"][0]["raw"], {f"hw_counters/{ODD_NAME}": 1, "hw_counters/bad\\xff": 2}
        )
        table = self.read("show", "=*")
        self.assertEqual((len(table.splitlines()), "\x1b" in table), (3, False))
        self.assertNotIn("\x1b", self.read("export", "--once"))
        text = self.read("watch", "--csv", "-n1", "-i1ms", "=*")
        rows = list(csv.DictReader(io.StringIO(text)))
        self.assertEqual({row["device"] for row in rows}, {"'=a\"b,\\c\\x0a\\x1b[2J%s é"})
        self.assertEqual([(row["change"], row["note"]) for row in rows], [("0", "unknown meaning")] * 2)

    def test_diff(self):
        before = self.save("before")
        self.put(self.data, 251)
        (self.devices / "b").rename(self.root / "b")
        after = self.save("after")
        result = hwcnt("diff", before, "-", input=after.read_text())
        self.assertEqual(self.rows(result.stdout), [["a/1", "rx_bytes", "4"]])
        self.assertEqual(result.stderr, "hwcnt: b is gone, or has a new name\n")
        self.assertEqual(self.output("diff", after, after), "No counter changed.\n")
        self.assert_refused("swap them", "diff", after, before)

    def test_snapshots_as_users_save_them(self):
        good, odd = self.save("good"), self.root / "odd"
        text = good.read_text()
        odd.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\r\n")
        self.assertEqual(self.output("diff", good, odd), "No counter changed.\n")
        for content, cause in (
            (b"", "empty"),
            (text.encode("utf-16"), "UTF-16"),
            (text[:200].encode(), "cut short|end"),
            (text.replace('"schema": 1', '"schema": 2').encode(), "schema is 2"),
            (text.replace(": 250", ": -250").encode(), "port_rcv_data"),
            (self.read("show").encode(), "JSON"),
        ):
            odd.write_bytes(content)
            self.assert_refused(f"odd: .*({cause})", "diff", good, odd)

    def test_snapshots_of_the_first_release_open(self):
        saved = [Path(__file__).with_name(f"schema1-{name}.json") for name in ("before", "after")]
        port = json.loads(self.output("diff", "--json", *saved))["devices"][0]["ports"][0]
        self.assertEqual(port["counters"], {"rx_bytes": 4000, "out_of_buffer": 16})
        self.assertEqual(port["rates"]["rx_bytes"], 2000)

    def test_explain(self):
        self.assertRegex(self.output("explain", "np_cnp_sent"), r"(?s)^cnp_sent: .*mlx5 +hw_c")
        self.assertIn("on a hwcnt device", self.output("explain", "qp_evictions"))
        self.assert_refused("neither a common name", "explain", "nonsense")
        definitions = json.loads(self.output("explain", "--json"))["counters"]
        drivers = {source["driver"] for entry in definitions for source in entry["sources"]}
        expected = "any mlx5 mlx4 hns bnxt_re irdma efa erdma ionic mana hfi1 rxe hwcnt hwcnt_embedded"
        self.assertCountEqual(drivers, expected.split())

    def test_explain_takes_each_kind_of_finding(self):
        rows = [line.split() for line in self.output("check", "--kinds").splitlines()[1:]]
        self.assertIn("port_down", [row[0] for row in rows])
        for name, *words in rows:
            kind, = json.loads(self.output("explain", "-j", name))["kinds"]
            self.assertTrue(" ".join(words).endswith(kind["description"]))
            self.assertIn(f"{name}, as a kind of finding: {kind['description']}", self.output("explain", name))
        self.assertRegex(self.output("explain", "symbol_errors"),
                         r"(?s)^symbol_errors: .*from \d+ errors in \d+ s. The key limit_symbol_errors")

    def test_the_example(self):
        output = subprocess.check_output([Path(HWCNT).with_name("rates"), self.root], text=True)
        self.assertEqual(output, "a/1: 0.000 Gb/s\na/2: 0.000 Gb/s\nb/1: 0.000 Gb/s\n")

    def complete(self, *words):
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));' \
            '_hwcnt "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
        command = ["bash", "-c", script, TOP / "tools/hwcnt.bash", HWCNT, *words]
        return subprocess.check_output(command, text=True).split()

    def test_completion(self):
        self.assertCountEqual(self.complete("s"), ["show", "stat", "sample"])
        self.assertEqual(self.complete("watch", "--cs"), ["--csv"])
        self.assertEqual(self.complete("show", "-c", "cnp_s"), ["cnp_sent"])
        self.assertEqual(self.complete("explain", "port_d"), ["port_down"])
        self.assertEqual(self.complete("flow", "--netdev", "lo"), ["lo"])

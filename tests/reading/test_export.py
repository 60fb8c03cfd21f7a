# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The exporter, against Prometheus's own tools."""

import contextlib
import json
import re
import select
import subprocess
from pathlib import Path

from harness import (HWCNT, SHARED_DATA, TOP, Exporter, TreeTest, needs_shared_data, parse_metrics,
                     wait_for)


class PromtoolTest(TreeTest):
    def promtool(self, *arguments, text=None):
        result = subprocess.run(
            ["promtool", *arguments], input=text, capture_output=True, text=True, check=False
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)

    def add_every_counter(self):
        """Makes a device for each source of each definition."""
        definitions = json.loads(self.output("explain", "--json"))["counters"]
        for definition in definitions:
            for source in definition["sources"]:
                self.add_port(source["driver"], driver=source["driver"])
                for raw in source["raw"]:
                    self.put(f"{source['driver']}/ports/1/{raw}", 1)
        self.add_port('odd"\\\nname', driver="bnxt_en", watermark_qps=1, **{'a"b': "x\\"})
        self.put("any/ports/1/counters/symbol_error", 65535)
        self.put("efa/ports/1/counters/symbol_error", 1)


class Export(PromtoolTest):
    def test_promtool_is_content(self):
        self.add_every_counter()
        text = self.read("export", "--once", "--raw", "--node-exporter")
        self.promtool("check", "metrics", text=text)
        self.assertIn('device="odd\\"\\\\\\nname"', text)

    def test_the_server_sends_what_once_prints(self):
        for device in range(100):
            self.add_port(f"d{device}", **{f"counter{i}": i for i in range(20)})
        served, printed = Exporter(self).scrape(), parse_metrics(self.read("export", "--once"))
        del served["hwcnt_scrape_duration_seconds"], printed["hwcnt_scrape_duration_seconds"]
        self.assertEqual(served, printed)
        self.assertGreater(len(served), 2000)

    def test_the_info_series_has_the_hardware(self):
        self.add_port("a")
        self.put("a/fw_ver", "28.41.1000")
        self.put("a/board_id", "MT_0000000838")
        self.put("a/device", Path("../../../0000:3b:00.1"))
        self.assertRegex(self.read("export", "--once"), r'hwcnt_port_info{device="a",.*,'
                         'firmware="28.41.1000",board="MT_0000000838",pci_address="0000:3b:00.1"} 1')

    def test_output_replaces_the_file(self):
        self.add_port("a", driver="mlx5_core", out_of_buffer=1)
        file, series = self.root / "hwcnt.prom", 'hwcnt_out_of_buffer_total{device="a",port="1"}'
        file.write_text("old")
        with file.open() as earlier:
            self.assertEqual(self.read("export", "--output", file), "")
            self.assertEqual(earlier.read(), "old")
        self.assertEqual(parse_metrics(file.read_text())[series], 1)

        with subprocess.Popen([HWCNT, "export", "--sysfs", self.root, "-o", file, "-i", "5ms"]) as writer:
            try:
                for count in (2, 3):
                    self.put("a/ports/1/hw_counters/out_of_buffer", count)
                    wait_for(lambda: parse_metrics(file.read_text())[series] == count)
            finally:
                writer.terminate()
        self.assertEqual(writer.returncode, 0)
        self.assertEqual(list(self.root.glob("hwcnt*")), [file])

        export = ("export", "--sysfs", self.root)
        self.assert_refused("absent/a: No such file", *export, "-o", self.root / "absent/a")
        self.assert_refused("No such file", *export, "-o", self.root / "absent/a", "-i", "1s")
        self.assert_refused("only one of --output and --listen", *export, "-o", file, "-l", "0")
        self.assert_refused("--interval goes with --output", *export, "-i", "1s")

    def test_output_outlasts_a_full_disk(self):
        self.add_port("a", driver="mlx5_core", out_of_buffer=1)
        series = 'hwcnt_out_of_buffer_total{device="a",port="1"}'
        disk = self.root / "disk"
        disk.mkdir()
        # It is full from the start, as it may be when a host boots.
        script = 'mount -t tmpfs -o size=256k disk "$0" && fallocate -l 256k "$0/filler" && exec "$@"'
        command = ["unshare", "-Urm", "sh", "-c", script, disk,
                   HWCNT, "export", "--sysfs", self.root, "-o", disk / "hwcnt.prom"]
        once = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(once.returncode, 1)
        self.assertIn("No space left", once.stderr)

        with subprocess.Popen([*command, "-i", "5ms"], stderr=subprocess.PIPE, text=True) as writer:
            inside = Path(f"/proc/{writer.pid}/root{disk}")
            file = inside / "hwcnt.prom"

            def has_warned():
                with contextlib.suppress(OSError), (inside / "filler").open("ab") as filler:
                    filler.write(bytes(1 << 18))
                return select.select([writer.stderr], [], [], 0)[0]

            try:
                self.assertIn("No space left on device; trying again", writer.stderr.readline())
                (inside / "filler").unlink()
                self.assertIn("is written again", writer.stderr.readline())
                wait_for(has_warned)
                self.assertIn("No space left on device; trying again", writer.stderr.readline())
                self.assertEqual(parse_metrics(file.read_text())[series], 1)
                self.put("a/ports/1/hw_counters/out_of_buffer", 2)
                (inside / "filler").unlink()
                wait_for(lambda: parse_metrics(file.read_text())[series] == 2)
            finally:
                writer.terminate()
        self.assertEqual(writer.returncode, 0)

    def test_http(self):
        exporter = Exporter(self)
        self.assertIn("http://127.0.0.1:", exporter.banner)
        self.assertEqual(exporter.request("/nothing")[0], 404)
        self.assertEqual(exporter.request("/metrics", "HEAD"), (200, ""))
        self.assertEqual(exporter.request("/metrics", "DELETE")[0], 405)
        self.assert_refused("already in use", "export", "--listen", exporter.port)
        self.assert_refused("does not end in a port", "export", "--listen", "127.0.0.1")

    def test_a_deadline_leaves_partial_results(self):
        for device in range(40):
            self.add_port(f"d{device}", **{f"counter{i}": i for i in range(200)})
        metrics = parse_metrics(self.read("export", "--once", "--deadline", "2ms"))
        self.assertEqual((metrics["hwcnt_scrape_partial"], metrics["hwcnt_devices"]), (1, 40))
        self.assertTrue(any("not read before the deadline" in name for name in metrics))

    def test_alerts(self):
        self.promtool("test", "rules", Path(__file__).with_name("alerts_test.yml"))

    def test_alerts_and_dashboard_ask_for_metrics_that_exist(self):
        self.add_every_counter()
        text = self.read("export", "-o", "/dev/stdout")
        exported = set(re.findall(r"^hwcnt_\w+", text, re.MULTILINE))
        # test_alerts.py has a file that is written again and again.
        exported.add("hwcnt_output_interval_seconds")
        # No tree holds ethtool's counters.
        for definition in json.loads(self.output("explain", "--json", "ethtool/*"))["counters"]:
            exported.add(f"hwcnt_{definition['name']}_total")
        # Nor has a tree any workload.
        exported |= {name.replace("hwcnt_", "hwcnt_workload_") for name in exported}
        # Those of a sweep and of probes are tested on simulated fabrics.
        for file in (TOP / "monitoring").glob("*.*"):
            asked = set(re.findall(r"hwcnt_(?!fabric_|probe_)\w+\b(?!\.\+)", file.read_text()))
            self.assertEqual(asked - exported, set())

        panels = json.loads((TOP / "monitoring/dashboard.json").read_text())["panels"]
        rules = [
            {"record": f"panel{panel['id']}:{target['refId']}",
             "expr": target["expr"].replace("$__rate_interval", "1m")}
            for panel in panels
            for target in panel["targets"]
        ]
        (self.root / "rules").write_text(json.dumps({"groups": [{"name": "a", "rules": rules}]}))
        self.promtool("check", "rules", self.root / "rules")

    # https://github.com/netdata/netdata/issues/10012
    def test_10000_scrapes_leak_nothing(self):
        self.add_port("a", driver="mlx5_core", out_of_buffer=1, pma={"port_rcv_data": "N/A"})
        exporter = Exporter(self)
        process = Path(f"/proc/{exporter.process.pid}")

        def usage_after(scrapes):
            for scrape in range(scrapes):
                if scrape % 10 == 0 and scrapes - scrape > 500:
                    exporter.connection.close()
                exporter.request()
            kilobytes = re.search(r"Anonymous: +(\d+)", (process / "smaps_rollup").read_text())
            return len(list((process / "fd").iterdir())), int(kilobytes[1])

        descriptors, memory = usage_after(1000)
        later_descriptors, later_memory = usage_after(10000)
        self.assertEqual(later_descriptors, descriptors)
        # ASan holds freed memory back, and looks for leaks itself when the exporter exits.
        if "libasan" not in (process / "maps").read_text():
            # The smallest allocation, lost at each scrape, would come to 312 kB.
            self.assertLess(later_memory - memory, 150)


@needs_shared_data
class PublicData(PromtoolTest):
    def test_promtool_is_content(self):
        for tree in (SHARED_DATA / "sysfs").glob("*/class"):
            text = self.output("export", "--once", "--raw", "--sysfs", tree.parent)
            self.assertIn("hwcnt_rx_bytes_total{", text)
            self.promtool("check", "metrics", text=text)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The kept snapshots: show --keep, check --since TIME, diff TIME, --accept and the Slurm epilog."""

import gzip
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import HWCNT, TOP, Exporter, TreeTest, hwcnt

sys.path.append(str(TOP / "tests/verdicts"))
import rows_cards
import rows_network

MINUTE = 60 * 10**9
BOOT = Path("/proc/sys/kernel/random/boot_id").read_text().strip()


class StoreTest(TreeTest):
    def setUp(self):
        super().setUp()
        self.store = self.root / "store"
        self.where = "--sysfs", self.root, "--store", self.store
        for number in 0, 1:
            self.add_card(number)

    def add_card(self, number):
        self.add_port(f"c{number}", driver="mlx5_core", packet_seq_err=0,
                      pma={"link_downed": 0, "symbol_error": 0, "port_rcv_packets": 1000})
        self.put(f"c{number}/node_guid", f"0200:0000:0000:000{number + 1}")

    def count(self, **counters):
        for name, value in counters.items():
            self.put(f"c0/ports/1/counters/{name}", value)

    def kept(self):
        return sorted(self.store.glob("*.json.gz"))

    def keep(self, minutes_ago=None, boot=BOOT):
        """Keeps one, and dates it back by the clock, since the machine may have just booted."""
        self.assertEqual(self.output("show", "--keep", *self.where), "")
        path = self.kept()[-1]
        if minutes_ago is None:
            return path
        snapshot = json.loads(gzip.decompress(path.read_bytes())) | {"boot_id": boot}
        clock = time.time_ns() - minutes_ago * MINUTE
        dated = path.with_name(f"{path.name[:10]}_{clock}_0_{minutes_ago}.json.gz")
        dated.write_bytes(gzip.compress(json.dumps(snapshot).encode()))
        path.unlink()
        return dated

    def check(self, since="2h", *arguments):
        result = hwcnt("check", "--json", "-i", "1ms", "--since", since, *self.where, *arguments)
        self.stderr = result.stderr
        return json.loads(result.stdout)

    def findings(self, *arguments):
        return [(each["severity"], each["kind"], each["device"])
                for each in self.check(*arguments)["findings"]]

    def growth(self, *times):
        result = hwcnt("diff", "--json", *self.where, *times)
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout)["devices"][0]["ports"][0]["counters"]


class Past(StoreTest):
    def test_with_no_snapshot_it_cannot_tell(self):
        verdict = self.check()
        self.assertEqual((verdict["status"], verdict["since"]["time_ns"]), ("UNKNOWN", None))
        self.assertIn("hwcnt-keep.timer", verdict["summary"])

    def test_a_short_past_is_said_to_be_short(self):
        self.keep()
        verdict = self.check()
        self.assertEqual(verdict["status"], "OK")
        self.assertIn("reach back only to", verdict["summary"])

    def test_only_the_time_that_was_asked_for_counts(self):
        self.keep(130)
        self.count(link_downed=1)
        self.keep(125)
        self.keep(5)
        self.assertEqual(self.findings("2h"), [])
        self.assertIn("judged since", self.check("2h")["summary"])
        for since in "127m", "2h7min", "127 minutes ago", "1d", f"@{int(time.time()) - 127 * 60}", \
                time.strftime("%FT%T", time.localtime(time.time() - 127 * 60)), \
                time.strftime("%R", time.localtime(time.time() - 127 * 60)):
            self.assertEqual(self.findings(since), [("warning", "link_flapping", "c0")], since)

    def test_a_far_older_snapshot_is_not_the_start(self):
        self.keep(3000)
        self.count(link_downed=1)
        self.keep(20)
        self.assertEqual(self.findings(), [])

    def test_a_reset_hides_no_flap(self):
        for minutes, downs in (60, 0), (55, 2), (50, 0), (45, 1):
            self.count(link_downed=downs)
            self.keep(minutes)
        self.assertEqual(self.findings(), [("critical", "link_flapping", "c0")])
        self.assertEqual(self.growth("2h")["link_downs"], 3)
        self.assertEqual(self.growth("61m", "56m")["link_downs"], 2)

    def test_reboots_are_no_fault_and_hide_none(self):
        for minutes, boot, downs in (60, "a", 9), (55, "b", 2), (50, "c", 1), (45, "d", 2):
            self.count(link_downed=downs)
            self.keep(minutes, boot)
        self.assertEqual(self.findings(), [("note", "link_flapping", "c0")])
        self.count(link_downed=3)
        self.keep(40, "d")
        self.count(link_downed=1)
        self.keep(35, "e")
        self.assertEqual(self.findings(), [("warning", "link_flapping", "c0")])

    def test_a_day_does_not_dilute_a_burst(self):
        self.keep(1400)
        self.keep(600)
        self.count(symbol_error=50)
        self.keep(595)
        finding, = self.check("1d")["findings"]
        self.assertEqual((finding["severity"], finding["kind"]), ("warning", "symbol_errors"))
        self.assertRegex(finding["text"], r"\+50 in 30\d s \(up to [-\d]+ [:\d]+\)$")

    def test_a_trickle_is_no_burst(self):
        for step in range(5):
            self.count(symbol_error=5 * step)
            self.keep(100 - 20 * step)
        self.assertEqual(self.check()["status"], "OK")

    def test_a_card_that_came_and_went_is_missing(self):
        self.keep(60)
        self.add_card(2)
        self.keep(30)
        shutil.rmtree(self.devices / "c2")
        self.assertEqual(self.findings(), [("critical", "device_missing", "c2")])

    def test_a_card_that_went_and_came_back_is_told(self):
        self.keep(60)
        shutil.rmtree(self.devices / "c1")
        self.keep(55)
        self.add_card(1)
        self.assertEqual(self.findings(), [("warning", "device_missing", "c1")])

    def test_sums_are_right_whatever_comes_between(self):
        chance, reading, total = random.Random(27), 0, 0
        self.keep(100)
        for minutes in range(99, 70, -1):
            event = chance.choice(["none", "none", "reset", "unreadable", "absent", "torn"])
            grown = 0 if event == "reset" else chance.randrange(1, 100)
            if event == "reset":
                self.count(symbol_error=reading)
                self.keep(minutes)
            reading, total = 0 if event == "reset" else reading + grown, total + grown
            self.count(symbol_error="N/A" if event == "unreadable" else reading)
            if event == "absent":
                (self.devices / "c0").rename(self.root / "away")
            path = self.keep(minutes)
            if event == "absent":
                (self.root / "away").rename(self.devices / "c0")
            if event == "torn":
                path.write_bytes(path.read_bytes()[:chance.randrange(200)])
        self.count(symbol_error=reading)
        self.assertEqual(self.growth("2h")["symbol_errors"], total)

    def test_a_clock_that_was_set_does_no_harm(self):
        for step, downs in (10**6 * MINUTE, 0), (-10**6 * MINUTE, 1):
            self.count(link_downed=downs)
            path = self.keep()
            number, clock, rest = path.name.split("_", 2)
            self.assertIn(BOOT, rest)
            path.rename(path.with_name(f"{number}_{int(clock) + step}_{rest}"))
        self.assertEqual(self.findings(), [("warning", "link_flapping", "c0")])
        self.assertEqual(self.check()["since"]["snapshots"], 2)

    def test_a_file_with_the_name_of_a_time_is_a_file(self):
        self.save("2h")
        self.count(link_downed=1)
        result = hwcnt("check", "--sysfs", self.root, "-i", "1ms", "--since", "2h", cwd=self.root)
        self.assertEqual(result.returncode, 1)

    def test_mistakes_are_named(self):
        self.assert_refused("no file, and no time", "diff", "2x")
        self.assert_refused("in the future", "diff", "2999-01-01")
        self.assert_refused("swap them", "diff", *self.where, "1h", "2h")
        self.assert_refused("too few", "diff", *self.where, "1h")
        self.assert_refused("not one of each", "diff", "1h", self.save("file"))
        self.assert_refused("--store DIR", "show", "--keep", "--sysfs", self.root)
        self.assert_refused("not a size", "show", "--keep-size", "64", *self.where)
        self.assert_refused("needs [0-9]+K", "show", "--keep-size", "1K", *self.where)


class SetUp(StoreTest):
    def setUp(self):
        super().setUp()
        self.host = rows_network.set_up(self.root / "host", 1)
        self.host.interface("eth_c0", carrier_down_count=0)
        self.where = "--sysfs", self.host.root, "--store", self.store

    def test_a_reboot_hides_no_pcie_error(self):
        for minutes, boot, fatal in (200, "a", 0), (125, "a", 1), (100, "a", 1), (95, "b", 0):
            rows_cards.aer(fatal=fatal)(self.host)
            self.keep(minutes, boot)
        self.assertEqual(self.findings("2h"), [])
        self.assertEqual(self.findings("4h"), [("critical", "pcie_errors", "c0")])

    def test_a_rescan_of_an_idle_card_hides_no_pcie_error(self):
        for minutes, fatal in (60, 0), (55, 1), (50, 0):
            rows_cards.aer(fatal=fatal)(self.host)
            self.keep(minutes)
        self.assertEqual(self.findings(), [("critical", "pcie_errors", "c0")])

    def test_a_fault_that_came_and_went_is_told(self):
        faults = {
            "overheating": lambda bad: rows_cards.sensor(110 if bad else 60, crit=105)(self.host),
            "mtu_mismatch": lambda bad: self.host.interface("eth_c0", mtu=1500 if bad else 9000),
            "address_missing": lambda bad: rows_network.table("c0", None if bad else "10.0.0.1")(self.host),
            "port_down": lambda bad: self.host.set("c0", state="1: DOWN" if bad else "4: ACTIVE"),
        }
        for kind, change in faults.items():
            for minutes, bad in (60, False), (55, True), (50, False), (45, False):
                change(bad)
                self.keep(minutes)
            self.assertEqual(self.findings(), [("warning", kind, "c0")])
            self.assertRegex(self.check()["findings"][0]["text"], r"\(as of [-\d]+ [:\d]+\)$")
            self.assertEqual(self.findings("48m"), [])
            shutil.rmtree(self.store)

    def test_a_boot_may_be_slow_to_set_a_port_up(self):
        for minutes, boot, mtu in (60, "a", 9000), (55, BOOT, 1500), (50, BOOT, 9000):
            self.host.interface("eth_c0", mtu=mtu, carrier_down_count=0)
            self.keep(minutes, boot)
        self.assertEqual(self.findings(), [])

    def test_a_gid_may_move_only_at_a_boot(self):
        self.keep(60, "a")
        rows_network.table("c0", "10.9.9.9", "10.0.0.1")(self.host)
        self.keep(55, BOOT)
        self.assertEqual(self.findings(), [])
        rows_network.table("c0", None, None, "10.9.9.9", "10.0.0.1")(self.host)
        self.assertEqual(self.findings(), [("warning", "address_missing", "c0")])
        self.output("check", "--accept", *self.where)
        self.assertEqual(self.findings(), [])


class Store(StoreTest):
    def test_it_stays_within_its_size_and_removes_only_its_own(self):
        self.store.mkdir()
        (self.store / "1_2_3_notes.json.gz").touch()
        (self.store / "latest.json.Ab12Cd").touch()
        for _ in range(12):
            self.output("show", "--keep", "--keep-size", "32K", *self.where)
        sizes = [path.stat().st_size for path in self.store.iterdir()]
        self.assertLessEqual(sum(-(-size // 4096) * 4096 for size in sizes), 32 << 10)
        *own, foreign = [path.name.split("_")[0] for path in self.kept()]
        self.assertEqual((own[-2:], foreign), (["0000000011", "0000000012"], "1"))
        self.assertFalse((self.store / "latest.json.Ab12Cd").exists())

    def test_a_failed_write_loses_only_that_snapshot(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.keep()
        before = {path: path.read_bytes() for path in self.store.iterdir()}
        result = hwcnt("show", "--keep", *self.where, preexec_fn=limit_files)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot keep the snapshot", result.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.store.iterdir()}, before)

    def test_a_damaged_start_gives_way_to_the_one_before(self):
        self.keep(127)
        self.keep(122).write_bytes(b"")
        self.count(link_downed=1)
        self.keep(117)
        self.assertEqual(self.findings(), [("warning", "link_flapping", "c0")])
        self.assertEqual(self.stderr.count("is passed over: it is damaged"), 1)

    def test_no_link_in_it_is_followed(self):
        self.store.mkdir()
        other = self.root / "other"
        other.write_text("mine")
        for name in "latest.json", "expected.json", "accepted":
            (self.store / name).symlink_to(other)
        self.assertEqual(hwcnt("show", "--keep", *self.where).returncode, 0)
        self.output("check", "--accept", *self.where)
        self.assertEqual(other.read_text(), "mine")
        other.unlink()
        (self.store / "lock").unlink()
        (self.store / "lock").symlink_to(other)
        self.assertEqual(hwcnt("show", "--keep", *self.where).returncode, 1)
        self.assertFalse(other.exists())

    def test_writers_take_turns_and_all_can_read(self):
        runs = [subprocess.Popen([HWCNT, "show", "--keep", *self.where], umask=0o077) for _ in range(6)]
        self.assertEqual([run.wait() for run in runs], [0] * 6)
        self.assertEqual([int(path.name[:10]) for path in self.kept()], [1, 2, 3, 4, 5, 6])
        for path in self.store, self.store / "latest.json", self.store / "expected.json", *self.kept():
            self.assertTrue(path.stat().st_mode & 0o004, path)

    def test_a_store_of_this_format_opens(self):
        self.store.mkdir()
        snapshot = (TOP / "tests/verdicts/snapshot-0.2.json").read_bytes()
        for name in "0000000007_1700000000000000000_60000000000", "0000000008_5_360000000000":
            (self.store / f"{name}_{'f' * 36}.json.gz").write_bytes(gzip.compress(snapshot))
        (self.store / "0000000009_1700000600000000000_660000000000_"
         f"{'f' * 36}.json.gz").write_bytes(gzip.compress(snapshot))
        difference = json.loads(self.output("diff", "--json", "--store", self.store,
                                            "@1700000001", "@1700000599"))
        self.assertEqual(difference["interval_ns"], 10 * MINUTE)


class Expectations(StoreTest):
    @staticmethod
    def troubled(exporter):
        return sorted(name.split('"')[1] for name in exporter.scrape() if name.startswith("hwcnt_finding"))

    def break_both(self):
        shutil.rmtree(self.devices / "c0")
        self.put("c1/ports/1/rate", "25 Gb/sec (1X EDR)")

    def accept(self, *devices):
        self.assertEqual(self.output("check", "--accept", *self.where, *devices), "")

    def test_they_survive_a_restart_until_each_change_is_accepted(self):
        self.assertIn("hwcnt_health 0\n", self.output("export", "--once", *self.where))
        self.break_both()
        exporter = Exporter(self, "--store", self.store)
        self.assertEqual(self.troubled(exporter), ["c0", "c1"])
        self.accept("c0")
        self.assertEqual(self.troubled(exporter), ["c1"])
        self.accept()
        self.assertEqual(self.troubled(exporter), [])
        self.assertEqual(self.troubled(Exporter(self, "--store", self.store)), [])
        self.add_card(0)
        exporter.scrape()
        shutil.rmtree(self.devices / "c0")
        self.assertEqual(self.troubled(Exporter(self, "--store", self.store)), ["c0"])

    def test_a_running_exporter_follows(self):
        exporter = Exporter(self, "--store", self.store)
        exporter.scrape()
        self.break_both()
        self.accept("c1/1")
        self.assertEqual(self.troubled(exporter), ["c0"])

    def test_check_follows_too(self):
        self.keep()
        self.break_both()
        self.assertEqual([device for *_, device in self.findings()], ["c0", "c1"])
        self.accept("c0")
        self.assertEqual([device for *_, device in self.findings()], ["c1"])
        self.accept("c1")
        self.assertEqual(self.findings(), [])

    def test_a_mistyped_device_accepts_nothing(self):
        self.keep()
        result = hwcnt("check", "--accept", *self.where, "c7")
        self.assertEqual(result.returncode, 3)
        self.assertIn("matches 'c7'", result.stderr)
        self.assertFalse((self.store / "accepted").exists())


class Epilog(StoreTest):
    def run_epilog(self, traffic):
        """With its state, hwcnt's sysfs and the change of user taken into this test's directory."""
        state, programs, output = self.root / "run/7", self.root / "bin", self.root / "job.out"
        state.mkdir(parents=True)
        programs.mkdir(exist_ok=True)
        for name, body in {"hwcnt": f'exec {HWCNT} "$@" --sysfs {self.root}', "setpriv": 'exec "${@:6}"'}.items():
            (programs / name).write_text(f"#!/bin/bash\n{body}\n")
            (programs / name).chmod(0o755)
        shutil.copy(self.root / "start", state)
        (state / "report").write_text(json.dumps({"devices": [{"name": "c0", "ports": [
            {"port": 1, "workloads": [{"job": "7", "counters": {"tx_packets": traffic}}]}]}]}))
        output.write_text("")
        script = (TOP / "monitoring/slurm/epilog").read_text().replace("/run/hwcnt-slurm", str(state.parent))
        subprocess.run(["bash", "-c", script], check=True, env=os.environ | {
            "PATH": f"{programs}:{os.environ['PATH']}", "SLURM_JOB_ID": "7", "SLURMD_NODENAME": "n",
            "SLURM_JOB_UID": "0", "SLURM_JOB_GID": "0", "SLURM_JOB_STDOUT": str(output)})
        return output.read_text()

    def test_it_adds_the_verdict_for_the_jobs_time(self):
        self.count(link_downed=4)
        self.save("start")
        self.assertEqual(self.run_epilog(0), "")
        self.assertRegex(self.run_epilog(5), r"^hwcnt: job 7 on n c0/1: tx_packets=5\nhwcnt: job 7 on n: OK: .*\n$")
        self.count(link_downed=5)
        self.assertRegex(self.run_epilog(0), r"^hwcnt: job 7 on n: WARNING: c0/1: .*link_downs \+1 ")

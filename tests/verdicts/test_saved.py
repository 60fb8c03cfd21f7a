# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The files, the lists of hosts and the addresses that hwcnt check --saved takes."""

import json
import random
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from cluster import Cluster, snapshot
from host import Host
from table import HWCNT


class Saved(unittest.TestCase):
    def setUp(self):
        self.directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)
        self.cluster = Cluster(self.directory)

    def run_check(self, *arguments):
        return subprocess.run([HWCNT, "check", "--saved", *arguments], capture_output=True, text=True, check=False)

    def verdict(self, *options):
        return json.loads(self.run_check(self.cluster.write().directory, "--json", *options).stdout)

    def faults(self):
        return [(f["kind"], f["hosts"]) for f in self.cluster.check() if f["severity"] != "note"]

    def test_healthy_hosts(self):
        result = self.run_check(self.cluster.write().directory)
        self.assertEqual((result.returncode, result.stdout), (0, "OK: 32 RDMA ports healthy, on 8 hosts\n"))

    def test_order_and_repeats_do_not_matter(self):
        self.cluster.unplug([3], 1).time_out(self.cluster.all, [1]).card([6], firmware="1").write()
        (self.directory / "between.json").write_text(json.dumps(snapshot(3, 0) | {"time_ns": 600000030 * 10**9}))
        expected = self.run_check(self.directory)
        self.assertEqual(expected.returncode, 2)
        files = list(self.directory.iterdir()) * 2
        for seed in range(5):
            random.Random(seed).shuffle(files)
            self.assertEqual(self.run_check(*files).stdout, expected.stdout)

    def test_a_broken_file_is_named_and_rules_ok_out(self):
        for text, cause in (("", "empty"), ('{"schema": 1, "dev', "cut short"), ("[]", "not a snapshot"),
                            ('{"verbs": [1]}', "has the type int"),
                            (json.dumps(snapshot(1, 5) | {"interval_ns": 1}), "a difference")):
            (self.directory / "odd").write_text(text)
            result = self.run_check(self.cluster.write().directory)
            self.assertEqual(result.returncode, 3)
            self.assertRegex(result.stderr, f"odd: .*{cause}")
            self.assertIn("1 file cannot be read; apart from that, 32 RDMA ports healthy, on 8 hosts", result.stdout)
        self.assertEqual(self.faults(), [])
        self.cluster.unplug([3], 1)
        self.assertEqual(self.faults(), [("port_down", ["gpu03"])])

    def test_guids_tell_hosts_apart_that_names_do_not(self):
        self.cluster.grow([3], [1], "counters/link_downed", 1)
        for name in None, "localhost":
            for document in [*self.cluster.before.values(), *self.cluster.after.values()]:
                document["host"] = name
            self.assertEqual(self.verdict()["hosts"], 8)
            self.assertEqual(self.faults(), [("link_flapping", [f"{self.directory}/after3.json"])])

    def test_one_snapshot_says_what_it_cannot_judge(self):
        result = self.run_check(*self.cluster.write().directory.glob("after*"))
        self.assertRegex(result.stdout, r"gpu\[01-08\] +unreadable: there is one snapshot")

    def test_old_releases(self):
        result = self.run_check("--json", *Path(__file__).parent.glob("snapshot-*.json"))
        self.assertEqual(result.stderr, "")
        self.assertTrue(json.loads(result.stdout)["ports"]["judged"])

    def test_timeouts_are_not_put_down_to_an_unrelated_fault(self):
        self.cluster.unplug([3], 1, always=True).time_out([5, 6], [2])
        self.assertEqual(self.faults(), [("port_down", ["gpu03"]), ("connections_failed", ["gpu05", "gpu06"])])

    def test_firmware_is_named_only_if_the_sound_ports_lack_it(self):
        self.cluster.grow([1, 2, 3], range(4), "counters/link_downed", 1)
        self.assertNotIn("have the firmware", json.dumps(self.cluster.check()))
        self.cluster.card([1, 2, 3], firmware="28.1")
        self.assertIn("all 12 have the firmware 28.1, against 0 of the 20 others", json.dumps(self.cluster.check()))

    def test_the_configuration_allows_a_difference(self):
        (self.directory / ".conf").write_text("[device *]\nlimit_host_differs = off\n")
        self.cluster.card([3], firmware="1").given("--config", self.directory / ".conf")
        self.assertEqual(self.faults(), [])

    def test_addresses(self):
        self.cluster.port([3], [1], always=False, setup={}).write()
        for text in ("10.1.0.3", "::ffff:10.1.0.3", "0000:0000:0000:0000:0000:ffff:0a01:0003", "FE80::3:2",
                     "peer 10.1.0.3:4791.", "dgid:fe80::3:2,", "addr:10.1.0.3:18515", "[fe80::3:2%eth0]:1",
                     "NET/IB: Got completion from peer 192.0.2.9<53908> with status=12 remoteGids::ffff:10.1.0.3"):
            ports = self.verdict("--find", text)["ports"]
            self.assertEqual([(p["host"], p["device"], p["port"]) for p in ports], [("gpu03", "c1", 1)], text)
        for text, status in ("10.1.0.33", 1), ("110.1.0.3", 1), ("invalid 12 things", 3):
            result = self.run_check(self.directory, "--find", text)
            self.assertEqual(result.returncode, status, text)
            self.assertNotIn("gpu", result.stdout)

    def test_a_lid(self):
        host = Host(self.directory / ".tree", 2).set("c0", lid="0x1a").set("c1", lid="0x26")
        shown = subprocess.check_output([HWCNT, "show", "--json", "--sysfs", host.root])
        (self.directory / "ib.json").write_bytes(shown)
        for text in "26", "0x1a", "lid26", "send failed, dlid=26 sl=0", "LID 0x001A":
            self.assertEqual([(p["address"], p["device"]) for p in self.verdict("--find", text)["ports"]],
                             [("lid26", "c0")], text)

    def silent(self, hosts):
        """The names that a list stands for, and the list that hwcnt makes of them."""
        verdict = json.loads(self.run_check(self.directory, "--json", "--hosts", hosts).stdout)
        return verdict["findings"][0]["hosts"], verdict["summary"].split(": ")[0]

    def test_lists(self):
        for given, folded in (("n[8-11]", "n[8-11]"), ("n[008-011],n9", "n[9,008-011]"), ("n[1-5/2]", "n[1,3,5]"),
                              ("r[1-2]n[1-2]", "r1n[1-2],r2n[1-2]"), ("a2-ib.x1, a1-ib.x1\r\nb b", "a[1-2]-ib.x1,b")):
            self.assertEqual(self.silent(given)[1], folded)
        for wrong in "", "n[1-", "n[3-1]", "n[]", "n[1,]", "n]", "-o", "a;b", "n[1-2/0]", "n[1-999999999]", "n" * 300:
            result = self.run_check(self.directory, f"--hosts={wrong}")
            self.assertEqual(result.returncode, 3, wrong)
            self.assertIn("--hosts: ", result.stderr)

    def test_a_folded_list_stands_for_the_same_hosts(self):
        for seed in range(20):
            pick = random.Random(seed)
            names = {f"{pick.choice(['n', 'r1n'])}{pick.randrange(90, 110) % pick.choice([89, 200]):0{pick.randint(1, 3)}}"
                     for _ in range(60)}
            self.assertCountEqual(self.silent(self.silent(",".join(names))[1])[0], names)

    @unittest.skipUnless(shutil.which("nodeset"), "ClusterShell's nodeset is not installed")
    def test_clustershell_agrees(self):
        for hosts in "gpu[01-16,20,98-101]", "r[1-3]n[08-12/2].x,login":
            names, folded = self.silent(hosts)
            for each in hosts, folded:
                self.assertCountEqual(subprocess.check_output(["nodeset", "-e", each], text=True).split(), names)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt fabric, under ibsim and opensm."""

import contextlib
import json
import os
import re
import subprocess
import time
import unittest
from pathlib import Path

from simulator import Simulator
from topology import fat_tree, fdr10_pair

HWCNT = os.environ["HWCNT"]
ERRORS = {
    "SymbolErrorCounter": "symbol_error", "LinkErrorRecoveryCounter": "link_error_recovery",
    "LinkDownedCounter": "link_downed", "PortRcvErrors": "port_rcv_errors",
    "PortRcvRemotePhysicalErrors": "port_rcv_remote_physical_errors",
    "PortRcvSwitchRelayErrors": "port_rcv_switch_relay_errors",
    "PortXmitDiscards": "port_xmit_discards",
    "PortXmitConstraintErrors": "port_xmit_constraint_errors",
    "PortRcvConstraintErrors": "port_rcv_constraint_errors",
    "LocalLinkIntegrityErrors": "local_link_integrity_errors",
    "ExcessiveBufferOverrunErrors": "excessive_buffer_overrun_errors",
    "VL15Dropped": "VL15_dropped", "PortXmitWait": "port_xmit_wait",
}
TRAFFIC = {
    "PortXmitData": "port_xmit_data", "PortRcvData": "port_rcv_data",
    "PortXmitPkts": "port_xmit_packets", "PortRcvPkts": "port_rcv_packets",
    "PortUnicastXmitPkts": "unicast_xmit_packets", "PortUnicastRcvPkts": "unicast_rcv_packets",
    "PortMulticastXmitPkts": "multicast_xmit_packets",
    "PortMulticastRcvPkts": "multicast_rcv_packets",
}


def ends(sweep):
    return {(end["node"], end["port"]): end for link in sweep["links"] for end in link["ends"]}


def found(sweep):
    return sorted((f["kind"], *(f"{end['node']}/{end['port']}" for end in f["ends"]))
                  for f in sweep["findings"])


class Fabric(unittest.TestCase):
    def start(self, topology=None):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.fabric = stack.enter_context(Simulator(topology or fat_tree(16)))

    def run_hwcnt(self, *options):
        return self.fabric.run(HWCNT, "fabric", *options)

    def sweep(self, *options, status=0, save=None):
        result = self.run_hwcnt("--json", *options)
        self.assertEqual((result.returncode, result.stderr), (status, ""),
                         result.stdout.partition('"findings"')[2])
        if save:
            self.write(save, result.stdout.encode())
        return json.loads(result.stdout)

    def write(self, name, content):
        (self.fabric.directory / name).write_bytes(content)
        return name

    def perfquery(self, end, *options):
        output = self.fabric.run("perfquery", *options, end["lid"], end["port"]).stdout
        return {name: int(value) for name, value in re.findall(r"(?m)^(\w+):\.+(\d+)$", output)}

    def test_counters_equal_perfquerys(self):
        self.start()
        planted = ("leaf3", 8), ("host9", 1)
        for place in planted:
            self.fabric.set(*place, **{name: n + 1 for n, name in enumerate(ERRORS)})
            self.fabric.set(*place, "PortCountersExtended",
                            **{name: (n + 1) << 40 for n, name in enumerate(TRAFFIC)})
        known = ends(self.sweep(status=1))
        sample = [known[place] for place in (*planted, ("leaf0", 1), ("spine1", 3), ("leaf3", 7))]
        earlier = [self.perfquery(end, "-x") for end in sample]
        swept = ends(self.sweep(status=1))
        for end, least in zip(sample, earlier):
            raw = swept[end["node"], end["port"]]["raw"]
            errors, most = self.perfquery(end), self.perfquery(end, "-x")
            for name, file in ERRORS.items():
                self.assertEqual(raw[f"counters/{file}"], errors[name], name)
            # The queries are traffic themselves.
            for name, file in TRAFFIC.items():
                self.assertTrue(least[name] <= raw[f"counters/{file}"] <= most[name], name)
        self.assertEqual(swept["leaf3", 8]["counters"]["tx_wait"], len(ERRORS))
        self.assertEqual(swept["host9", 1]["counters"]["tx_bytes"] >> 40, 4)

    def test_each_fault_is_named_and_nothing_else(self):
        tree = fat_tree(32)
        tree.set_rate("leaf1", 5, "1xEDR")
        tree.set_rate("leaf2", 1, "4xQDR")
        self.start(tree)
        standing = [("link_narrow", "leaf1/5", "spine0/2"), ("link_slow", "leaf2/1", "host8/1")]
        self.assertEqual(found(self.sweep(status=1, save="a")), standing)

        self.fabric.rewire('Unlink "leaf3"[6]', 'Unlink "leaf4"[2]')
        self.fabric.console('Error "host21"[1] 100')
        self.fabric.set("host5", 1, SymbolErrorCounter=77)
        for place in ("leaf6", 1), ("host24", 1):
            self.fabric.set(*place, LinkDownedCounter=1)
        for place in ("leaf7", 2), ("spine2", 8), ("leaf5", 7), ("leaf6", 7), ("host20", 1):
            self.fabric.set(*place, PortXmitWait=4000000000)
        sweep = self.sweep("--since", "a", status=2)
        self.assertEqual(found(sweep), sorted(standing + [
            ("congestion", "leaf7/2", "host29/1"), ("link_flapping", "leaf6/1", "host24/1"),
            ("node_silent", "host21/1", "leaf5/2"), ("port_down", "leaf3/6", "spine1/4"),
            ("port_down", "leaf4/2", "host17/1"), ("symbol_errors", "host5/1", "leaf1/2")]))
        self.assertEqual([node["node"] for node in sweep["silent"]], ["host21"])
        self.assertIn("lead to it: 4", str(sweep["findings"]))

        fresh = self.sweep(status=1)
        self.assertIn(("node_silent", "leaf5/2"), found(fresh))
        self.assertEqual([node["behind"]["node"] for node in fresh["silent"]], ["leaf5"])

    def test_discovery_equals_ibnetdiscovers(self):
        tree = fat_tree(40)
        tree.sizes["host3"], tree.sizes["core0"] = 2, 11
        tree.join("host3", 2, "core0", "4xEDR")
        tree.join("core0", 11, "core0", "4xEDR")
        self.start(tree)
        theirs = re.findall(r"(?m)^\w+ +(\d+) +(\d+) .* - \w+ +(\d+) +(\d+) .*\( '(\w+)' - '(\w+)' \)",
                            self.fabric.run("ibnetdiscover", "--ports").stdout)
        ours = [tuple(map(str, (a["lid"], a["port"], b["lid"], b["port"], a["node"], b["node"])))
                for link in self.sweep()["links"] for a, b in (link["ends"], link["ends"][::-1])]
        self.assertEqual(len(ours), len(tree.rates))
        self.assertCountEqual(ours, theirs)

    def test_a_sweep_of_release_0_2(self):
        """That release did not tell FDR10 from QDR. It saw 100 symbol errors at leaf0/5."""
        old = json.loads((Path(__file__).parent / "sweep-0.2.json").read_text())
        self.start(fdr10_pair())
        self.write("old", json.dumps({**old, "time_ns": time.time_ns()}).encode())
        self.fabric.set("leaf0", 5, SymbolErrorCounter=103)
        for place in ends(old):
            self.fabric.set(*place, "PortCountersExtended", PortXmitData=1 << 30, PortRcvData=1 << 30)
        for options in (), ("--topology", "old"):
            sweep = self.sweep("--since", "old", *options)
            self.assertEqual(sweep["findings"], [])
            self.assertEqual(ends(sweep)["leaf0", 5]["growth"]["symbol_errors"], 3)
            self.assertEqual(sorted(link["speed"] for link in sweep["links"]), 4 * ["FDR10"] + 2 * ["QDR"])
        self.fabric.rewire('Unlink "leaf0"[8]')
        self.assertEqual(found(self.sweep("--since", "old", status=2)),
                         [("port_down", "leaf0/8", "leaf1/5")])

    def test_fail_on(self):
        self.start()
        self.fabric.set("leaf1", 1, SymbolErrorCounter=77)
        for level, status in ("warning", 1), ("critical", 0):
            result = self.run_hwcnt("-j", "--fail-on", level)
            self.assertEqual((result.returncode, json.loads(result.stdout)["status"]), (status, "WARNING"))

    def test_a_dead_switch_is_one_finding(self):
        self.start()
        self.sweep(save="a")
        self.fabric.rewire('Unlink "leaf3"')
        finding, = self.sweep("--since", "a", status=2)["findings"]
        self.assertEqual((finding["kind"], finding["ends"][0]["node"]), ("device_missing", "leaf3"))

    def test_tiers_may_differ_and_a_known_topology_is_reused(self):
        tree = fat_tree(48, host_rate="4xQDR")
        for (node, port) in list(tree.rates):
            if node.startswith("core"):
                tree.set_rate(node, port, "4xHDR")
        self.start(tree)
        first = self.sweep(save="a")
        self.assertEqual({link["rate_bps"] // 10**9 for link in first["links"]}, {40, 100, 200})
        for options in (("--topology", "a"), ("--since", "a", "--topology", "a"),
                        ("--interval", "10ms")):
            again = self.sweep(*options)
            self.assertEqual((again["sweep"]["discovered"], again["findings"]), (False, []))
            self.assertEqual(ends(again).keys(), ends(first).keys())
        self.assertRegex(self.run_hwcnt("--all").stdout, r"\nleaf0/2 +host1/1 +ACTIVE +4X +40 Gb/s")

    def test_a_saved_sweep_is_not_taken_for_the_present(self):
        self.start()
        saved = json.dumps(self.sweep(save="a"))
        self.fabric.rewire('Unlink "leaf2"[1]', 'Unlink "leaf2"[2]',
                           'Link "leaf2"[1] "host9"[1]', 'Link "leaf2"[2] "host8"[1]')
        self.assertEqual(found(self.sweep("--since", "a", status=1)),
                         [("port_down", "leaf2/1", "host8/1")])
        result = self.run_hwcnt("--since", self.write("b", saved.replace('"0x0', '"0x1').encode()))
        self.assertEqual(result.returncode, 3)
        self.assertIn("no node of this fabric", result.stderr)

    def test_namesakes_are_told_apart(self):
        self.start()
        known = ends(self.sweep())
        guids = [known[leaf, 1]["guid"] for leaf in ("leaf0", "leaf1")]
        names = self.write("map", "".join(f"{guid} switch\n" for guid in guids).encode())
        self.fabric.set("leaf1", 1, SymbolErrorCounter=77)
        output = self.run_hwcnt("-a", "--node-name-map", names).stdout
        self.assertIn(f"switch ({guids[1]})/1 - host4/1 ", output)
        self.assertIn(f"\nswitch ({guids[0]})/1 ", output)

    def test_no_false_rate(self):
        self.start()
        for host in range(16):
            self.fabric.set(f"host{host}", 1, "PortCountersExtended", PortXmitData=host << 40)
        self.fabric.set("leaf2", 1, PortRcvErrors=500)
        before = ends(self.sweep(status=1, save="a"))
        self.fabric.run("perfquery", "-R", before["leaf2", 1]["lid"], 1)
        self.fabric.set("host3", 1, "PortCountersExtended", PortXmitData=5)
        self.fabric.set("leaf2", 2, PortXmitConstraintErrors=255)
        # The manager hands out the LIDs in its cache, which are now those of the neighbours.
        cache = self.fabric.directory / "guid2lid"
        self.fabric.stop_manager()
        rows = [line.split(maxsplit=1) for line in cache.read_text().splitlines() if line]
        cache.write_text("".join(f"{rows[n][0]} {rows[n - 1][1]}\n\n" for n in range(len(rows))))
        self.fabric.start_manager()

        sweep = self.sweep("--since", "a", status=1)
        self.assertEqual(found(sweep), [("other_errors", "leaf2/2", "host9/1")])
        after = ends(sweep)
        self.assertNotEqual(before["host5", 1]["lid"], after["host5", 1]["lid"])
        for place, name in ((("leaf2", 1), "rx_errors"), (("host3", 1), "tx_bytes"),
                            (("leaf2", 2), "counters/port_xmit_constraint_errors")):
            self.assertIn(name, after[place]["at_least"])
            self.assertNotIn(name, after[place]["rates"])
        for host in set(range(16)) - {3}:
            end = after[f"host{host}", 1]
            self.assertEqual(end["raw"]["counters/port_xmit_data"] >> 40, host)
            self.assertLess(end["growth"]["tx_bytes"], 1 << 30)
            self.assertIn("tx_bytes", end["rates"])

    def test_names_and_bad_input(self):
        self.start()
        known = ends(self.sweep(save="a"))
        leaf, host = known["leaf0", 1]["guid"], known["host0", 1]["guid"]
        for text in (f'{leaf} "rack #1"\n{host} "\x1b[2J"\n',
                     f'\ufeff# names\r\n\r\n\t{leaf.upper()}\t"rack #1" # top\r\n{host}\t\x1b[2J',
                     f'# names\r{leaf} "rack #1"\r{host} \x1b[2J\r'):
            names = self.write("map", text.encode())
            self.assertIn(("rack #1", 1), ends(self.sweep("--node-name-map", names)))
            self.assertRegex(self.run_hwcnt("-a", "--node-name-map", names).stdout,
                             r"rack #1/1 +\\x1b\[2J/1")
        self.sweep("--mkey-file", self.write("key", b"0x0\r\n"))

        host_snapshot = b'{"schema": 1, "devices": []}'
        stray = b'{"schema": 1, "nodes": [], "links": [{"ends": [{"guid": "0x0000000000000001"}]}]}'
        for option, content, cause in [
                ("--node-name-map", b'0x1 "a"\nleaf "b"\n', "line 2 does not start with a GUID"),
                ("--node-name-map", b'0x1 "a\n', "closing quote"),
                ("--node-name-map", b'0x1 "a"\n0x1 "b"\n', "two names"),
                ("--node-name-map", '0x1 "a"'.encode("utf-16"), "UTF-16"),
                ("--mkey-file", b"1234", "as 0x and"),
                ("--since", host_snapshot, "a host's snapshot"),
                ("--topology", stray, "none of the")]:
            result = self.run_hwcnt(option, self.write("bad", content))
            self.assertEqual(result.returncode, 3)
            self.assertIn(cause, result.stderr)
        self.assertIn("larger than 16 MiB", self.run_hwcnt("--node-name-map", "/dev/zero").stderr)
        self.assertIn("no such InfiniBand port", self.run_hwcnt("--via", "nosuch/1").stderr)
        (self.fabric.directory / "class").mkdir()
        mixed = subprocess.run([HWCNT, "check", "--sysfs", ".", "--since", "a"], text=True,
                               cwd=self.fabric.directory, capture_output=True)
        self.assertIn("cannot be compared", mixed.stderr)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt fabric --hosts, under ibsim and opensm."""

import itertools
import json
import re

from topology import Topology, fat_tree
from views import HWCNT, ViewTest


def ports(sweep):
    return {(end["node"], end["port"]) for link in sweep["links"] for end in link["ends"]}


def found(sweep):
    return sorted((f["kind"], *f.get("hosts", ()),
                   *(f"{end['node']}/{end['port']}" for end in f.get("ends", ())))
                  for f in sweep["findings"])


class Hosts(ViewTest):
    def sweep(self, *options, status=0, save=None):
        result = self.fabric.run(HWCNT, "fabric", "--json", *options)
        self.assertEqual((result.returncode, result.stderr), (status, ""),
                         result.stdout.partition('"findings"')[2])
        if save:
            (self.directory / save).write_text(result.stdout)
        return json.loads(result.stdout)

    def test_the_routes_of_opensm_are_among_the_cables(self):
        """Three tiers, with host0 to host15 in the first pod."""
        self.start_fabric(fat_tree(48))
        lids = {end["node"]: end["lid"] for link in self.sweep()["links"] for end in link["ends"]}
        for numbers, cables in (([5], 1), ([4, 7], 2), ([4, 9], 2 + 8), ([4, 9, 40], 3 + 12 + 32)):
            hosts = [f"host{n}" for n in numbers]
            sweep = self.sweep("--hosts", ",".join(hosts))
            self.assertEqual(len(sweep["links"]), cables)
            self.assertEqual({node["node"] for node in sweep["nodes"]},
                             {node for node, _ in ports(sweep)})
            for a, b in itertools.permutations(hosts, 2):
                trace = self.fabric.run("ibtracert", lids[a], lids[b]).stdout
                hops = re.findall(r'-> .*\[(\d+)\] lid \S+ "(\w+)"', trace)
                self.assertEqual(hops[-1], ("1", b))
                self.assertLessEqual({(node, int(port)) for port, node in hops}, ports(sweep))

    def test_a_ring_may_route_the_long_way(self):
        ring = Topology()
        hosts, switches = ring.add("host", 5, 1), ring.add("leaf", 5, 3)
        for host, switch in zip(hosts, switches):
            ring.join(host, 1, switch, "4xEDR")
        for n, switch in enumerate(switches):
            ring.join(switch, 3, switches[n - 1], "4xEDR")
        self.start_fabric(ring)
        self.assertEqual(len(self.sweep("--hosts", "host[1-2]")["links"]), 2 + 5)

    def test_only_their_faults_are_found(self):
        tree = fat_tree(32)
        tree.set_rate("leaf1", 5, "1xEDR")
        tree.set_rate("leaf6", 5, "1xEDR")
        self.start_fabric(tree)
        job = "--hosts", "host[4-5,12-13]"
        self.sweep(status=1, save="whole")
        self.sweep(*job, status=1, save="part")
        self.fabric.rewire('Unlink "leaf3"[6]', 'Unlink "leaf4"[6]', 'Unlink "leaf3"[1]',
                           'Unlink "leaf3"[4]', 'Unlink "leaf7"')
        for host in "host5", "host6":
            self.fabric.set(host, 1, SymbolErrorCounter=77)
        self.fabric.console('Error "host13"[1] 100', 'Error "host21"[1] 100')
        for saved in "whole", "part":
            self.assertEqual(found(self.sweep(*job, "--since", saved, status=2)), [
                ("link_narrow", "leaf1/5", "spine0/2"), ("node_silent", "host13/1", "leaf3/2"),
                ("port_down", "leaf3/1", "host12/1"), ("port_down", "leaf3/6", "spine1/4"),
                ("symbol_errors", "host5/1", "leaf1/2")])
        self.assertEqual(found(self.sweep("--hosts", "host[0,8]", "--since", "whole")), [])
        self.assertEqual(found(self.sweep("--hosts", "host[0,8]")), [])
        self.assertEqual(found(self.sweep("--hosts", "host[0,16]", status=1)),
                         [("port_down", "leaf4/6")])
        gone, = self.sweep("--hosts", "host30", "--since", "whole", status=2)["findings"]
        self.assertIn("leaf7 has gone, with 4 cables", gone["text"])
        self.assertIn(("node_silent", "leaf3/2"), found(self.sweep("--hosts", "host[0,21]", status=1)))

        table = self.fabric.run(HWCNT, "fabric", "-a", "-i", "10ms", "--hosts", "host[8-9]").stdout
        self.assertIn("OK: 0 findings among 2 cables and 3 nodes", table)
        self.assertEqual(re.findall(r"(?m)^(\S+) +(\S+) +ACTIVE", table),
                         [("leaf2/1", "host8/1"), ("leaf2/2", "host9/1")])

    def test_what_reaches_them_from_other_cables(self):
        tree = fat_tree(16)
        self.start_fabric(tree)
        self.sweep(save="a")
        for place in ("leaf3", 4), tree.cables["leaf3"][5]:
            self.fabric.set(*place, PortXmitWait=4000000000)
        sweep = self.sweep("--hosts", "host[4,12]", "--since", "a", status=1)
        self.assertEqual(found(sweep), [("congestion", "leaf3/4", "host15/1")])
        self.assertIn(("leaf3", 4), ports(sweep))
        self.assertEqual(found(self.sweep("--hosts", "host[4,8]", "--since", "a")), [])

        self.fabric.console(*(f'Error "spine{n}" 100' for n in range(2)))
        hidden = self.sweep("--hosts", "host[4-5]", "--since", "a", "--timeout", "20ms", status=2)
        self.assertEqual({f["kind"] for f in hidden["findings"]}, {"node_silent"})

    def test_a_limited_sweep_is_not_taken_for_the_fabric(self):
        self.start_fabric()
        whole = ports(self.sweep())
        for hosts in "host[0,4]", "host[8,12]", "host9":
            self.sweep("--hosts", hosts, save="part")
            self.assertEqual(ports(self.sweep("--topology", "part")), whole)
            self.assertEqual([f["kind"] for f in self.sweep("--since", "part")["findings"]],
                             ["unreadable"])

    def test_names_and_missing_hosts(self):
        self.start_fabric()
        guids = {node["node"]: node["guid"] for node in self.sweep()["nodes"]}
        names = {"host1": "gpu1 mlx5_0", "host5": "gpu1 mlx5_1", "host2": "gpu10 mlx5_0",
                 "host3": "gpu2.a.example HCA-1"}
        (self.directory / "map").write_text("".join(f'{guids[a]} "{b}"\n' for a, b in names.items()))
        named = "--node-name-map", "map", "--hosts"
        for hosts, cables in (("gpu1", 2), ("GPU1.example", 2), ("gpu1,gpu1.example", 2), ("gpu2", 1),
                              ("gpu2.a.example", 1), ("host2", 1), ("gpu[1-2]", 3 + 8)):
            self.assertEqual(len(self.sweep(*named, hosts)["links"]), cables, hosts)
        self.assertEqual(found(self.sweep(*named, "gpu1,gpu2.b.example,leaf0", status=1)),
                         [("device_missing", "gpu2.b.example", "leaf0")])
        self.assertRegex(self.fabric.run(HWCNT, "fabric", "--hosts", "host[14-19]").stdout,
                         r"warning +host\[16-19\] +device_missing")
        for hosts, cause in ("gpu[1-4]", "none of these hosts"), ("host[1-", "--hosts: "), ("", "--hosts: "):
            result = self.fabric.run(HWCNT, "fabric", "--hosts", hosts)
            self.assertEqual(result.returncode, 3)
            self.assertIn(cause, result.stderr)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Verdicts on fabrics that ibsim simulates. tests/fabric/test_sweep.c has those that need a mock."""

import json
import sys
from pathlib import Path

from table import HWCNT, Row

sys.path.append(str(Path(__file__).resolve().parents[1] / "fabric"))
from simulator import Simulator  # noqa: E402
from topology import Topology, fat_tree, fdr10_pair, leaves_and_spines  # noqa: E402

CABLE = ("leaf1", 2), ("host5", 1)
TRUNK = ("leaf1", 5), ("spine0", 3)
TRAFFIC = ("PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts")


def sweep(fabric, *options):
    result = fabric.run(HWCNT, "fabric", "--json", *options)
    assert result.stdout.startswith("{"), result.stderr
    return result.stdout


def once(*steps, tree=None):
    """Each step takes the simulator."""
    def build(_):
        with Simulator(tree or fat_tree(16)) as fabric:
            for step in steps:
                step(fabric)
            return json.loads(sweep(fabric))["findings"]
    return build


def since(*steps, first=lambda fabric: None, tree=None, discovers=True):
    def build(directory):
        with Simulator(tree or fat_tree(16)) as fabric:
            first(fabric)
            (directory / "saved").write_text(sweep(fabric))
            for step in steps:
                step(fabric)
            options = [] if discovers else ["--topology", directory / "saved"]
            return json.loads(sweep(fabric, "--since", directory / "saved", *options))["findings"]
    return build


def count(*places, **counters):
    return lambda fabric: [fabric.set(*place, **counters) for place in places]


def console(*lines):
    return lambda fabric: fabric.console(*lines)


def rewire(*lines):
    return lambda fabric: fabric.rewire(*lines)


def carry(*nodes):
    """Gives the cables of these nodes a past."""
    def step(fabric):
        for node in nodes:
            for port, far in fabric.topology.cables[node].items():
                for place in (node, port), far:
                    fabric.set(*place, "PortCountersExtended", **dict.fromkeys(TRAFFIC, 1 << 40))
    return step


def restart(*nodes, **leftovers):
    def step(fabric):
        for node in nodes:
            for port, far in fabric.topology.cables[node].items():
                fabric.set(node, port, "PortCountersExtended", **dict.fromkeys(TRAFFIC, 0))
                fabric.set(*far, **{"LinkDownedCounter": 1, "SymbolErrorCounter": 120, **leftovers,
                                    "PortXmitDiscards": 3000, "LinkErrorRecoveryCounter": 4})
    return step


def with_rates(tree, rate, *places):
    for place in places:
        tree.set_rate(*place, rate)
    return tree


def without(tree, node, port):
    tree.unplug(node, port)
    return tree


def mixed_generations():
    """An older leaf with its hosts, and an older host on a new leaf."""
    tree = fat_tree(16, host_rate="4xHDR", trunk_rate="4xHDR")
    tree.models = {"leaf3": 0xcb20, "host5": 0x1013}
    return with_rates(tree, "4xEDR", ("host5", 1), *(("leaf3", port) for port in range(1, 9)))


def back_to_back():
    tree = Topology()
    first, second = tree.add("host", 2, 1)
    tree.join(first, 1, second, "4xEDR")
    return tree


def with_a_host_of_three():
    tree = fat_tree(16)
    tree.rename(dict(zip(["host5", "host9", "host13"], ADAPTERS)))
    return tree


def flap_all(node):
    def step(fabric):
        for port, far in fabric.topology.cables[node].items():
            count((node, port), far, LinkDownedCounter=1, SymbolErrorCounter=120)(fabric)
    return step


def flap_hosts(*downs):
    def step(fabric):
        for node, number in zip(ADAPTERS, downs):
            count((node, 1), fabric.topology.cables[node][1], LinkDownedCounter=number)(fabric)
    return step


def block(*ends):
    return console(*(f'Error "{node}"[{port}] 100' for node, port in ends))


def come_back(*steps):
    return since(rewire('ReLink "host5"'), *steps, first=rewire('Unlink "host5"'))


def hang(node):
    return console(f'Error "{node}" 100')


def flap_and_hang(fabric):
    count(*CABLE, LinkDownedCounter=2)(fabric)
    hang("host5")(fabric)


def wake(fabric):
    """ibsim counts the queries that it dropped as damaged."""
    fabric.console('Error "host5" 0')
    fabric.set(*CABLE[1], PortRcvErrors=0)


HOSTS = [f"host{number}" for number in range(1, 16)]
ADAPTERS = [f"host5 mlx5_{number}" for number in range(3)]
RACKS = leaves_and_spines(3 * [(8, 2)])
WAITING = ("leaf3", 2), ("spine0", 8), ("leaf1", 5)

ROWS = [
    Row("a cable flaps once, beside hosts that rebooted", "link_flapping", "warning", "cable",
        once(restart(*HOSTS[8:]), count(*CABLE, LinkDownedCounter=1)), once(restart(*HOSTS))),
    Row("a cable flaps once between sweeps", "link_flapping", "warning", "cable",
        since(count(*CABLE, LinkDownedCounter=1), first=carry("host5")),
        since(rewire('Unlink "host5"'), rewire('ReLink "host5"'), restart("host5"),
              first=carry("host5"))),
    Row("a cable flaps after its host's reboot", "link_flapping", "warning", "cable",
        since(restart("host5", LinkDownedCounter=2), count(CABLE[1], LinkDownedCounter=1),
              first=carry("host5")),
        since(restart("leaf1"), first=carry("leaf1")), says=r"link_downs \+1"),
    Row("one end of a trunk counts a flap", "link_flapping", "warning", "unknown",
        once(count(TRUNK[0], LinkDownedCounter=1)), once(restart("spine0"))),
    Row("a leaf lacks one of 4 uplinks", "port_down", "warning", "unknown",
        once(tree=without(fat_tree(16), "leaf2", 6)),
        once(tree=leaves_and_spines(4 * [(4, 4)] + [(6, 3), (2, 3)]))),
    Row("a trunk flaps once, and a rack lost power", "link_flapping", "warning", "cable",
        once(count(("leaf0", 17), ("spine0", 1), LinkDownedCounter=1), tree=RACKS),
        once(count(("spine0", 2), ("spine1", 2), LinkDownedCounter=1), tree=RACKS)),
    Row("a bad cable has flaps and errors at both ends", "link_flapping", "critical", "cable",
        since(count(*TRUNK, LinkDownedCounter=4, SymbolErrorCounter=900, PortRcvErrors=40,
                    LinkErrorRecoveryCounter=9, PortXmitDiscards=500)),
        since(first=count(*TRUNK, LinkDownedCounter=4, SymbolErrorCounter=900)),
        says="symbol_errors.*rx_errors"),
    Row("a cable damages packets, and its host rebooted", "crc_errors", "warning", "cable",
        once(restart("host5", PortRcvErrors=26)), once(restart("host5", PortRcvErrors=1))),
    Row("a cable has symbol errors", "symbol_errors", "warning", "cable",
        once(count(CABLE[0], SymbolErrorCounter=77)), once(count(CABLE[0], SymbolErrorCounter=2))),
    Row("a cable has more symbol errors than a reboot leaves", "symbol_errors", "warning", "unknown",
        once(restart("host5", SymbolErrorCounter=40000)), once(tree=back_to_back())),
    Row("a cable retrains", "link_retraining", "warning", "cable",
        once(count(CABLE[0], LinkErrorRecoveryCounter=20)),
        once(count(CABLE[0], LinkErrorRecoveryCounter=1))),
    Row("a link has one lane", "link_narrow", "warning", "unknown",
        once(tree=with_rates(fat_tree(16), "1xEDR", CABLE[0])),
        once(tree=with_rates(fat_tree(16, host_rate="4xHDR"), "2xHDR", CABLE[0]))),
    Row("every link has one lane", "link_narrow", "warning", "unknown",
        once(tree=fat_tree(16, host_rate="1xEDR", trunk_rate="1xEDR")),
        once(tree=fat_tree(16, host_rate="2xHDR", trunk_rate="4xHDR")), says="32 cables"),
    Row("a trunk is slower than its twins", "link_slow", "warning", "unknown",
        once(tree=with_rates(fat_tree(16), "4xFDR", TRUNK[0])), once(tree=mixed_generations())),
    Row("a trunk is QDR among FDR10", "link_slow", "warning", "unknown",
        once(tree=with_rates(fdr10_pair(), "4xQDR", ("leaf0", 8))), once(tree=fdr10_pair()),
        says="QDR.*FDR10"),
    Row("a leaf lacks one of 16 uplinks", "port_down", "warning", "unknown",
        once(tree=without(leaves_and_spines(4 * [(16, 16)]), "leaf2", 20)),
        once(tree=leaves_and_spines(4 * [(8, 8)] + [(4, 4), (7, 7), (8, 4)])),
        says='15 of the 16.*"leaf2".*"port": 20'),
    Row("a leaf lacks two of 8 uplinks", "port_down", "warning", "unknown",
        once(tree=leaves_and_spines(4 * [(16, 8)] + [(16, 6)])),
        once(tree=leaves_and_spines(3 * [(16, 8)] + 2 * [(16, 6)])), says="6 of the 8"),
    Row("a trunk has gone", "port_down", "critical", "cable",
        since(rewire('Unlink "leaf1"[5]')), once(tree=leaves_and_spines([(6, 0)], spines=0))),
    Row("a host is off, or its cable is out", "port_down", "warning", "unknown",
        since(rewire('Unlink "host5"')),
        since(rewire('ReLink "host5"'), restart("host5"), first=rewire('Unlink "host5"'))),
    Row("two cables have changed places", "port_down", "warning", "unknown",
        since(rewire('Unlink "leaf1"[5]', 'Unlink "leaf1"[6]', 'Link "leaf1"[5] "spine1"[3]',
                     'Link "leaf1"[6] "spine0"[3]'), tree=fat_tree(16, trunk_rate="4xQDR")),
        since(rewire('Unlink "leaf1"[5]'), rewire('ReLink "leaf1"[5]')), says="2 cables"),
    Row("all links of a switch flap", "link_flapping", "critical", "unknown",
        since(flap_all("leaf1")), since(first=flap_all("leaf1")), says="leaf1.*such links: 8"),
    Row("a host with three adapters has hung", "node_silent", "warning", "host",
        since(*map(hang, ADAPTERS), tree=with_a_host_of_three()),
        since(tree=with_a_host_of_three()), says="adapters of its host: 3"),
    Row("a host has hung, or its cable loses all", "node_silent", "warning", "unknown",
        since(hang("host5")), since(), says="node or its cable"),
    Row("the adapters of a host flap together", "link_flapping", "warning", "unknown",
        since(flap_hosts(1, 1, 1), tree=with_a_host_of_three()),
        since(restart(*ADAPTERS), first=carry(*ADAPTERS), tree=with_a_host_of_three()),
        says="one host.*such links: 3"),
    Row("two adapters of a host flap often", "link_flapping", "critical", "unknown",
        since(flap_hosts(5, 0, 4), tree=with_a_host_of_three()),
        since(first=flap_hosts(5, 0, 4), tree=with_a_host_of_three()), says="such links: 2"),
    Row("one adapter of a host flaps", "link_flapping", "warning", "cable",
        once(flap_hosts(0, 2), tree=with_a_host_of_three()),
        once(restart(*ADAPTERS), tree=with_a_host_of_three())),
    Row("a trunk is up and passes nothing", "node_silent", "warning", "unknown",
        since(block(*TRUNK)), since(), says="no query gets through.*rx_errors"),
    Row("a trunk passes nothing, and no sweep names it", "node_silent", "warning", "unknown",
        once(block(("leaf1", 6), ("spine1", 3))), once(), says="2 links.*at spine1/3, packets"),
    Row("a trunk passes nothing, in a known topology", "node_silent", "warning", "unknown",
        since(block(("leaf0", 6), ("spine1", 1)), discovers=False), since(discovers=False),
        says="no query gets through"),
    Row("a trunk that no query would take passes nothing", "node_silent", "warning", "unknown",
        since(block(("leaf3", 8), fat_tree(16).cables["leaf3"][8]), discovers=False), since(discovers=False),
        says="no query gets through"),
    Row("a cable was down in the saved sweep, and flaps", "link_flapping", "warning", "cable",
        come_back(count(*CABLE, LinkDownedCounter=40, SymbolErrorCounter=9000)),
        come_back(restart("host5")), says=r"link_downs \+40 since the last reset"),
    Row("a cable was down in the saved sweep, and damages packets", "crc_errors", "warning", "cable",
        come_back(restart("host5", PortRcvErrors=900)), come_back(restart("host5", PortRcvErrors=1))),
    Row("an adapter was silent in the saved sweep, and counts errors", "symbol_errors", "warning", "cable",
        since(wake, count(CABLE[1], SymbolErrorCounter=900), first=hang("host5")),
        since(wake, first=flap_and_hang)),
    Row("a switch is off", "device_missing", "critical", "switch",
        since(rewire('Unlink "leaf3"')), once(rewire('Unlink "spine1"'))),
    Row("a spine has hung", "node_silent", "critical", "switch",
        since(hang("spine1")), since(), says="spine1 is silent.*directed route"),
    Row("a spine has hung, and no sweep names it", "node_silent", "warning", "unknown",
        once(hang("spine1")), once(), says="8 links"),
    Row("an adapter takes packets slowly", "congestion", "warning", "host",
        since(count(*WAITING, PortXmitWait=4000000000)), once(count(*WAITING, PortXmitWait=4000000000))),
    Row("a switch's port discards", "discards", "warning", "switch",
        since(count(CABLE[0], PortXmitDiscards=5000)), since(count(CABLE[0], PortXmitDiscards=2))),
    Row("a host uses a partition that it is not in", "other_errors", "warning", "switch",
        since(count(CABLE[0], PortRcvConstraintErrors=50)),
        since(count(CABLE[0], PortRcvSwitchRelayErrors=900, PortRcvRemotePhysicalErrors=50))),
    Row("a switch's buffer overruns", "buffer_overruns", "critical", "unknown",
        since(count(CABLE[0], ExcessiveBufferOverrunErrors=2)), since(count(CABLE[0], VL15Dropped=90))),
    Row("a switch's counter is stuck", "counter_saturated", "warning", "unknown",
        since(first=count(CABLE[0], SymbolErrorCounter=65535)),
        since(first=count(CABLE[0], SymbolErrorCounter=65000))),
    Row("a cable is new", "unreadable", "note", "unknown",
        since(rewire('ReLink "host5"'), first=rewire('Unlink "host5"')), since()),
]

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts on GIDs and MTU. Routes need a kernel, and tests/vm/setup has them."""

import ipaddress
import json
import shutil
import subprocess

from host import Host, link
from table import HWCNT, Row, findings_of

ROCE = {"layer": "Ethernet"}
LINK_LOCAL = "fe80::1"


def gids(host, name, addresses, interface=None, types=("IB/RoCE v1", "RoCE v2")):
    """Each address takes a slot for each type. None leaves those empty."""
    shutil.rmtree(host.devices[name] / "ports/1/gids", ignore_errors=True)
    slots = [(address, kind) for address in addresses for kind in types]
    for index, (address, kind) in enumerate(slots + [(None, None)] * 2):
        text = f"::ffff:{address}" if address and "." in address else address or "::"
        digits = ipaddress.IPv6Address(text).packed.hex(":", 2)
        host.set(name, **{f"gids/{index}": digits})
        if address:
            owner = interface if interface and address != LINK_LOCAL else f"eth_{name}"
            host.set(name, **{f"gid_attrs/types/{index}": kind, f"gid_attrs/ndevs/{index}": owner})
    return host


def table(name, *addresses, **options):
    return lambda host: gids(host, name, (LINK_LOCAL, *addresses), **options)


def mtu(size, *names):
    return lambda host: [host.interface(f"eth_{name}", mtu=size) for name in names]


def every(pattern, *before):
    return lambda host: [table(name, *before, *filter(None, [pattern.format(number)]))(host)
                         for number, name in enumerate(host.devices)]


def steps(*changes):
    return lambda host: [change(host) for change in changes]


def card(name, slot, function=0, **options):
    return lambda host: host.add_card(name, slot, function, **(ROCE | options))


def configured(text):
    return lambda host: host.configure(f"[device *]\n{text}")


def set_up(directory, cards):
    host = Host(directory, cards, **ROCE)
    steps(every("10.0.{}.1"), mtu(9000, *host.devices))(host)
    return host


def row(name, expected, fault, look_alike, says="", cards=4):
    def judge(change):
        def run(directory):
            host = set_up(directory, cards)
            change(host)
            return host.check()
        return run
    severity, kind = expected.split()
    return Row(name, kind, severity, "host", judge(fault), judge(look_alike), says)


def enslaved(host):
    link(host.root / "class/net/eth_c1/master", "../bond0")


def with_functions(host):
    for device in host.devices.values():
        host.put(device / "device", {"sriov_numvfs": 8})


def iwarp(host):
    gids(host, "c1", ["200:1::"], types=["IB/RoCE v1"])


def stray_route(leaves_by):
    """A route cannot be put in a tree, so this one is in a saved snapshot."""
    def run(directory):
        set_up(directory / "sys", 1)
        shown = subprocess.run([HWCNT, "show", "--json", "--sysfs", directory / "sys"],
                               capture_output=True, check=True)
        snapshot = json.loads(shown.stdout)
        snapshot["devices"][0]["ports"][0]["setup"]["routes"] = [
            {"source": "10.0.0.1", "subnet": "10.0.0.0/24", "interface": "eth_c0", "leaves_by": leaves_by}]
        (directory / "host.json").write_text(json.dumps(snapshot))
        return findings_of("check", "--saved", directory / "host.json")
    return run


ROWS = [
    row("no address, or a bond's standby", "warning address_missing",
        table("c1"), steps(table("c1"), enslaved), "eth_c1 has no IP address.*\"c1\""),
    row("no address, or one after a long hole", "warning address_missing",
        table("c0"), table("c0", *[None] * 40, "10.0.0.1"), cards=1),
    row("no address, or the PFs of containers' VFs", "warning address_missing",
        steps(with_functions, table("c1")), steps(with_functions, every(""))),
    row("no address, or a VF", "warning address_missing",
        table("c1"), steps(table("c1"), lambda host: host.make_virtual("c1")), cards=2),
    row("no address, or a second port that is only cabled", "warning address_missing",
        table("c1"), steps(card("second", 0, 1), table("second"), mtu(1500, "second"))),
    row("no address on an odd card, or iWARP", "note address_missing",
        steps(card("odd", 5, board="B"), table("odd")), steps(iwarp, mtu(1500, "c1"))),
    row("an address that has gone, or has come", "warning address_missing",
        steps(Host.save, table("c0")), steps(table("c0"), Host.save, every("10.0.0.1")),
        "had one before", cards=1),
    row("IPv6 alone, on one port or on all", "warning address_missing",
        table("c2", "fd00::2"), every("fd00:{}::1"), "no RoCE v2 GID for IPv4"),
    row("another index, on one port or on all", "warning address_missing",
        table("c2", None, "10.0.2.1"), every("10.0.{}.1", "fd00::1"), "index 5, but 3"),
    row("another index, or a container's", "warning address_missing",
        table("c1", "fd00::1", "10.0.1.1"), table("c1", None, "10.0.1.1", interface="net1"), cards=2),
    row("a GID that has moved, or another that has come", "warning address_missing",
        steps(Host.save, table("c0", None, "10.0.0.1")), steps(Host.save, table("c0", "10.0.0.1", "10.9.0.1")),
        "10.0.0.1 has moved from index 3 to 5", cards=1),
    row("a stated index", "critical address_missing",
        configured("expect_gid_index = 1"), configured("expect_gid_index = 3"), "expected at 1", cards=1),
    row("a small MTU, or one that is large enough", "warning mtu_mismatch",
        mtu(1500, "c3"), mtu(4192, "c3"), r"1500 \(1024 for RoCE\), but 9000 \(4096\).*\"c3\""),
    row("a small MTU, on one of two or on both", "warning mtu_mismatch",
        mtu(4191, "c0"), mtu(1500, "c0", "c1"), "2048 for RoCE.*\"c0\"", cards=2),
    row("a large MTU, or a management card's small one", "warning mtu_mismatch",
        mtu(1500, "c0", "c1", "c2"), steps(card("mgmt", 5, board="B"), table("mgmt", "10.9.0.1"), mtu(1500, "mgmt")),
        "\"c3\""),
    row("an MTU that has fallen, or has risen", "warning mtu_mismatch",
        steps(Host.save, mtu(1500, "c0")), steps(mtu(1500, "c0"), Host.save, mtu(9000, "c0")), "was 9000", cards=1),
    row("a stated MTU", "critical mtu_mismatch",
        configured("expect_mtu = 9216"), configured("expect_mtu = 9000"), cards=1),
    Row("a route by another interface", "route_wrong", "warning", "host",
        stray_route("eno1"), stray_route("eth_c0"), "leaves by eno1"),
]

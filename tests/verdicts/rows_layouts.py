# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""RoCE on VLANs, cards of the rails' model that serve another network, and subnets across hosts."""

from cluster import address
from host import Host, link, pcie
from rows_cluster import own_subnets, row as cluster_row
from rows_network import card, configured, every, mtu, row, steps, table
from rows_hosts import row as host_row

MTU = "warning mtu_mismatch"


def vlan(name, size, *own, suffix="100"):
    """With no address of its own, the port has only that of the VLAN."""
    def change(host):
        interface = f"{name}.{suffix}"
        table(name, *own, f"10.0.{name[1:]}.9")(host)
        for index in 2 + 2 * len(own), 3 + 2 * len(own):
            host.set(name, **{f"gid_attrs/ndevs/{index}": interface})
        host.interface(interface, mtu=size)
    return change


def vlans(*sizes, own=False):
    return steps(*(vlan(f"c{n}", size, *[f"10.1.{n}.1"] * own) for n, size in enumerate(sizes)))


def small_vlan_first(host):
    table("c1", "10.9.0.1", "10.0.1.1", interface="c1.200")(host)
    host.set("c1", **{"gid_attrs/ndevs/2": "c1.5", "gid_attrs/ndevs/3": "c1.5"})
    host.interface("c1.5", mtu=1500).interface("c1.200", mtu=9000)


def container_named_as_a_card(host):
    table("c1", "10.0.1.1", interface="eth0")(host)
    host.interface("eth0", mtu=1500)
    link(host.root / "class/net/eth0/device", host.root)


def extra(address, size=1500, name="extra", slot=9, rate=None):
    def change(host):
        steps(card(name, slot), table(name, address), mtu(size, name))(host)
        if rate:
            host.set(name, rate=f"{rate} Gb/sec (4X EDR)")
    return change


def rails_and(change):
    return steps(every("10.0.{}.1"), mtu(9000, "c0", "c1", "c2", "c3"), change)


def small_mtu(cluster, hosts, card_number=3):
    return cluster.edit(hosts, lambda d: d["ports"][0]["setup"]["interface"].update(mtu=1500, roce_mtu=1024),
                        [card_number])


def in_subnet(cluster, subnet, cards):
    return cluster.edit(cluster.all, lambda d: d["ports"][0]["setup"]["gid"].update(subnet=subnet), cards)


def on_vlans(cluster, small):
    cluster.setup(cluster.all, "upper", name="vlan", mtu=9000, roce_mtu=4096)
    return cluster.setup(small, "upper", mtu=1500, roce_mtu=1024)


def lossy_card(cluster):
    cluster.setup(cluster.all, "qos", pfc="3")
    return cluster.edit(cluster.all, lambda d: d["ports"][0]["setup"]["qos"].update(pfc="none"), [3])


def lone_type(cluster):
    return cluster.card([8], board="B").setup([8], "interface", mtu=1500, roce_mtu=1024)


def take_address(cluster, hosts, owner, cards):
    for number in cards:
        cluster.edit(hosts, lambda d, n=number: d["ports"][0]["setup"]["gid"].update(address=address(owner, n)), [number])
    return cluster


def in_slow_slot(slot, guid):
    """The link carries 126 Gb/s, and the ports have 200."""
    def change(host):
        host.put(host.devices[f"c{slot}"], {"sys_image_guid": f"0200:0000:0000:000{guid}"})
        host.put(host.devices[f"c{slot}"] / "device", pcie(16, 8, 16, 16)).put(host.bridges(slot)[2], pcie(16, 8, 16, 8))
        for name in host.devices:
            host.set(name, rate="200 Gb/sec (4X HDR)")
    return change


ROWS = [
    host_row("a slow slot, or the two of a Socket Direct card", "warning pcie_degraded host",
             in_slow_slot(0, 1), steps(in_slow_slot(0, 1), in_slow_slot(1, 1)), cards=2),
    row("a rail that was never set up, or a slower card that is only cabled", "warning address_missing",
        extra(None), extra(None, rate=25)),
    cluster_row("no PFC on a rail of all hosts, or on their card with another MTU", "warning qos_mismatch host",
                lossy_card, lambda c: small_mtu(lossy_card(c), c.all)),
    cluster_row("a lone host's small MTU, in the others' subnets or in its own", MTU + " host",
                lone_type, lambda c: own_subnets(lone_type(c), [8]), r'1024, and 4096 .*\["gpu08"\]'),
    cluster_row("an address on two hosts, or all addresses in separate networks", "warning route_wrong host",
                lambda c: take_address(c, [5], 4, [1]), lambda c: take_address(c, c.all, 1, range(4)),
                r'10.1.0.4.*\["gpu04", "gpu05"\], "device": "c1"'),
    cluster_row("an address on two hosts, or on one card of every host", "warning route_wrong host",
                lambda c: take_address(c, [2], 7, [3]), lambda c: take_address(c, c.all, 1, [3])),
    row("a small MTU on one VLAN, or on all", MTU, vlans(9000, 9000, 1500, 9000), vlans(*[1500] * 4),
        r"MTU of c2.100 is 1500 \(1024 for RoCE\), but 9000"),
    row("a small MTU on the only VLAN, or on one beside a large one", MTU, vlan("c1", 1500), small_vlan_first, "c1.100"),
    row("a small MTU on a macvlan, or on a card with a container's name", MTU,
        vlan("c1", 1500, suffix="mac"), container_named_as_a_card, "c1.mac"),
    row("a small VLAN beside an address, among its like or alone", MTU,
        vlans(9000, 1500, 9000, 9000, own=True), vlan("c1", 1500, "10.1.1.1"), "c1.100"),
    row("a VLAN's MTU has fallen, or the VLAN is new", MTU,
        steps(vlans(9000), Host.save, vlans(1500)), steps(table("c0"), Host.save, vlans(1500)), "was 9000", cards=1),
    row("a VLAN below the stated MTU", "critical mtu_mismatch",
        steps(vlans(1500), configured("expect_mtu = 9000")), steps(vlans(9000), configured("expect_mtu = 9000")),
        cards=1),
    row("the last rail of eight, or a management card", MTU, mtu(1500, "c7"), extra("192.168.1.7"), '"c7"', cards=8),
    row("the next rail, or two storage cards", MTU,
        extra("10.0.4.1"), steps(extra("10.0.200.1"), extra("10.0.201.1", name="other", slot=10)), '"extra"'),
    row("one rail of two, or a card in another block", MTU,
        extra("11.0.0.1"), extra("172.16.0.1"), cards=1),
    row("a rail or a storage card with IPv6", MTU,
        steps(every("fd00:0:0:{}::1"), extra("fd00:0:0:4::1")), steps(every("fd00:0:0:{}::1"), extra("fd01::1"))),
    row("a rail, or a card that is slower too", MTU, extra("10.0.4.1"), extra("10.0.4.1", rate=100)),
    row("a port with only IPv4, or a management card among rails of IPv6", "warning address_missing",
        steps(every("fd00:0:0:{}::1"), extra("10.0.4.1", 9000)), steps(every("fd00:0:0:{}::1"), extra("10.0.4.1"))),
    row("another index on a rail, or on a management card", "warning address_missing",
        table("c3", "fd00::1", "10.0.3.1"), table("c3", "fd00::1", "192.168.0.1")),
    row("no answer from DHCP, or a site with no other addresses", "warning address_missing",
        table("c2", "169.254.7.9"), every("169.254.{}.1"), "169.254.7.9"),
    host_row("a slow rail, or a slow storage card", "warning link_slow cable",
             rails_and(extra("10.0.4.1", 9000, rate=100)), rails_and(extra("172.16.0.1", 9000, rate=100)),
             cards=4, layer="Ethernet"),
    cluster_row("a small MTU on one host's rail, or on that card of all hosts", MTU + " host",
                lambda c: small_mtu(c, [4]), lambda c: small_mtu(c, c.all), r'\["gpu04"\], "device": "c3"'),
    cluster_row("a small MTU on all hosts, in a subnet of other rails or in its own", MTU + " host",
                lambda c: in_subnet(small_mtu(c, c.all), "10.2.0.0/15", [2, 3]), lambda c: small_mtu(c, c.all)),
    cluster_row("a small MTU on a rail, or on a card outside the rails' one subnet", MTU + " host",
                lambda c: in_subnet(small_mtu(c, [4]), "10.0.0.0/14", range(4)),
                lambda c: in_subnet(small_mtu(c, [4]), "10.0.0.0/14", range(3)).forget(c.but(4))),
    cluster_row("a small MTU on all VLANs of one host, or of all", "warning host_differs host",
                lambda c: on_vlans(c, [4]), lambda c: on_vlans(c, c.all), "upper.mtu is 1500"),
]

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Captures that hold every header in every place where a rule can name it."""

import packets
from packets import (
    ah, arp, bth, erspan_iii, esp, eth, geneve, gre, grh, icmp_error, ipv4, ipv6, ipv6_fragment,
    ipv6_options, mpls, sll, tcp, udp, vlan, vxlan,
)

MORE_FRAGMENTS = 0x2000
IPV4_NO_OPERATION = b"\x01"
HOP_BY_HOP = 0
DESTINATION_OPTIONS = 60


def ip_packets():
    return [
        *(ip(transport()) for ip in (ipv4, ipv6) for transport in (tcp, udp, esp)),
        *(ip(udp(bth(opcode))) for ip in (ipv4, ipv6) for opcode in (0x04, 0x11, 0x64, 0x81)),
        ipv4(tcp(), options=IPV4_NO_OPERATION * 40),
        ipv4(udp(), fragment=MORE_FRAGMENTS),
        ipv4(udp(), fragment=MORE_FRAGMENTS | 100),
        ipv4(tcp(), fragment=100),
        ipv4(icmp_error(ipv4(udp()))),
        ipv6(ipv6_options(ipv6_options(ah(tcp()), DESTINATION_OPTIONS), HOP_BY_HOP)),
        ipv6(ipv6_fragment(udp(), 0)),
        ipv6(ipv6_fragment(udp(), 100)),
    ]


def ethernet_frames():
    others = [
        arp(),
        grh(bth(0x04)),
        vlan(grh(bth(0x0A))),
        vlan(ipv4(udp(bth(0x04)))),
        vlan(vlan(ipv6(tcp())), tpid=0x88A8),
        vlan(vlan(vlan(ipv4(udp())))),
        mpls(ipv4(tcp())),
        vlan(mpls(ipv6(udp()), labels=3)),
    ]
    return [eth(payload) for payload in ip_packets() + others]


def ethernet_tunnels():
    tunnels = [
        lambda frame: ipv4(udp(vxlan(frame))),
        lambda frame: vlan(ipv6(udp(vxlan(frame)))),
        lambda frame: ipv4(udp(geneve(frame))),
        lambda frame: ipv4(gre(frame, key=True)),
        lambda frame: ipv6(gre(erspan_iii(frame), sequence=True)),
    ]
    return [eth(tunnel(frame)) for tunnel in tunnels for frame in ethernet_frames()]


def ip_tunnels():
    tunnels = [
        ipv4,
        ipv6,
        lambda packet: ipv4(gre(packet)),
        lambda packet: ipv6(gre(packet, checksum=True, key=True, sequence=True)),
        lambda packet: ipv4(udp(geneve(packet))),
        lambda packet: ipv4(gre(mpls(packet, labels=2))),
        lambda packet: ipv6(udp(mpls(packet))),
    ]
    return [eth(tunnel(packet)) for tunnel in tunnels for packet in ip_packets()]


def nested_tunnels():
    return [
        eth(ipv4(udp(vxlan(eth(ipv6(udp(vxlan(eth(ipv4(tcp())))))))))),
        eth(ipv4(gre(ipv4(gre(ipv6(udp()), key=True))))),
        eth(ipv6(ipv4(ipv6(tcp())))),
        eth(mpls(ipv4(gre(mpls(ipv6(tcp())))))),
    ]


def captures():
    """Returns each capture's content by its name."""
    return {
        "ethernet.pcap": packets.pcap(ethernet_frames()),
        "ethernet-tunnels.pcap": packets.pcap(ethernet_tunnels()),
        "ip-tunnels.pcap": packets.pcap(ip_tunnels()),
        "nested-tunnels.pcap": packets.pcap(nested_tunnels()),
        "cooked.pcap": packets.pcap(
            [sll(payload) for payload in ip_packets() + [vlan(ipv4(tcp()))]],
            packets.LINKTYPE_LINUX_SLL,
        ),
        "raw.pcap": packets.pcap(ip_packets(), packets.LINKTYPE_RAW),
        "ipv4.pcap": packets.pcap([ipv4(tcp()), ipv4(udp())], packets.LINKTYPE_IPV4),
        "ipv6.pcap": packets.pcap([ipv6(tcp()), ipv6(udp())], packets.LINKTYPE_IPV6),
    }

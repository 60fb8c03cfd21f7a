# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Reads a capture with tshark, and renames its fields as flowcount's rules name them.

Only tshark looks at the bytes. This module decides which of its protocols are the outer and the
inner headers.
"""

import subprocess
from collections import namedtuple
from xml.etree import ElementTree

ETHERNET_HEADER = 14
ETHER_TYPES = {"ip": 0x0800, "ipv6": 0x86DD}
VLAN_TAGS = ("vlan", "ieee8021ad")
IPV6_EXTENSIONS = {
    "ipv6.hopopts": "ipv6.hopopts.nxt",
    "ipv6.dstopts": "ipv6.dstopts.nxt",
    "ipv6.routing": "ipv6.routing.nxt",
    "ipv6.fraghdr": "ipv6.fraghdr.nxt",
    "ah": "ah.next_header",
}

# "headers" holds {spec: {field: value}}, in the order of the frame.
Frame = namedtuple("Frame", "length headers")


def _field(protocol, *names):
    """Returns the first of the named fields that the protocol has, or None."""
    for name in names:
        field = protocol.find(f".//field[@name='{name}']")
        if field is not None:
            return int(field.get("value"), 16)
    return None


def _verbs_flags(wire):
    """Verbs keeps "don't fragment" at 0x2, but moves "more fragments" from 0x1 to 0x4."""
    return wire & 0x2 | (wire & 0x1) << 2


class _Dissection:
    """Walks one frame's protocols from the outside in."""

    def __init__(self, protocols):
        self.protocols = protocols
        self.headers = {}
        self.prefix = ""
        self.ecn = None

    def next_name(self):
        return self.protocols[0].get("name") if self.protocols else None

    def take(self, *names):
        return self.protocols.pop(0) if self.next_name() in names else None

    def add(self, spec, **fields):
        known = {name: value for name, value in fields.items() if value is not None}
        self.headers.setdefault(self.prefix + spec, {}).update(known)

    def level(self):
        self.link()
        self.mpls("mpls")
        self.network()

    def link(self):
        if (eth := self.take("eth")) is not None:
            self.add("eth", dst=_field(eth, "eth.dst"), src=_field(eth, "eth.src"),
                     type=_field(eth, "eth.type"))
        elif (sll := self.take("sll")) is not None:
            self.add("eth", src=_field(sll, "sll.src.eth"), type=_field(sll, "sll.etype"))
        elif not self.prefix:
            self.take("raw")
            self.add("eth", type=ETHER_TYPES.get(self.next_name()))

        tags = []
        while (tag := self.take(*VLAN_TAGS)) is not None:
            tags.append(tag)
        if tags:
            self.add("eth", vlan=self.tag_control(tags[0]),
                     type=_field(tags[-1], "vlan.etype", "ieee8021ah.etype"))

    @staticmethod
    def tag_control(tag):
        priority, dei, vid = (
            _field(tag, f"{tag.get('name')}.{part}") for part in ("priority", "dei", "id")
        )
        return priority << 13 | dei << 12 | vid

    def mpls(self, spec):
        if (top := self.take("mpls")) is None:
            return
        label, traffic_class, bottom, ttl = (
            _field(top, f"mpls.{part}") for part in ("label", "exp", "bottom", "ttl")
        )
        self.add(spec, entry=label << 12 | traffic_class << 9 | bottom << 8 | ttl)
        while self.take("mpls") is not None:
            pass

    def network(self):
        if (ip := self.take("ip")) is not None:
            self.ipv4(ip)
        elif (ip := self.take("ipv6")) is not None:
            self.ipv6(ip)
        elif (infiniband := self.take("infiniband")) is not None:
            self.ecn = _field(infiniband, "infiniband.grh.tclass") & 3
            self.roce(infiniband, "rocev1")
        if ip is not None:
            self.transport()

    def ipv4(self, ip):
        addresses = {"src": _field(ip, "ip.src"), "dst": _field(ip, "ip.dst")}
        self.ecn = _field(ip, "ip.dsfield.ecn")
        self.add("ipv4", **addresses)
        self.add("ipv4_ext", **addresses, proto=_field(ip, "ip.proto"),
                 tos=_field(ip, "ip.dsfield"), ttl=_field(ip, "ip.ttl"),
                 flags=_verbs_flags(_field(ip, "ip.flags")))

    def ipv6(self, ip):
        protocol = _field(ip, "ipv6.nxt")
        while (extension := self.take(*IPV6_EXTENSIONS)) is not None:
            protocol = _field(extension, IPV6_EXTENSIONS[extension.get("name")])
        self.ecn = _field(ip, "ipv6.tclass.ecn")
        self.add("ipv6", src=_field(ip, "ipv6.src"), dst=_field(ip, "ipv6.dst"),
                 label=_field(ip, "ipv6.flow"), next=protocol, hops=_field(ip, "ipv6.hlim"),
                 **{"class": _field(ip, "ipv6.tclass")})

    def transport(self):
        if (tcp := self.take("tcp")) is not None:
            self.add("tcp", src=_field(tcp, "tcp.srcport"), dst=_field(tcp, "tcp.dstport"))
        elif (esp := self.take("esp")) is not None:
            self.add("esp", spi=_field(esp, "esp.spi"), seq=_field(esp, "esp.sequence"))
        elif (udp := self.take("udp")) is not None:
            self.add("udp", src=_field(udp, "udp.srcport"), dst=_field(udp, "udp.dstport"))
            if (infiniband := self.take("infiniband")) is not None:
                self.roce(infiniband, "rocev2")
            elif not self.prefix:
                self.udp_tunnel()
        elif not self.prefix:
            self.ip_tunnel()

    def roce(self, infiniband, version):
        for spec in ("roce", version):
            self.add(spec, qp=_field(infiniband, "infiniband.bth.destqp"),
                     pkey=_field(infiniband, "infiniband.bth.p_key"),
                     opcode=_field(infiniband, "infiniband.bth.opcode"), ecn=self.ecn)

    def udp_tunnel(self):
        if (vxlan := self.take("vxlan")) is not None:
            self.add("vxlan", vni=_field(vxlan, "vxlan.vni"))
        elif self.next_name() == "mpls":
            self.mpls("udp,mpls")
        elif self.take("geneve") is None:
            return
        self.inner_level()

    def ip_tunnel(self):
        if (gre := self.take("gre")) is not None:
            self.add("gre", flags=_field(gre, "gre.flags_and_version"),
                     proto=_field(gre, "gre.proto"), key=self.gre_key(gre))
            self.take("erspan")
            self.mpls("gre,mpls")
        elif self.next_name() not in ETHER_TYPES:
            return
        self.inner_level()

    @staticmethod
    def gre_key(gre):
        # tshark splits the key of PPTP's GRE in two.
        if (call := _field(gre, "gre.key.call_id")) is not None:
            return _field(gre, "gre.key.payload_length") << 16 | call
        return _field(gre, "gre.key")

    def inner_level(self):
        self.prefix = "inner."
        self.level()


def _frame(packet):
    _, frame, *protocols = (
        protocol for protocol in packet.iter("proto") if protocol.get("name") != "pkt_comment"
    )
    length = int(frame.find("field[@name='frame.len']").get("show"))
    link = protocols[0]
    if link.get("name") != "eth":
        length += ETHERNET_HEADER - (int(link.get("size")) if link.get("name") == "sll" else 0)
    dissection = _Dissection(protocols)
    dissection.level()
    return Frame(length, dissection.headers)


def read(capture):
    options = ["ip.defragment", "ipv6.defragment", "tcp.desegment_tcp_streams"]
    command = ["tshark", "-n", "-T", "pdml", "-r", capture]
    command += [f"-o{option}:false" for option in options]
    pdml = subprocess.run(command, capture_output=True, check=True).stdout
    return [_frame(packet) for packet in ElementTree.fromstring(pdml)]

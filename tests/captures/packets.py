# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Builds frames and capture files.

A header function takes its payload and returns a Layer. Fields that a caller does not name come
from a seeded generator, so that no two fields hold the same value by accident.
"""

import random
import struct
from collections import namedtuple

LINKTYPE_ETHERNET = 1
LINKTYPE_RAW = 101
LINKTYPE_IEEE802_11 = 105
LINKTYPE_LINUX_SLL = 113
LINKTYPE_IPV4 = 228
LINKTYPE_IPV6 = 229

# The numbers by which the header below announces this one.
Layer = namedtuple("Layer", "data ether_type protocol port", defaults=(None, None, None))

_random = random.Random(1)
_bits = _random.getrandbits
_bytes = _random.randbytes


def _port():
    return _random.randrange(61000, 64000)


def data(length=None):
    return Layer(bytes(length or _random.randrange(32, 200, 4)))


def eth(payload):
    addresses = b"\x02" + _bytes(5) + b"\x06" + _bytes(5)
    return Layer(addresses + struct.pack("!H", payload.ether_type) + payload.data, 0x6558)


def vlan(payload, tpid=0x8100):
    return Layer(struct.pack("!HH", _bits(16), payload.ether_type) + payload.data, tpid)


def sll(payload):
    return Layer(struct.pack("!HHH8sH", 0, 1, 6, _bytes(6), payload.ether_type) + payload.data)


def arp():
    return Layer(struct.pack("!HHBBH", 1, 0x0800, 6, 4, 1) + _bytes(20), 0x0806)


def mpls(payload, labels=1):
    entries = [(_bits(19) + 16) << 12 | _bits(3) << 9 | _bits(8) for _ in range(labels)]
    entries[-1] |= 0x100
    return Layer(struct.pack(f"!{labels}I", *entries) + payload.data, 0x8847, port=6635)


def ipv4(payload, options=b"", fragment=0x4000):
    length = 20 + len(options)
    header = struct.pack(
        "!BBHHHBBH", 0x40 | length // 4, _bits(8), length + len(payload.data), _bits(16),
        fragment, _bits(8), payload.protocol, 0,
    )
    return Layer(header + _bytes(8) + options + payload.data, 0x0800, 4)


def ipv6(payload):
    header = struct.pack(
        "!IHBB", 6 << 28 | _bits(28), len(payload.data), payload.protocol, _bits(8)
    )
    return Layer(header + _bytes(32) + payload.data, 0x86DD, 41)


def ipv6_options(payload, protocol):
    return Layer(bytes([payload.protocol, 1, 1, 12]) + bytes(12) + payload.data, protocol=protocol)


def ipv6_fragment(payload, offset):
    header = struct.pack("!BxHI", payload.protocol, offset << 3 | 1, _bits(32))
    return Layer(header + payload.data, protocol=44)


def ah(payload):
    return Layer(bytes([payload.protocol, 4, 0, 0]) + _bytes(20) + payload.data, protocol=51)


def esp():
    return Layer(_bytes(8) + data().data, protocol=50)


def icmp_error(quoted):
    return Layer(bytes([3, 3]) + bytes(6) + quoted.data, protocol=1)


def tcp():
    header = struct.pack("!HHIIHHI", _port(), _port(), _bits(32), 0, 0x5010, 1000, 0)
    return Layer(header + data().data, protocol=6)


def udp(payload=None):
    payload = payload or data()
    header = struct.pack("!HHHH", _port(), payload.port or _port(), 8 + len(payload.data), 0)
    return Layer(header + payload.data, protocol=17)


def vxlan(payload):
    return Layer(struct.pack("!II", 0x08000000, _bits(24) << 8) + payload.data, port=4789)


def geneve(payload):
    option = struct.pack("!HBBI", 0xFFFF, 1, 1, 0)
    header = struct.pack("!BxHI", len(option) // 4, payload.ether_type, _bits(24) << 8)
    return Layer(header + option + payload.data, port=6081)


def gre(payload, checksum=False, key=False, sequence=False):
    header = struct.pack("!HH", checksum << 15 | key << 13 | sequence << 12, payload.ether_type)
    return Layer(header + _bytes(4 * (checksum + key + sequence)) + payload.data, protocol=47)


def erspan_iii(payload):
    return Layer(struct.pack("!III", 2 << 28, _bits(32), 0) + payload.data, 0x22EB)


def bth(opcode):
    header = struct.pack("!BxHII", opcode, _bits(16), _bits(24), _bits(24))
    return Layer(header + data().data, port=4791)


def grh(payload):
    return Layer(ipv6(payload._replace(protocol=0x1B)).data, 0x8915)


def pcap(frames, link_type=LINKTYPE_ETHERNET, snap_length=65535, interval_us=1000):
    content = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap_length, link_type)
    for number, frame in enumerate(frames):
        kept = frame.data[:snap_length]
        seconds, microseconds = divmod(number * interval_us, 1000000)
        content += struct.pack("<IIII", 1000 + seconds, microseconds, len(kept), len(frame.data))
        content += kept
    return content


def block(kind, body):
    body += bytes(-len(body) % 4)
    length = struct.pack("<I", len(body) + 12)
    return struct.pack("<I", kind) + length + body + length


def pcapng(interfaces):
    """Each of the interfaces is a link type and its frames, described just before them."""
    content = block(0x0A0D0D0A, struct.pack("<IHHq", 0x1A2B3C4D, 1, 0, -1))
    for index, (link_type, frames) in enumerate(interfaces):
        content += block(1, struct.pack("<HHI", link_type, 0, 65535))
        for frame in frames:
            length = len(frame.data)
            content += block(6, struct.pack("<IIIII", index, 0, 0, length, length) + frame.data)
    return content

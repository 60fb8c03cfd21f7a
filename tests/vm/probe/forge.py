# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: forge.py INTERFACE ADDRESS

Runs in a test's router. For each UD send to ADDRESS, it sends an altered copy on INTERFACE, past
that interface's filters. The copy has a right ICRC, so only the prober can refuse it.
"""

import random
import socket
import struct
import sys
import zlib

ETH_P_ALL = 3
SOL_PACKET = 263
PACKET_QDISC_BYPASS = 20
ROCE_PORT = struct.pack("!H", 4791)
HOST_MAC = bytes.fromhex("020000000001")
# From the start of the IPv4 header.
UDP, BTH, PAYLOAD = 20, 28, 48
ICRC_SIZE = 4
# What a probe's tag covers, and the tag.
TAGGED_SIZE = 32


def icrc(packet):
    """The fields that a router may change count as all ones."""
    masked = bytearray(packet)
    for offset in 1, 8, 10, 11, UDP + 6, UDP + 7, BTH + 4:
        masked[offset] = 0xff
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


def alter(packet, choices):
    """Changes one bit, or else makes the packet a stranger's."""
    if choices.random() < 0.8:
        packet[PAYLOAD + choices.randrange(TAGGED_SIZE)] ^= 1 << choices.randrange(8)
    else:
        packet[PAYLOAD:] = choices.randbytes(len(packet) - PAYLOAD)


def main(interface, address):
    choices, destination = random.Random(1), socket.inet_aton(address)
    tap = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(ETH_P_ALL))
    output = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, 0)
    output.setsockopt(SOL_PACKET, PACKET_QDISC_BYPASS, 1)
    print("ready", flush=True)
    while True:
        data, (source, *_) = tap.recvfrom(65536)
        is_trace = data[8] < 16
        if source == interface or is_trace or data[16:20] != destination:
            continue
        if data[UDP + 2:UDP + 4] == ROCE_PORT:
            packet = bytearray(data[:-ICRC_SIZE])
            alter(packet, choices)
            output.sendto(packet + icrc(packet), (interface, 0x800, 0, 0, HOST_MAC))


main(*sys.argv[1:])

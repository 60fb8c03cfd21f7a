# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A seeded model of reliable connections, which knows what it has done.

Connection goes back N, and SelectiveConnection resends only what is lost. Packets pass two taps,
one at each end, and are lost or overtaken between.
"""

import heapq
import itertools
import random
import struct
from dataclasses import dataclass, field, replace

US, MS = 1000, 1000000
TIMEOUT = 67 * MS
# Between the resends of a ConnectX-6, before its first real timeout.
ADAPTIVE_WAITS = [wait * US for wait in (12500, 8200, 17000, 33700, 66600, 101000, 201000)]
RNR_CODE, RNR_WAIT = 14, 1280 * US
ACK, SEQ_NAK, RNR_NAK = 0x1F, 0x60, 0x20 | RNR_CODE
FIRST_OPCODE = {"send": (0, 1, 2, 4), "write": (6, 7, 8, 10), "response": (13, 14, 15, 16)}
READ, ACKNOWLEDGE, CNP, UD_SEND = 12, 17, 0x81, 0x64


@dataclass
class Packet:
    opcode: int
    psn: int
    payload: int = 0
    headers: bytes = b""
    is_request: bool = True
    # What the requester knows: the PSNs that it takes, and the rewind that sent it again.
    psns: int = 1
    rewind: tuple = None
    is_marked: bool = False
    body: bytes = None


@dataclass
class Ends:
    requester_qp: int = 17
    responder_qp: int = 18
    ports: tuple = (50001, 50002)
    requester: bytes = bytes([192, 0, 2, 1])
    responder: bytes = bytes([192, 0, 2, 2])
    traffic_class: int = 2
    vlan_tci: int = None


def opcode_of(kind, index, count):
    first, middle, last, only = FIRST_OPCODE[kind]
    return only if count == 1 else first if index == 0 else last if index == count - 1 else middle


def mad(attribute, fields, is_request=True):
    body = bytearray(256)
    body[1] = 7
    struct.pack_into("!H", body, 16, attribute)
    for offset, value in fields.items():
        body[24 + offset:24 + offset + len(value)] = value
    return Packet(UD_SEND, 0, 256, struct.pack("!II", 0x80010000, 1), is_request, body=bytes(body))


def connect_request(number, qp):
    return mad(0x10, {0: bytes([0, 0, 0, number]), 8: struct.pack("!Q", 0x01061144),
                      32: qp.to_bytes(3, "big"), 50: b"\x30"})


def frame(packet, ends, identity):
    """Returns its first bytes and its length."""
    addresses = ends.requester + ends.responder if packet.is_request else ends.responder + ends.requester
    pad = -packet.payload % 4
    qp = ends.responder_qp if packet.is_request else ends.requester_qp
    transport = struct.pack("!BBHII", packet.opcode, pad << 4, 0xFFFF, qp, packet.psn & 0xFFFFFF)
    transport += packet.headers
    length = 8 + len(transport) + packet.payload + pad + 4
    start = bytes(12) + (b"" if ends.vlan_tci is None else struct.pack("!HH", 0x8100, ends.vlan_tci))
    traffic_class = ends.traffic_class | 3 * packet.is_marked
    if len(addresses) == 8:
        start += struct.pack("!HBBHHHBBH", 0x800, 0x45, traffic_class, 20 + length, identity & 0xFFFF,
                             0x4000, 64, 17, 0)
    else:
        start += struct.pack("!HIHBB", 0x86DD, 6 << 28 | traffic_class << 20, length, 17, 64)
    start += addresses
    udp = struct.pack("!HHHH", ends.ports[not packet.is_request], 4791, length, 0)
    return start + udp + transport + (packet.body or b""), len(start) + length


def pcap(sightings, snap_length=96, clock_error=lambda number, packet: 0,
         identity=lambda number, packet: number + 1):
    """Each sighting is a time, a packet and its ends. The clock's error is in seconds."""
    records = [struct.pack("<IHHiIII", 0xA1B23C4D, 2, 4, 0, 0, 65535, 1)]
    for number, (time, packet, ends) in enumerate(sorted(sightings, key=lambda each: each[0])):
        start, length = frame(packet, ends, identity(number, packet))
        kept = start.ljust(min(length, snap_length), b"\0")[:snap_length]
        time += int(clock_error(number, packet) * 10**9)
        records.append(struct.pack("<IIII", 1000 + time // 10**9, time % 10**9, len(kept), length) + kept)
    return b"".join(records)


@dataclass
class Connection:
    seed: int
    messages: list  # of (operation, bytes)
    ends: Ends = field(default_factory=Ends)
    first_psn: int = 0
    mtu: int = 1024
    window: int = 32
    delay: int = 20 * US
    start: int = 0
    loss: float = 0
    return_loss: float = 0
    reordering: float = 0
    not_ready: float = 0
    is_adaptive: bool = False

    def __post_init__(self):
        self.random = random.Random(self.seed)
        self.taps = {"requester": [], "responder": []}
        self.plan, self.message_ends = {}, set()
        psn = self.first_psn
        for operation, size in self.messages:
            count = max(1, -(-size // self.mtu))
            for index in range(count):
                self.plan[psn + index] = operation, size, index, count
            psn += count
            self.message_ends.add(psn - 1)
        self.last = psn
        self.next = self.highest = self.acknowledged = self.expected = self.first_psn
        self.rewind, self.rewinds, self.rtts, self.first_sent, self.resent = None, [], [], {}, set()
        self.decided, self.after_last_sent = None, self.first_psn
        self.is_sending = self.is_waiting = self.has_naked = self.has_asked_again = False
        self.completed = self.timer = self.reply_time = self.expiries = 0
        self.timed_psn = None
        self.stalled, self.stall_start, self.stall_end = 0, None, 0
        self.queue, self.order, self.now = [], itertools.count(), self.start
        self.wake()
        while self.queue:
            self.now, _, action = heapq.heappop(self.queue)
            action()
        assert self.acknowledged == self.last

    def later(self, delay, action):
        heapq.heappush(self.queue, (self.now + delay, next(self.order), action))

    def transmit(self, packet):
        near, far = ("requester", "responder") if packet.is_request else ("responder", "requester")
        self.taps[near].append((self.now, packet, self.ends))
        if self.random.random() < (self.loss if packet.is_request else self.return_loss):
            return
        is_overtaken = packet.is_request and not packet.rewind and self.random.random() < self.reordering

        def arrive():
            self.taps[far].append((self.now, packet, self.ends))
            (self.respond if packet.is_request else self.complete)(packet)

        self.later(self.delay_of(packet) + (1500 if is_overtaken else 0), arrive)

    def delay_of(self, packet):
        return self.delay

    # The requester

    def wake(self):
        if not self.is_sending:
            self.is_sending = True
            self.later(US, self.send)

    def restart_timer(self):
        self.timer += 1
        timer = self.timer
        if self.acknowledged != self.timed_psn:
            self.timed_psn, self.expiries = self.acknowledged, 0
        wait = TIMEOUT
        if self.is_adaptive and self.expiries < len(ADAPTIVE_WAITS):
            wait = ADAPTIVE_WAITS[self.expiries]
        self.later(wait, lambda: timer == self.timer and self.acknowledged < self.highest and self.expire())

    def expire(self):
        self.expiries += 1
        self.go_back("timeout")

    def end_stall(self):
        if self.stall_start is not None:
            self.stalled += self.now - self.stall_start
            self.stall_start, self.stall_end = None, self.now

    def go_back(self, cause):
        if self.acknowledged < self.next or self.decided and self.is_waiting:
            self.decided = self.now, cause
        self.next, self.is_waiting = self.acknowledged, False
        self.wake()

    def send(self):
        self.is_sending = False
        self.next = max(self.next, self.acknowledged)
        if self.is_waiting or self.next >= min(self.last, self.acknowledged + self.window):
            return
        psn, (operation, size, index, count) = self.next, self.plan[self.next]
        # An ACK may have undone the rewind before it showed on the wire.
        if self.decided and psn < self.after_last_sent:
            self.rewind = self.decided
        self.decided = None
        left = size - index * self.mtu
        if operation == "read":
            packet = Packet(READ, psn, headers=struct.pack("!QII", 0, 1, left), psns=count - index)
        else:
            packet = Packet(opcode_of(operation, index, count), psn, min(left, self.mtu))
            if operation == "write" and not index:
                packet.headers = struct.pack("!QII", 0, 1, size)
        if psn < self.highest:
            packet.rewind = self.rewind
            self.resent.add(psn)
            if self.stall_start is None:
                self.stall_start = max(self.first_sent[psn], self.stall_end)
        else:
            self.end_stall()
            self.first_sent.update(dict.fromkeys(range(psn, psn + packet.psns), self.now))
        if psn == self.acknowledged:
            self.restart_timer()
        self.next = self.after_last_sent = psn + packet.psns
        self.highest = max(self.highest, self.next)
        self.transmit(packet)
        self.wake()

    def advance(self, psn):
        """Returns false if that would pass a read whose response has not come."""
        while self.acknowledged < psn and self.plan[self.acknowledged][0] != "read":
            self.acknowledged += 1
            self.has_asked_again = False
            self.restart_timer()
        if self.acknowledged < psn and not self.has_asked_again:
            self.has_asked_again = True
            self.go_back("implied_nak")
        return self.acknowledged >= psn

    def complete(self, packet):
        syndrome = packet.headers[0] if packet.opcode == ACKNOWLEDGE else None
        if packet.psn < self.acknowledged:
            return
        if syndrome == ACK and packet.psn not in self.resent:
            self.rtts.append(self.now - self.first_sent[packet.psn])
        if not self.advance(packet.psn + (syndrome == ACK)):
            return
        if syndrome is None:
            self.acknowledged += 1
            self.has_asked_again = False
            self.restart_timer()
        elif syndrome == SEQ_NAK:
            self.go_back("seq_nak")
        elif syndrome == RNR_NAK:
            self.is_waiting = True
            self.later(RNR_WAIT, lambda: self.go_back("rnr_nak"))
        if self.acknowledged == self.highest:
            self.end_stall()
        self.wake()

    # The responder

    def reply(self, opcode, psn, syndrome=ACK, payload=0):
        aeth = struct.pack("!I", syndrome << 24 | self.completed & 0xFFFFFF)
        packet = Packet(opcode, psn, payload, b"" if opcode == 14 else aeth, is_request=False)
        self.reply_time = max(self.reply_time + US // 2, self.now + self.random.randrange(US, 3 * US))
        self.later(self.reply_time - self.now, lambda: self.transmit(packet))

    def respond(self, packet):
        operation, size, index, _ = self.plan[packet.psn]
        if packet.psn > self.expected:
            if not self.has_naked:
                self.reply(ACKNOWLEDGE, self.expected, SEQ_NAK)
            self.has_naked = True
            return
        if packet.psn == self.expected:
            self.has_naked = operation == "send" and not index and self.random.random() < self.not_ready
            if self.has_naked:
                self.reply(ACKNOWLEDGE, packet.psn, RNR_NAK)
                return
            self.expected += packet.psns
            self.completed += self.expected - 1 in self.message_ends
        if operation == "read":
            for part in range(packet.psns):
                self.reply(opcode_of("response", part, packet.psns), packet.psn + part,
                           payload=min(self.mtu, size - (index + part) * self.mtu))
        elif packet.psn in self.message_ends:
            self.reply(ACKNOWLEDGE, packet.psn)

    def resends_at(self, tap):
        """The copies and the rewinds that passed a tap, of PSNs that it could know to be sent."""
        highest, copies, rewinds = self.first_psn, 0, set()
        following, previous = self.first_psn, self.start
        for time, packet, _ in self.taps[tap]:
            if not packet.is_request:
                continue
            if packet.rewind and packet.psn < highest:
                copies += 1
                # A pass whose start was lost can look like the rest of the one before.
                if packet.psn < following or time - previous > TIMEOUT / 2:
                    rewinds.add(packet.rewind)
            following = max(packet.psn + packet.psns, 0 if packet.rewind else following)
            highest, previous = max(highest, packet.psn + packet.psns), time
        causes = {"seq_nak": 0, "rnr_nak": 0, "timeout": 0}
        for _, cause in rewinds:
            causes[cause] = causes.get(cause, 0) + 1
        return copies, causes


@dataclass
class SelectiveConnection(Connection):
    """Sends and writes, to a responder that takes them in any order.

    Requests are sprayed over paths whose delays differ by up to `spread`. The responder asks for one
    that has not come after a little longer than that.
    """
    spread: int = 0

    def __post_init__(self):
        self.received, self.asked, self.packets = set(), set(), {}
        super().__post_init__()

    def delay_of(self, packet):
        return self.delay + packet.is_request * self.random.randint(0, self.spread)

    def transmit(self, packet):
        if packet.is_request:
            self.packets[packet.psn] = packet
        super().transmit(packet)

    def go_back(self, cause):
        self.resend(self.acknowledged, cause)
        self.restart_timer()

    def resend(self, psn, cause):
        self.resent.add(psn)
        self.rewinds.append(cause)
        self.transmit(replace(self.packets[psn], rewind=(self.now, cause)))

    def complete(self, packet):
        if packet.headers[0] != SEQ_NAK:
            super().complete(packet)
        elif packet.psn >= self.acknowledged:
            self.later(US // 2, lambda: self.resend(packet.psn, "seq_nak"))

    def ask(self, psn):
        if psn == self.expected:
            self.reply(ACKNOWLEDGE, psn, SEQ_NAK)

    def respond(self, packet):
        before = self.expected
        self.received.add(packet.psn)
        while self.expected in self.received:
            self.completed += self.expected in self.message_ends
            self.expected += 1
        if self.expected > before or packet.psn < before:
            self.reply(ACKNOWLEDGE, self.expected - 1)
        if self.expected < max(self.received) and self.expected not in self.asked:
            self.asked.add(self.expected)
            self.later(self.spread + US, lambda psn=self.expected: self.ask(psn))

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Rewinds that look like something else, as software devices make them."""

from diagnosis import DiagnosisTest
from rc_model import ACK, ACKNOWLEDGE, MS, READ, SEQ_NAK, TIMEOUT, US, Ends, Packet

SEND_ONLY, READ_RESPONSE_ONLY, ATOMIC_ACKNOWLEDGE, FETCH_ADD = 4, 16, 18, 20
ONE_HOST = Ends(ports=(50001, 50001), responder=Ends().requester)


def sends(*psns):
    return [Packet(SEND_ONLY, psn, 8) for psn in psns]


def reads(*psns):
    return [Packet(READ, psn, headers=bytes(15) + b"\x08") for psn in psns]


def atomics(*psns):
    return [Packet(FETCH_ADD, psn, headers=bytes(28)) for psn in psns]


def answers(*psns, opcode=ACKNOWLEDGE, syndrome=ACK, payload=0):
    """Each message takes one PSN, from 0."""
    return [Packet(opcode, psn, payload, bytes([syndrome, 0, 0, psn + (syndrome == ACK)]), is_request=False)
            for psn in psns]


def nak(psn):
    return answers(psn, syndrome=SEQ_NAK)


class Rewinds(DiagnosisTest):
    def follow(self, *steps):
        """A step is a pause, or packets that come 10 us apart."""
        time, sightings = 0, []
        for step in steps:
            if isinstance(step, int):
                time += step
                continue
            for packet in step:
                time += 10 * US
                sightings.append((time, packet, ONE_HOST))
        connection = self.only_connection(sightings)
        return connection, {cause: count for cause, count in connection["resends"].items() if count}

    def test_a_nak_that_is_read_after_a_slow_burst(self):
        _, causes = self.follow(sends(0, 1, 2), nak(1), sends(3), 200 * MS, sends(4, 5, 1, 2, 3, 4, 5), answers(5))
        self.assertEqual(causes, {"seq_nak": 1})

    def test_a_nak_that_is_lost(self):
        _, causes = self.follow(sends(0, 1, 2), nak(1), sends(3), TIMEOUT, sends(1, 2, 3), answers(3))
        self.assertEqual(causes, {"timeout": 1})

    def test_a_pause_among_the_resends(self):
        _, causes = self.follow(sends(0, 1, 2, 3, 4), nak(1), sends(1, 2), 50 * MS, sends(3, 4), answers(4))
        self.assertEqual(causes, {"seq_nak": 1})

    def test_an_overtaken_resend_is_no_timeout(self):
        _, causes = self.follow(sends(*range(20)), nak(1), sends(1, 2, 4), nak(3), sends(3, *range(5, 20)),
                                sends(*range(3, 20)), answers(19))
        self.assertNotIn("timeout", causes)

    def test_the_first_atomic_is_answered_again(self):
        responses = answers(0, 1, 2, opcode=ATOMIC_ACKNOWLEDGE, payload=8)
        connection, causes = self.follow(atomics(0, 1, 2), responses, MS, atomics(0, 1, 2), responses)
        self.assertEqual((connection["messages"], causes), (3, {"implied_nak": 1}))

    def test_a_resent_read_that_gets_no_response(self):
        def responses(*psns):
            return answers(*psns, opcode=READ_RESPONSE_ONLY, payload=8)

        connection, causes = self.follow(reads(0, 1, 2, 3), responses(0, 1, 2, 3), reads(1, 2, 3), responses(1, 3),
                                         reads(2, 3), responses(2, 3))
        self.assertEqual((connection["lost_before_capture"], causes), (0, {"implied_nak": 2}))

    def test_a_request_that_overtakes_is_not_lost(self):
        connection, _ = self.follow(sends(0, 2, 1, 3), nak(1), nak(2), sends(1, 2, 3), sends(2, 3), answers(3))
        self.assertEqual((connection["lost_before_capture"], connection["lost_after_capture"]), (0, 0))

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Which of a program's findings comes first, and which of its QPs."""

import random
import unittest

from records import (END, LOC_PROT, MS, REM_ACCESS, RETRY_EXC, SECOND, error, flush, judge, outstanding,
                     polled, qp, waited)


class Order(unittest.TestCase):
    def test_the_first_failure_is_the_first_finding(self):
        for seed in range(20):
            chance = random.Random(seed)
            times = chance.sample(range(2 * SECOND, END), 30)
            records = [qp(waited(9 * SECOND), number=1), qp(flush(SECOND), number=2, stopped=MS)]
            for index, time in enumerate(times):
                status = chance.choice((RETRY_EXC, REM_ACCESS, LOC_PROT))
                records.append(qp(error(status, time), number=100 + index, peer=chance.randrange(2, 6)))
            chance.shuffle(records)
            first = judge(*records)["findings"][0]
            self.assertEqual(first["requester"]["qp"], 100 + times.index(min(times)), seed)

    def test_each_peer_has_its_finding(self):
        records = [qp(error(RETRY_EXC, 2 * SECOND + n), number=100 + n, peer=2 + n % 3) for n in range(30)]
        self.assertEqual([finding["responder"]["address"] for finding in judge(*records)["findings"]],
                         ["192.0.2.2", "192.0.2.3", "192.0.2.4"])

    def test_a_qp_with_no_addresses_keeps_its_number(self):
        first = judge(qp(error(LOC_PROT), identity__address="::", identity__peer_address="::"))["findings"][0]
        self.assertEqual((first["requester"], first["responder"]), ({"address": None, "qp": 17}, None))

    def test_ranks(self):
        ranks = judge(qp(error(RETRY_EXC)), qp(error(LOC_PROT, 3 * SECOND)), qp(outstanding(), polled(END)),
                      qp(waited(2 * SECOND)), qp(waited(SECOND)), qp(flush(), stopped=MS))["ranks"]
        self.assertEqual(ranks, sorted(set(ranks), reverse=True))
        self.assertEqual(ranks[-1], 0)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The headers that the firmware writes, as tshark reads them."""

import os
import subprocess

from test_replay import ReplayTest

# With a bar between the fields of which a packet has one at most.
FIELDS = [[f"infiniband.{name}" for name in each.split("|")] for each in """
    bth.opcode bth.se bth.m bth.padcnt bth.p_key bth.destqp bth.a bth.psn rdeth.eecnxt deth.q_key
    deth.srcqp reth.va reth.r_key reth.dmalen atomiceth.swapdt atomiceth.cmpdt aeth.syndrome aeth.msn
    atomicacketh.origremdt immdt ieth""".split()]
FIELDS += [each.split("|") for each in
           "ip.dsfield|ipv6.tclass ip.ttl|ipv6.hlim ip.id ipv6.flow udp.srcport".split()]
BYTES = "infiniband.immdt", "infiniband.ieth"


class Headers(ReplayTest):
    def test_every_field_equals_tsharks(self):
        capture = self.directory / "in.pcap"
        rows = subprocess.check_output([os.environ["TEST_HEADERS"], capture], text=True).splitlines()
        names = [name for each in FIELDS for name in each] + ["ip.checksum.status"]
        command = ["tshark", "-r", capture, "-o", "ip.check_checksum:TRUE", "-Tfields", "-Eoccurrence=l"]
        output = subprocess.check_output(command + [f"-e{name}" for name in names], text=True,
                                         stderr=subprocess.DEVNULL)
        self.assertEqual(len(rows), 3 * (25 + 12 + 22 + 2 + 2 + 25))
        for row, line in zip(rows, output.splitlines(), strict=True):
            name, *written = row.split()
            seen = {field: int(value, 16 if field in BYTES else 0)
                    for field, value in zip(names, line.replace("True", "1").replace("False", "0").split("\t"))
                    if value}
            self.assertEqual(seen.get("ip.checksum.status", 1), 1)
            found = [sum(seen.get(field, 0) for field in each) for each in FIELDS]
            # tshark knows only the BTH of these, and looks for RD's headers eight bytes after it.
            known = 8 if name.startswith(("xrc", "rd")) or name.endswith(("flush", "atomic_write")) else None
            with self.subTest(name):
                self.assertEqual(found[:known], [int(each) for each in written[:known]])
        counters = self.counters(capture, "--icrc")
        self.assertEqual((counters["rx_pkt"], counters["rx_icrc_errors"]), (len(rows), 0))

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The CNPs that the firmware builds, as tshark reads them."""

import json
import os
import subprocess

from harness import CaptureTest

FIELDS = """frame.len vlan.priority ip.dsfield.dscp ip.checksum.status ipv6.tclass.dscp udp.dstport
    infiniband.bth.opcode infiniband.bth.destqp _ws.malformed""".split()


class Cnps(CaptureTest):
    def test_tshark_decodes_them(self):
        capture = self.directory / "cnps.pcap"
        subprocess.run([os.environ["WRITE_CNPS"], capture], check=True, capture_output=True)
        command = ["tshark", "-r", capture, "-o", "ip.check_checksum:TRUE", "-Tfields", "-Eseparator=,"]
        command += [f"-e{field}" for field in FIELDS]
        self.assertEqual(
            subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).split(),
            [
                "74,,48,1,,4791,129,0x000118,",
                "78,6,48,1,,4791,129,0x000119,",
                "94,,,,48,4791,129,0x00011a,",
            ],
        )
        report = subprocess.check_output([os.environ["HWCNT"], "replay", "--icrc", "--json", capture])
        raw = json.loads(report)["devices"][0]["ports"][0]["raw"]
        self.assertEqual((raw["hw_counters/rx_cnp_pkt"], raw["hw_counters/rx_icrc_errors"]), (3, 0))

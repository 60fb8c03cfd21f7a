# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Port counters and rules see the RoCE packets of every process of a run, once."""

import json
import os
import struct
import zlib

from harness import FLOWCOUNT, hwcnt_run, parse_counts
from network import FORKS, HWCNT, RAWQP, NetworkTest, ip, shell

COUNT_ROCE, PORT_COUNTS, TRAFFIC = (os.environ[name] for name in
                                    ("COUNT_ROCE", "PORT_COUNTS", "ROCE_TRAFFIC"))
# Ethernet, IPv4, UDP, the BTH and the ICRC.
OVERHEAD = 14 + 20 + 8 + 12 + 4
ACK = OVERHEAD + 4
DETH = 8
REQUESTS = "roce.opcode=rc_send_only"


def frames_of(path):
    content = path.read_bytes()[24:]
    while content:
        (length,) = struct.unpack_from("<I", content, 8)
        yield content[16:16 + length]
        content = content[16 + length:]


def icrc_of(frame):
    """As annex A17 of the InfiniBand specification has it, for IPv4."""
    masked = bytearray(frame[14:-4])
    for offset in (1, 8, 10, 11, 26, 27, 32):
        masked[offset] = 0xff
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + masked))


class SharedPort(NetworkTest):
    def assert_counts(self, output, **expected):
        counts = json.loads(output)
        self.assertEqual({name: counts.get(name) for name in expected}, expected)

    def test_port_counters_of_a_third_process(self):
        ip("address add 192.0.2.1/24 dev near")
        traffic = " && ".join((shell(TRAFFIC, "rc", 100, 256), shell(TRAFFIC, "uc", 30, 2048),
                               shell(TRAFFIC, "ud", 7, 64)))
        size = 100 * (OVERHEAD + 256 + ACK) + 60 * (OVERHEAD + 1024) + 7 * (OVERHEAD + DETH + 64)
        for source in (["--wire"], ["--pcap", self.capture(5)], ["--netdev", "near"]):
            with self.subTest(source[0]):
                self.assert_counts(self.run_well(*source, "--", PORT_COUNTS, "--", "sh", "-c", traffic),
                                   rx_rc_pkt=200, tx_rc_pkt=200, rx_uc_pkt=60, tx_uc_pkt=60, rx_ud_pkt=7,
                                   tx_ud_pkt=7, rx_pkt=267, tx_pkt=267, rx_bytes=size, tx_bytes=size,
                                   rx_icrc_errors=0, out_of_sequence=0, duplicate_request=0)

    def test_counts_outlive_their_processes(self):
        script = f"{shell(TRAFFIC, 'ud', 5, 8)} && {shell(TRAFFIC, 'ud', 6, 8)} && {PORT_COUNTS}"
        self.assert_counts(self.run_well("--", "sh", "-c", script), rx_ud_pkt=11, tx_ud_pkt=11)

    def test_duplicates_count_once_each(self):
        result = hwcnt_run("--fault", "duplicate," + REQUESTS, "--", PORT_COUNTS, "--", TRAFFIC, "rc", "10", "64")
        self.assert_counts(result.stdout, duplicate_request=10, out_of_sequence=0)

    def test_flow_command(self):
        # Its first report shows that it counts, and an interrupt brings the last.
        script = f"""
            mkfifo reports
            sh -c 'echo $$; exec "$@"' - {shell(HWCNT, "flow", "-j", "-i", "50ms", REQUESTS)} >reports &
            {{ read pid; read first; {shell(TRAFFIC, "rc", 12, 64)}; kill -TERM $pid; tail -n 1; }} <reports"""
        result = hwcnt_run("--", "sh", "-c", script, cwd=self.directory)
        self.assertEqual(json.loads(result.stdout)["rules"],
                         [{"rule": REQUESTS, "packets": 12, "bytes": 12 * (OVERHEAD + 64)}])

    def test_rules_of_two_other_processes(self):
        # This is many laps of the rings that hold the copies.
        rules = ("count_only," + REQUESTS, "egress," + REQUESTS, "roce.opcode=0x11", "sniffer", "udp.dst=9")
        output = self.run_well("--", FLOWCOUNT, *rules, "--", FLOWCOUNT, *rules, "--", TRAFFIC, "rc", 3000, 1024)
        requests, acks = 3000 * (OVERHEAD + 1024), 3000 * ACK
        self.assertEqual(parse_counts(output), 2 * [(3000, requests), (3000, requests), (3000, acks),
                                                    (12000, 2 * (requests + acks)), (0, 0)])

    def test_rule_sees_nothing_from_before_it(self):
        script = f"{shell(TRAFFIC, 'ud', 5, 8)} && {shell(FLOWCOUNT, 'all', '--', TRAFFIC, 'ud', 3, 8)}"
        size = OVERHEAD + DETH + 8
        self.assertEqual(parse_counts(self.run_well("--", FLOWCOUNT, "all", "--", "sh", "-c", script)),
                         [(3, 3 * size), (8, 8 * size)])

    def test_example(self):
        output = self.run_well("--", COUNT_ROCE, "--", TRAFFIC, "rc", 10, 64)
        self.assertRegex(output, rf"RC send only +10 +{10 * (OVERHEAD + 64)} +10 +{10 * (OVERHEAD + 64)}\n")

    def test_sniffer_gets_packets_in_order_with_their_icrcs(self):
        capture = self.directory / "sniffed.pcap"
        output = self.run_well("--", RAWQP, "-w", capture, "sniffer", "--", TRAFFIC, "rc", 20, 101)
        self.assertEqual(output, "80 80 0\n")
        frames = list(frames_of(capture))
        # Each is seen as it is sent and as it is received.
        self.assertEqual([frame[42] for frame in frames], 20 * [0x04, 0x04, 0x11, 0x11])
        self.assertEqual([frame[-4:] for frame in frames], [icrc_of(frame) for frame in frames])

    def test_flow_that_traps_leaves_a_qp_its_packets(self):
        output = self.run_well("--", RAWQP, "trap," + REQUESTS, "--", TRAFFIC, "rc", 20, 64)
        self.assertEqual(output, "20 20 0\n")

    def test_drop_rule_of_a_third_process(self):
        for direction, received in (("", 2), ("egress,", 0)):
            with self.subTest(direction):
                # The sender tries twice.
                script = f"! {shell(TRAFFIC, 'rc', 1, 64)}"
                result = hwcnt_run("--", FLOWCOUNT, f"drop,{direction}{REQUESTS}", "count_only," + REQUESTS,
                                   "count_only,egress,roce.opcode=0x11", "--", "sh", "-c", script)
                self.assertIn("retry counter exceeded", result.stderr)
                self.assertEqual([packets for packets, _ in parse_counts(result.stdout)], [2, received, 0])

    def test_drop_rule_spares_other_packets(self):
        output = self.run_well("--", FLOWCOUNT, "drop,udp.dst=9", "count_only," + REQUESTS, "--",
                               TRAFFIC, "rc", 50, 64)
        self.assertEqual(parse_counts(output), [(0, 0), (50, 50 * (OVERHEAD + 64))])

    def test_stopped_observer_fails_and_the_traffic_goes_on(self):
        script = f"kill -STOP $PPID; {shell(TRAFFIC, 'rc', 40, 65536)} && echo sent; kill -CONT $PPID"
        result = hwcnt_run("--", FLOWCOUNT, "all", "--", "sh", "-c", script)
        self.assertEqual((result.returncode, result.stdout), (1, "sent\n"))
        self.assertIn("its rules have missed RoCE packets", result.stderr)

    def test_dead_observer_neither_drops_nor_disturbs_the_next(self):
        killed = shell(FLOWCOUNT, "drop," + REQUESTS, "--", "sh", "-c", "kill -KILL $PPID")
        script = f"({killed}; true) 2>/dev/null; {shell(TRAFFIC, 'rc', 5, 64)} && " \
                 f"{shell(FLOWCOUNT, REQUESTS, '--', TRAFFIC, 'rc', 9, 64)}"
        self.assertEqual(parse_counts(self.run_well("--", "sh", "-c", script)), [(9, 9 * (OVERHEAD + 64))])

    def test_forked_rules_go_on_counting(self):
        # The daemon receives its frames, so it gets no more than it has buffers for.
        for what, count, roles in (("read", 4000, ("child", "parent")), ("close", 4000, ("parent",)),
                                   ("daemon", 400, ("daemon",))):
            with self.subTest(what):
                output = self.run_well("--", FORKS, what, count, shell(TRAFFIC, "ud", count // 2, 1000))
                self.assertEqual(output.splitlines(), [f"{role} {count}" for role in roles])

    def test_run_has_the_raw_qps_of_all_processes(self):
        receive = shell(RAWQP, "all", "--", FORKS, "send", 25)
        counters = "/sys/class/infiniband/hwcnt0/ports/1/hw_counters"
        script = f"{receive} && {receive} && cat {counters}/rx_buffer {counters}/rx_pkt"
        self.assertEqual(self.run_well("--", "sh", "-c", script), 2 * "25 25 0\n" + "50\n0\n")

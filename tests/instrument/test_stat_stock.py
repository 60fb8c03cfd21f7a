# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The counts of "hwcnt stat --verbs" equal the known work of other people's programs."""

import os
import subprocess
import unittest
from pathlib import Path

from stat_harness import HWCNT, RUN, StatTest, exchanged, nonzero
# unittest calls setUpModule by its name.
from test_programs import CM_LISTENS, HOST, PAIR, TCP_LISTENS, UNPRIVILEGED, setUpModule

LATE_VERBS, PLUGIN, LOAD = (os.environ[name] for name in ("LATE_VERBS", "LATE_PLUGIN", "LOAD"))
NEWER = Path(os.environ["NEWER_RDMA_CORE"])
SONAME = "libibverbs.so.1"


class Stock(StatTest):
    def pair(self, server, client, is_ready=TCP_LISTENS, options=()):
        """Returns the QPs of the server and those of the client."""
        if is_ready == CM_LISTENS:
            server = f"env LD_PRELOAD=$LD_PRELOAD:{os.environ['TELL_LISTENING']} {server}"
        report = self.json("sh", "-c", PAIR, "sh", server, f"echo $$ >client; exec {client}",
                           is_ready, outer=(*UNPRIVILEGED, HWCNT, "run", *options, "--"))
        pid = int((self.directory / "client").read_text())
        return ([qp for qp in report["verbs"] if qp["pid"] != pid],
                [qp for qp in report["verbs"] if qp["pid"] == pid])

    def counts(self, command):
        ends = self.pair(command, command + " 127.0.0.1")
        return [[nonzero(qp) for qp in end] for end in ends]

    def test_pingpong(self):
        for program in ("rc_pingpong", "rc_pingpong -N", "rc_pingpong -t", "rc_pingpong -e",
                        "uc_pingpong", "ud_pingpong"):
            with self.subTest(program):
                self.assertEqual(self.counts(f"ibv_{program} -g 1 -n 50 -s 1000"),
                                 [[exchanged(50, 1000)]] * 2)

    def test_perftest_one_sided(self):
        for program, qps, counts in (
                ("write_bw -s 100 -l 8 -Q 4", 1, {"write_messages": 200, "write_bytes": 20000}),
                ("write_bw -s 100 -q 3 -Q 20", 3, {"write_messages": 200, "write_bytes": 20000}),
                ("read_bw -s 5000", 1, {"read_messages": 200, "read_bytes": 1000000}),
                ("atomic_bw", 1, {"atomic_messages": 200})):
            with self.subTest(program):
                self.assertEqual(self.counts(f"ib_{program} -F -n 200"),
                                 [[{}] * qps, [counts] * qps])

    def test_perftest_with_an_srq(self):
        self.assertEqual(self.counts("ib_send_bw -F -n 1000 -s 100 -q 2 --use-srq"),
                         [[{"receive_messages": 1000, "receive_bytes": 100000}] * 2,
                          [{"send_messages": 1000, "send_bytes": 100000}] * 2])

    def test_rping(self):
        command = "rping -a 127.0.0.1 -p 7174 -C 20 -S 1000"
        [server], [client] = self.pair(command + " -s", command + " -c", CM_LISTENS)
        self.assertEqual((server["peer"]["qp"], client["peer"]["qp"]), (client["qp"], server["qp"]))
        for name, value in (("read_messages", 20), ("read_bytes", 20000), ("write_messages", 20),
                            ("write_bytes", 20000), ("receive_bytes", 40 * 16)):
            self.assertEqual(server["counters"][name], value, name)
        self.assertEqual(client["counters"]["receive_messages"], 40)
        # Each end may disconnect before it has polled its last send.
        for end in (server, client):
            self.assertIn(end["counters"]["send_messages"], (39, 40))

    def test_libfabric(self):
        command = "fi_pingpong -p verbs -e msg -I 20 -S 65536"
        for end in self.pair(command, f"{command} {HOST}", options=("--like", "near")):
            # It makes further QPs only to find the device's limits.
            [qp] = [qp for qp in end if qp["peer"]]
            for direction in ("posted", "received"):
                self.assertIn({"from": 65536, "to": 131071, "messages": 20}, qp["sizes"][direction])


class Loading(StatTest):
    def check(self, *program, qps=1, **environment):
        for outer, inner in ((RUN, ()), ((), RUN)):
            with self.subTest(program=program, outer=outer):
                report = self.json(*inner, *program, outer=outer, **environment)
                self.assertEqual([(nonzero(qp), qp["address"]) for qp in report["verbs"]],
                                 [({"send_messages": 3, "send_bytes": 30}, "127.0.0.1")] * qps)

    def test_as_nccl_does(self):
        self.check(LATE_VERBS, SONAME)

    def test_a_plug_in(self):
        self.check(LOAD, "plugin", PLUGIN)

    def test_two_copies(self):
        system = subprocess.check_output([LOAD, "dlsym", SONAME], text=True).split()[-1]
        copy = self.directory / "libibverbs-a.so"
        copy.write_bytes(Path(system).read_bytes().replace(SONAME.encode(), copy.name.encode()))
        self.check(LATE_VERBS, copy, SONAME, qps=2)

    @unittest.skipUnless(NEWER.exists(), "conda-forge's rdma-core is not installed")
    def test_a_newer_copy(self):
        self.check(LATE_VERBS, NEWER / "lib" / SONAME)

    def test_the_users_own_preload_stays(self):
        self.check("sh", "-c", f"grep -q libm.so /proc/$$/maps && exec {LATE_VERBS} {SONAME}",
                   LD_PRELOAD="libm.so.6")

    def test_a_program_that_has_closed_its_descriptors(self):
        self.check("python3", "-c", f"import subprocess; subprocess.run(['{LATE_VERBS}', '{SONAME}'])")

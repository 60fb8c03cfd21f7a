# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Other people's RC, UC and UD programs, unmodified and with no privilege."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HOST = "192.0.2.1"
# In its user namespace the test is root. This takes every capability away for good.
UNPRIVILEGED = ("setpriv", "--no-new-privs", "--bounding-set=-all", "--inh-caps=-all",
                "--securebits=+noroot,+noroot_locked")
PATIENCE_S = 120

# $1 is the server, $2 the client, and $3 succeeds once the server listens.
PAIR = """
sh -c "exec $1" >server.log 2>&1 &
until sh -c "$3" >/dev/null 2>&1; do kill -0 $! || { cat server.log; exit 1; }; sleep 0.02; done
sh -c "$2" || { kill $!; cat server.log; exit 1; }
wait $! || { cat server.log; exit 1; }
"""
TCP_LISTENS = "ss -Hltn | grep -q ."
CM_LISTENS = "test -e listening"


def setUpModule():
    for command in ("link set lo up", "link add near type veth peer name far",
                    f"address add {HOST}/24 dev near", "link set near up", "link set far up"):
        subprocess.run(["ip", *command.split()], check=True)


class Programs(unittest.TestCase):
    def launcher(self):
        """What starts the pair, inside the run."""
        return ()

    def pair(self, server, client, is_ready=TCP_LISTENS, options=(), **environment):
        """Returns what the client prints."""
        if is_ready == CM_LISTENS:
            server = f"env LD_PRELOAD=$LD_PRELOAD:{os.environ['TELL_LISTENING']} {server}"
        with tempfile.TemporaryDirectory() as directory:
            output = Path(directory, "client.log")
            with output.open("w") as log:
                result = subprocess.run(
                    [*UNPRIVILEGED, os.environ["HWCNT"], "run", *options, "--", *self.launcher(),
                     "sh", "-c", PAIR, "sh", server, client, is_ready], cwd=directory, stdout=log,
                    stderr=log, env=os.environ | environment, timeout=PATIENCE_S, check=False)
            self.assertEqual(result.returncode, 0, output.read_text())
            return output.read_text()

    def test_pingpong(self):
        for program in ("rc_pingpong -g 1", "rc_pingpong -g 0 -e", "rc_pingpong -N -s 70001",
                        "rc_pingpong -g 1 -t", "uc_pingpong -g 1", "ud_pingpong -g 1",
                        "srq_pingpong -g 1 -e"):
            with self.subTest(program):
                command = f"ibv_{program} -c -n 200"
                output = self.pair(command, command + " 127.0.0.1")
                self.assertIn("200 iters in", output)

    def perftest(self, program, is_ready):
        command = f"ib_{program} -F -n 200"
        output = self.pair(command, command + " 127.0.0.1", is_ready)
        self.assertRegex(output, r"(?m)^ \d+ +200 +[\d.]+ ")

    def test_perftest(self):
        for program in ("send_bw", "write_bw -b", "read_bw", "atomic_bw", "send_lat", "write_lat",
                        "read_lat", "atomic_lat -A CMP_AND_SWAP", "send_bw -c UD", "send_bw -c UC"):
            with self.subTest(program):
                self.perftest(program, TCP_LISTENS)

    def test_perftest_through_the_cm(self):
        for program in ("send_bw", "write_bw", "read_bw", "atomic_bw"):
            with self.subTest(program):
                self.perftest(program + " -R", CM_LISTENS)

    def test_rping(self):
        command = "rping -a 127.0.0.1 -p 7174 -C 20 -S 20000 -V -v"
        output = self.pair(command + " -s", command + " -c", CM_LISTENS)
        self.assertEqual(output.count("ping data: rdma-ping-"), 20)

    def test_ucmatose(self):
        output = self.pair("ucmatose -c 8", "ucmatose -c 8 -s 127.0.0.1", CM_LISTENS)
        self.assertIn("return status 0", output)

    def test_qperf(self):
        tests = "rc_bw rc_rdma_read_lat ver_rc_fetch_add -cm1 rc_rdma_write_bw"
        output = self.pair("qperf", f"qperf 127.0.0.1 -t 1 {tests} quit")
        figures = re.findall(r"(?:bw|latency|msg_rate) += +([\d.,]+)", output)
        self.assertEqual(len(figures), 4, output)
        self.assertNotIn("0", figures)

    def test_libfabric(self):
        for kind in ("msg", "rdm"):
            with self.subTest(kind):
                command = f"fi_pingpong -p verbs -e {kind} -c -I 20 -S 65536"
                output = self.pair(command, f"{command} {HOST}", options=("--like", "near"))
                self.assertRegex(output, r"(?m)^64k +20 +=20 ")

    def test_ucx(self):
        for test in ("-t am_lat -x rc_verbs -d hwcnt0:1", "-t tag_bw -s 100000"):
            with self.subTest(test):
                command = f"ucx_perftest {test} -n 200 -w 10"
                output = self.pair(command, command + " 127.0.0.1", UCX_TLS="rc_verbs,ud_verbs")
                self.assertRegex(output, r"Final: +200 ")

    def test_fio(self):
        job = "fio --name=job --ioengine=rdma --port=8998 --bs=64k --size=4m --iodepth=4"
        for verb in ("send", "write", "read"):
            with self.subTest(verb):
                output = self.pair(f"{job} --rw=read",
                                   f"{job} --rw=write --hostname=127.0.0.1 --verb={verb}",
                                   CM_LISTENS)
                self.assertRegex(output, r"WRITE: .* io=4096KiB")

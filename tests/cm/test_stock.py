# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The run's server and its connection manager, with programs that we did not write."""

import os
import select
import shlex
import subprocess
import sys
import tempfile
import unittest

from harness import hwcnt_run
from test_calls import CALLS, ip

HWCNT = os.environ["HWCNT"]
PRINT_SERVER = 'echo "${HWCNT_RUN_MEMORY%% *}"'


class Server(unittest.TestCase):
    def test_lasts_as_long_as_a_daemon_that_has_closed_its_descriptors(self):
        script = f"{PRINT_SERVER}; read -r go; {shlex.quote(CALLS)} connection && echo connected"
        launcher = f"import subprocess; subprocess.Popen(['sh', '-c', {script!r}], close_fds=True)"
        with subprocess.Popen([HWCNT, "run", "--", sys.executable, "-c", launcher], text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
            server = os.pidfd_open(int(first.stdout.readline()))
            self.addCleanup(os.close, server)
            first.wait()
            self.assertEqual(first.communicate("go\n")[0], "connected\n")
        self.assertEqual(select.select([server], [], [], 60)[0], [server])

    def test_is_no_child_of_the_program(self):
        for prefix in ([], ["unshare", "--pid", "--fork", "--mount-proc"]):
            with self.subTest(prefix):
                result = subprocess.run(
                    [*prefix, HWCNT, "run", "--", sys.executable, "-c", "import os; os.wait()"],
                    capture_output=True, text=True, timeout=60, check=False)
                self.assertIn("ChildProcessError", result.stderr)


class Manager(unittest.TestCase):
    def test_udaddy(self):
        # Until the server listens, a client is refused.
        script = "udaddy & until udaddy -s 127.0.0.1; do kill -0 $! || exit; done; wait $!"
        result = hwcnt_run("--", "sh", "-c", script)
        self.assertEqual(result.stdout.count("data transfers complete"), 2, result.stdout)
        self.assertEqual(result.returncode, 0)

    def test_tshark_decodes_the_messages(self):
        with tempfile.NamedTemporaryFile() as capture:
            self.assertEqual(hwcnt_run("--write", capture.name, "--", CALLS, "connection").returncode, 0)
            fields = ("_ws.col.Info", "infiniband.cm.req.serviceid.dport",
                      "infiniband.cm.req.localqpn", "infiniband.cm.req.ip_cm.dip4",
                      "infiniband.cm.rep.localqpn", "_ws.malformed")
            lines = subprocess.run(["tshark", "-r", capture.name, "-Tfields",
                                    *(f"-e{field}" for field in fields)],
                                   capture_output=True, text=True, check=True).stdout.splitlines()
        self.assertEqual([" ".join(line.split()) for line in lines], [
            "CM: ConnectRequest 0x1d2f 0x000064 127.0.0.1", "CM: ConnectReply 0x0000c8",
            "CM: ReadyToUse", "CM: DisconnectRequest", "CM: DisconnectReply"])

    def test_address_that_is_added_later(self):
        ip("link add near type veth peer name far")
        self.addCleanup(ip, "link delete far")
        script = (f"ip address add 192.0.2.9/24 dev near && {shlex.quote(CALLS)} connection 192.0.2.9"
                  " && cat /sys/class/infiniband/hwcnt0/ports/1/gids/1")
        result = hwcnt_run("--like", "near", "--", "sh", "-c", script)
        self.assertEqual(result.stdout, "0000:0000:0000:0000:0000:ffff:c000:0209\n", result.stderr)

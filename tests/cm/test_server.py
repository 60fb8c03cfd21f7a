# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Anyone on the machine can connect to the name of a run's server, or take it once it is free."""

import sys
import unittest

from harness import hwcnt_run

# For a program in the run. The socket of the run's server is that one's standard input.
PRELUDE = """
import errno, os, resource, signal, socket, threading
signal.alarm(60)
server = int(os.environ["HWCNT_RUN_MEMORY"].split()[0])
inode = os.readlink(f"/proc/{server}/fd/0").strip("socket:[]")
name, = ["\\0" + fields[7][1:] for fields in map(str.split, open("/proc/net/unix"))
         if fields[6] == inode]

def new_socket():
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)

def open_channel():
    try:
        os.open("/dev/infiniband/rdma_cm", os.O_RDWR)
        print("opened")
    except OSError as error:
        print(errno.errorcode[error.errno])
"""


class Server(unittest.TestCase):
    def check(self, script, expected):
        result = hwcnt_run("--", sys.executable, "-c", PRELUDE + script)
        self.assertEqual((result.returncode, result.stdout), (0, expected), result.stderr)

    def test_silent_clients_keep_out_no_other(self):
        self.check("""
open_channel()
resource.prlimit(server, resource.RLIMIT_NOFILE, (110, 110))
silent = [new_socket() for _ in range(120)]
for each in silent:
    each.connect(name)
open_channel()
""", "opened\nopened\n")

    def test_only_the_server_is_believed(self):
        self.check("""
os.kill(server, signal.SIGTERM)
mock = new_socket()
while True:
    try:
        mock.bind(name)
        break
    except OSError:
        os.sched_yield()
mock.listen()

def echo():
    while True:
        client = mock.accept()[0]
        client.send(client.recv(16) + bytes(64))

threading.Thread(target=echo, daemon=True).start()
open_channel()
""", "ENODEV\n")

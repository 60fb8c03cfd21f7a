# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The exporter beside clients that are idle or slow."""

import http.client
import re
import resource
import socket
import ssl
from pathlib import Path

from harness import Exporter, OpenWatch, TreeTest, hwcnt
from servers import certify

REQUEST = b"GET /metrics HTTP/1.1\r\nHost: a\r\n\r\n"


def limit_files(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


class Clients(TreeTest):
    def setUp(self):
        super().setUp()
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if most < 1100:
            self.skipTest("the limit of open files is too low for 1,000 clients")
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
        # An answer must be more than the sockets' buffers take.
        for device in range(10):
            self.add_port(f"d{device}", **{f"{'long' * 50}{i}": i for i in range(100)})

    def crowd(self, exporter, count, text):
        clients = []
        for _ in range(count):
            client = socket.socket()
            self.addCleanup(client.close)
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            client.connect(("127.0.0.1", exporter.port))
            client.sendall(text)
            clients.append(client)
        return clients

    def assert_serves(self, exporter):
        exporter.connection.close()
        # Less than the 30 s after which the crowd would leave by itself.
        exporter.connection.timeout = 25
        metrics = exporter.scrape()
        self.assertEqual(sum(name.startswith("hwcnt_raw_total") for name in metrics), 1000)

    def test_a_crowd_keeps_nobody_out(self):
        for text in (b"", REQUEST[:20], REQUEST):
            with self.subTest(text):
                exporter = Exporter(self, preexec_fn=limit_files(1024))
                clients = self.crowd(exporter, 1000, text)
                self.assert_serves(exporter)
                process = Path(f"/proc/{exporter.process.pid}")
                if "libasan" not in (process / "maps").read_text():
                    peak = re.search(r"VmHWM:\s+(\d+)", (process / "status").read_text())
                    self.assertLess(int(peak[1]), 80000)
                exporter.process.terminate()
                self.assertEqual(exporter.process.wait(25), 0)
                for client in clients:
                    client.close()

    def test_a_crowd_that_never_shakes_hands(self):
        authority = certify(self.root, "authority")
        certificate, key = certify(self.root, "server", authority, "serverAuth")
        exporter = Exporter(self, "--tls-cert", certificate, "--tls-key", key)
        exporter.connection = http.client.HTTPSConnection(
            "127.0.0.1", exporter.port, context=ssl.create_default_context(cafile=authority[0]))
        self.crowd(exporter, 1000, b"\x16\x03")
        self.assert_serves(exporter)

    def test_few_open_files(self):
        exporter = Exporter(self, preexec_fn=limit_files(64))
        self.crowd(exporter, 200, b"")
        self.assert_serves(exporter)
        result = hwcnt("export", "--listen", 0, preexec_fn=limit_files(20))
        self.assertEqual(result.returncode, 1)
        self.assertIn("the limit of open files is 20", result.stderr)

    def test_an_answer_that_is_dropped_does_not_pass_for_whole(self):
        exporter = Exporter(self)
        clients = []
        # Each has a snapshot of its own, since it asks only once the last has been answered.
        for _ in range(20):
            clients += self.crowd(exporter, 1, b"GET /metrics HTTP/1.0\r\n\r\n")
            clients[-1].recv(1)
        self.assert_serves(exporter)
        with self.assertRaises(ConnectionResetError), clients[0].makefile("rb") as first:
            first.read()
        with clients[-1].makefile("rb") as last:
            self.assertIn(b"\nhwcnt_scrape_duration_seconds ", last.read())

    def test_requests_that_wait_share_a_snapshot(self):
        exporter = Exporter(self)
        watch = OpenWatch(self.devices / f"d0/ports/1/hw_counters/{'long' * 50}0")
        for client in self.crowd(exporter, 400, REQUEST):
            try:
                client.recv(1)
            except ConnectionResetError:
                pass
        self.assertIn(watch.stop(), range(1, 200))

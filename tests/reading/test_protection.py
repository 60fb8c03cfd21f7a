# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The exporter's TLS, client certificates and passwords."""

import base64
import http.client
import os
import ssl
import subprocess

from harness import HWCNT, Exporter, TreeTest
from servers import certify, openssl


def basic(name, password):
    return "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()


class Tls(TreeTest):
    def setUp(self):
        super().setUp()
        self.add_port("a")
        self.authority = certify(self.root, "authority")
        self.server = certify(self.root, "server", self.authority, "serverAuth")
        self.options = ("--tls-cert", self.server[0], "--tls-key", self.server[1])

    def connect(self, exporter, identity=None, version=ssl.TLSVersion.TLSv1_3):
        context = ssl.create_default_context(cafile=self.root / "authority.crt")
        context.maximum_version = version
        if identity:
            context.load_cert_chain(*identity)
        exporter.connection.close()
        exporter.connection = http.client.HTTPSConnection("127.0.0.1", exporter.port, context=context)
        return exporter

    def name_of_server(self, exporter):
        self.assertEqual(exporter.scrape()["hwcnt_devices"], 1)
        return exporter.connection.sock.getpeercert()["subject"][0][0][1]

    def test_the_certificate_rotates(self):
        exporter = Exporter(self, *self.options)
        self.assertIn("https://", exporter.banner)
        self.assertRaises(ConnectionError, exporter.request)
        self.assertEqual(self.name_of_server(self.connect(exporter)), "server")

        certificate, key = certify(self.root, "later", self.authority, "serverAuth")
        certificate.rename(self.server[0])
        self.assertEqual(self.name_of_server(self.connect(exporter)), "server")
        self.assertIn("do not match", exporter.process.stderr.readline())
        self.assertIn("stay in use", exporter.process.stderr.readline())

        key.rename(self.server[1])
        exporter.scrape()
        self.assertIsNone(exporter.connection.sock)
        self.assertEqual(self.name_of_server(exporter), "later")

    def test_client_certificates(self):
        first, second = certify(self.root, "first"), certify(self.root, "second")
        client = certify(self.root, "client", first, "clientAuth")
        stranger = certify(self.root, "stranger", second, "clientAuth")
        other_server = certify(self.root, "other", first, "serverAuth")
        exporter = Exporter(self, *self.options, "--tls-client-ca", first[0])
        for version in (ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3):
            self.assertEqual(self.connect(exporter, client, version).request()[0], 200)
            for identity in (None, stranger, other_server):
                with self.subTest((version, identity)):
                    self.assertRaises(OSError, self.connect(exporter, identity, version).request)
        second[0].rename(first[0])
        self.assertEqual(self.connect(exporter, stranger).request()[0], 200)
        self.assertRaises(OSError, self.connect(exporter, client).request)

    def test_wrong_options(self):
        certificate, key = self.server
        for cause, *options in (
            ("needs both", "--tls-cert", certificate),
            ("needs --tls-cert", "--tls-client-ca", certificate),
            ("absent: No such file", "--tls-cert", certificate, "--tls-key", self.root / "absent"),
            ("not a certificate and its", "--tls-cert", key, "--tls-key", certificate),
            ("do not match", "--tls-cert", certificate, "--tls-key", self.authority[1]),
            ("server.key has no certificate", *self.options, "--tls-client-ca", key),
        ):
            self.assert_refused(cause, "export", "--listen", 0, *options)
        self.assert_refused("serves nothing", "export", "--once", *self.options)

    def test_the_configuration(self):
        config = self.root / "hwcnt.conf"
        text = (f"[export]\nlisten = [::1]:1\ntls_cert = {self.server[0]}\n"
                f"tls_key = {self.server[1]}\nnode_exporter = on\n")
        config.write_text(text)
        metrics = self.connect(Exporter(self, "--config", config)).scrape()
        self.assertEqual(metrics['node_infiniband_state_id{device="a",port="1"}'], 4)
        self.assertIn(text, self.read("apply", "--check", config))

        for text, cause in (
            ("[export]\ntls_crt = /a", r":2: \[export\] has no key 'tls_crt'"),
            ("[export]\npassword_file =", "password_file has no value"),
            ("[export]\ntls_key = a", "starts with '/'"),
            ("[export]\nnode_exporter = yes", "neither on nor off"),
            ("[export]\nlisten = 1\nlisten = 2", ":3: listen is on line 2 too"),
            ("[device a]\nlisten = 1", r"belongs under \[export\]"),
        ):
            config.write_text(text)
            self.assert_refused(cause, "export", "--config", config, "--listen", 0)

    def test_a_fault_in_the_hosts_configuration_drops_no_protection(self):
        script = 'mount -t tmpfs none /etc; mkdir /etc/hwcnt; cat >/etc/hwcnt/hwcnt.conf; exec "$@"'
        for text, status in (("[device a]\nwrong\n", 0), ("[exporter]\npassword_file = /a\n", 1)):
            result = subprocess.run(
                ["unshare", "-Urm", "sh", "-ec", script, "-", HWCNT, "export", "--once", "--sysfs", self.root],
                input=text, capture_output=True, text=True, check=False)
            self.assertRegex(result.stderr, r"hwcnt.conf:\d: ")
            self.assertEqual(result.returncode, status)


class Passwords(TreeTest):
    def setUp(self):
        super().setUp()
        self.file = self.root / "passwords"
        self.hash = openssl("passwd", "-6", "se:cret").strip()
        self.file.write_text(f"\ufeff# A comment\r\n\r\nann:{self.hash}\r\n")

    def test_only_the_right_password(self):
        exporter = Exporter(self, "--password-file", self.file)

        def status(*user):
            return exporter.request(Authorization=basic(*user))[0]

        self.assertEqual(exporter.request()[0], 401)
        self.assertEqual(exporter.request(Authorization="Basic !")[0], 401)
        # The second round meets what the first has cached.
        for _ in range(2):
            self.assertEqual([status("ann", ""), status("bob", "se:cret"), status("ann", "se:cret")],
                             [401, 401, 200])
        self.file.write_text(f"ann:{openssl('passwd', '-5', 'new')}")
        self.assertEqual([status("ann", "se:cret"), status("ann", "new")], [401, 200])
        self.file.write_text("")
        self.assertEqual(status("ann", "new"), 401)
        self.assertIn("has no user", exporter.process.stderr.readline())
        self.assertIn("nobody is let in", exporter.process.stderr.readline())

    def test_wrong_passwords_do_not_hold_up_a_known_user(self):
        exporter = Exporter(self, "--password-file", self.file)
        right, wrong = basic("ann", "se:cret"), basic("ann", "stale")
        self.assertEqual(exporter.request(Authorization=right)[0], 200)
        self.assertIn(429, (exporter.request(Authorization=wrong)[0] for _ in range(5000)))
        self.assertEqual(exporter.request(Authorization=right)[0], 200)

    def test_sigterm_does_not_wait_for_a_read_that_hangs(self):
        exporter = Exporter(self, "--password-file", self.file)
        self.file.unlink()
        os.mkfifo(self.file)
        exporter.connection.request("GET", "/metrics", headers={"Authorization": basic("ann", "")})
        with self.file.open("w"):
            exporter.process.terminate()
            self.assertEqual(exporter.process.wait(25), 0)

    def test_wrong_files(self):
        for text, cause in (
            ("ann", ":1: this is not NAME:HASH"),
            ("ann:thirteenbytes", ":1: this is no hash"),
            (f"ann:{self.hash[:-1]}", ":1: this is no hash"),
            ("ann:$apr1$salt$0123456789012345678901", "htpasswd -nB"),
            (f"ann:{self.hash}\nann:{self.hash}", ":2: this user is on an earlier line"),
        ):
            self.file.write_text(text)
            self.assert_refused(cause, "export", "--listen", 0, "--password-file", self.file)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Certificates, and other projects' servers, for the exporter's tests."""

import contextlib
import socket
import subprocess

from harness import wait_for


def openssl(*arguments):
    return subprocess.run(["openssl", *arguments], capture_output=True, text=True, check=True).stdout


def certify(directory, name, authority=None, purpose=None):
    """Returns the paths of a certificate and its key. Without an authority, it is one itself."""
    certificate, key = directory / f"{name}.crt", directory / f"{name}.key"
    request = ["req", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
               "-subj", f"/CN={name}", "-keyout", key]
    if not authority:
        openssl(*request, "-x509", "-out", certificate, "-addext", "keyUsage=keyCertSign")
        return certificate, key
    unsigned, extensions = directory / f"{name}.csr", directory / f"{name}.ext"
    extensions.write_text("basicConstraints=CA:FALSE\nsubjectAltName=IP:127.0.0.1\n"
                          f"authorityKeyIdentifier=keyid\nextendedKeyUsage={purpose}\n")
    openssl(*request, "-out", unsigned)
    openssl("x509", "-req", "-in", unsigned, "-CA", authority[0], "-CAkey", authority[1],
            "-CAcreateserial", "-extfile", extensions, "-out", certificate)
    return certificate, key


@contextlib.contextmanager
def reserved_port():
    """No other test is given this port, yet a server that sets SO_REUSEADDR can listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def start_server(test, port, *command):
    """Returns the command's log once it listens on the port. It is killed when the test ends."""
    log = test.root / f"{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    test.addCleanup(process.wait)
    test.addCleanup(process.kill)

    def listens():
        test.assertIsNone(process.poll(), log.read_text())
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listens)
    return log

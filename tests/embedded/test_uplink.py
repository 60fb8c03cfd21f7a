# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Two runs on the ends of a veth pair, each in a network namespace, talk RoCE with stock programs."""

import json
import os
import signal
import subprocess
import time

from harness import FLOWCOUNT, CaptureTest
from network import HWCNT, ip, shell

PATIENCE = 60
IPV4_GID, IPV6_GID = 1, 2
# Programs swap their QP numbers over another link, so a QP's first packet finds no neighbour entry.
FAR_CONTROL, FAR = "198.51.100.2", "192.0.2.2"
PORT = 18515


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.01)


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def pingpong(kind, *options, gid=IPV4_GID):
    return f"ibv_{kind}_pingpong", "-e", "-c", "-n", 50, "-g", gid, *options


class Uplink(CaptureTest):
    def setUp(self):
        super().setUp()
        holder = self.start("unshare", "-n", "sh", "-c", "echo; exec cat")
        holder.stdout.readline()
        self.far = "nsenter", "-n", "-t", str(holder.pid)
        for name, peer in (("near", "far"), ("control", "control")):
            ip(f"link add {name} mtu 4200 type veth peer name {peer} mtu 4200 netns {holder.pid}")
            self.addCleanup(ip, f"link delete {name}")
        for host, link, number in (((), "near", 1), (self.far, "far", 2)):
            subprocess.run([*host, "ip", "-batch", "-"], check=True, text=True, input=f"""
                link set {link} addrgenmode none
                address add 192.0.2.{number}/24 dev {link}
                address add 2001:db8::{number}/64 dev {link} nodad
                address add 198.51.100.{number}/24 dev control
                link set {link} up
                link set control up""")
        for host in ((), self.far):
            wait_for(lambda host=host: output(*host, "ip", "link").count("state UP") == 2)

    def start(self, *command):
        process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                   start_new_session=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process

    def finish(self, process):
        text = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, 0, text)
        return text

    def start_far(self, *program, port=PORT):
        server = self.start(*self.far, HWCNT, "run", "--netdev", "far", "--", *program)
        wait_for(lambda: server.poll() is not None or
                 output(*self.far, "ss", "-Hltn", f"sport = :{port}"))
        return server

    def start_near(self, *program, options=()):
        return self.start(HWCNT, "run", "--netdev", "near", *options, "--", *program)

    def talk(self, *program, options=()):
        server = self.start_far(*program)
        text = self.finish(self.start_near(*program, FAR_CONTROL, options=options))
        self.finish(server)
        return text

    def test_first_packet_of_each_family_arrives(self):
        # Neither of these transports sends a packet twice.
        self.talk(*pingpong("ud"))
        self.talk(*pingpong("uc", "-s", 1 << 20, "-n", 2, "-m", 4096, gid=IPV6_GID))
        sent = output(*self.far, "nstat", "-asz", "IcmpOutDestUnreachs", "Icmp6OutDestUnreachs")
        self.assertEqual([line.split()[1] for line in sent.splitlines()[1:]], ["0", "0"])

    def test_rc_recovers_from_faults_in_both_directions(self):
        saved = self.directory / "saved.pcap"
        text = self.talk(*pingpong("rc", "-s", 50000, "-n", 15),
                         options=("--seed", 1, "--fault", "corrupt=2%", "--write", saved))
        self.assertNotIn("invalid data", text)
        naks = output("tshark", "-r", saved, "-Y", "infiniband.aeth.syndrome == 0x60", "-Tfields",
                      "-eip.src")
        self.assertEqual(set(naks.split()), {"192.0.2.1", FAR})

    def test_connection_manager(self):
        rping = "rping", "-V", "-C", 5, "-a", FAR
        server = self.start(*self.far, HWCNT, "run", "--netdev", "far", "--", *rping, "-s")
        # The server opens its uplink in the listen command, before it takes any request.
        wait_for(lambda: output(*self.far, "ss", "-Hlun", "sport = :4791"))
        self.assertEqual(self.finish(self.start_near(*rping, "-c", "-v")).count("ping data"), 5)
        self.finish(server)

    def test_each_packet_counts_once(self):
        server = self.start_far(*pingpong("ud", "-s", 100))
        counters = "/sys/class/infiniband/hwcnt0/ports/1/hw_counters"
        script = (shell(*pingpong("ud", "-s", 100), FAR_CONTROL) +
                  f" >/dev/null && cat {counters}/tx_ud_pkt {counters}/rx_ud_pkt")
        text = self.finish(self.start_near(FLOWCOUNT, "udp", "--", "sh", "-c", script))
        self.finish(server)
        self.assertEqual(text.split(), ["50", "50", "50", str(50 * (42 + 20 + 100 + 4))])

    def test_port_counts_each_packet_once(self):
        server = self.start_far(*pingpong("ud", "-s", 100))
        script = shell(*pingpong("ud", "-s", 100), FAR_CONTROL) + " >/dev/null"
        counts = json.loads(self.finish(self.start_near(os.environ["PORT_COUNTS"], "--", "sh", "-c", script)))
        self.finish(server)
        self.assertEqual((counts["rx_ud_pkt"], counts["tx_ud_pkt"], counts["rx_icrc_errors"]), (50, 50, 0))

    def test_interface_is_left_alone_without_qps(self):
        self.assertEqual(self.finish(self.start_near(FLOWCOUNT, "udp", "--", "ss", "-Huan")), "0 0\n")

    def test_one_run_has_the_interface(self):
        self.start_far(*pingpong("rc"))
        second = self.start(*self.far, HWCNT, "run", "--netdev", "far", "--", *pingpong("rc"))
        self.assertIn("hwcnt: another run has", second.communicate(timeout=PATIENCE)[0])
        self.assertNotEqual(second.returncode, 0)

    def test_no_packet_from_outside_passes_for_the_runs_own(self):
        errors = "/sys/class/infiniband/hwcnt0/ports/1/hw_counters/rx_icrc_errors"
        server = self.start_far("sh", "-c", f"{shell(*pingpong('uc'))} >/dev/null & read go; "
                                f"while grep -qx 0 {errors}; do :; done; cat {errors}; kill $!")
        send = f"""
from socket import *
for source in ["{FAR}"] * 3 + ["192.0.2.1"]:
    sender = socket(AF_INET, SOCK_DGRAM)
    sender.setsockopt(SOL_IP, IP_TRANSPARENT, 1)
    sender.bind((source, 0))
    sender.sendto(bytes([0x24, 0, 255, 255, 0, 0, 0, 17]) + bytes(8), ("{FAR}", 4791))"""
        output("python3", "-c", send)
        self.assertEqual(self.finish(server), "1\n")

    def test_stopped_process_holds_up_no_other(self):
        # Its ring gets four times what it holds, in packets whose ICRC is wrong.
        idle, later = pingpong("uc"), pingpong("rc", "-p", PORT + 1)
        server = self.start_far("sh", "-c", f"{shell(*later)} & {shell(*idle)} & echo $!; wait",
                                port=PORT + 1)
        stopped = int(next(line for line in server.stdout if line.strip().isdigit()))
        wait_for(lambda: output(*self.far, "ss", "-Hltn", f"sport = :{PORT}"))
        os.kill(stopped, signal.SIGSTOP)
        send = f"""
from socket import *
sender = socket(AF_INET, SOCK_DGRAM)
for qp in (17, 18) * 500:
    sender.sendto(bytes([0x24, 0, 255, 255, 0, 0, 0, qp]) + bytes(4008), ("{FAR}", 4791))"""
        output("python3", "-c", send)
        self.finish(self.start_near(*later, FAR_CONTROL))

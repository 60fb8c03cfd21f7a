# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A Prometheus that scrapes 100 exporters, with the alerts and the dashboard as they are shipped."""

import contextlib
import http.client
import http.server
import itertools
import json
import shutil
import string
import subprocess
import sys
import threading
import urllib.parse

from harness import HWCNT, TOP, Exporter, TreeTest, wait_for
from servers import certify, openssl, reserved_port, start_server

sys.path.append(str(TOP / "tests/fabric"))
from simulator import Simulator
from topology import fat_tree

DASHBOARD = json.loads((TOP / "monitoring/dashboard.json").read_text())
HOSTS = 100
# One scrape that a busy machine makes late is enough for RdmaExporterDown to be pending.
ALERTS = 'ALERTS unless ALERTS{alertname="RdmaExporterDown",alertstate="pending"}'
CARD = ("np_cnp_sent np_ecn_marked_roce_packets rp_cnp_handled rp_cnp_ignored out_of_sequence "
        "packet_seq_err local_ack_timeout_err rnr_nak_retry_err out_of_buffer "
        "req_transport_retries_exceeded rx_icrc_encapsulated").split()
PMA = ("port_rcv_data port_xmit_data port_rcv_packets port_xmit_packets port_rcv_errors "
       "port_xmit_discards symbol_error link_downed").split()
ETHTOOL = ["fec_corrected_bits", "fec_uncorrected"] + [
    f"{way}_pfc_{kind}prio{priority}" for way in ("rx", "tx") for kind in ("", "time_") for priority in (3, 6)]


class Workloads(http.server.BaseHTTPRequestHandler):
    """Stands in for "hwcnt export --by job" on mlx5, since a sysfs tree has no QPs and no ethtool."""

    counts = itertools.count()

    def lines(self):
        count = next(self.counts)
        port = 'device="card",port="1"'
        lines = [f"hwcnt_workload_{name}_total{{{port},{owner}}} {count}\n"
                 for name in ("tx_packets", "tx_bytes", "seq_nak_received", "ack_timeouts")
                 for owner in ('slurm_job="4711"', 'slurm_job="4712"', 'unattributed="true"')]
        lines += [f"hwcnt_{name}_total{{{port}}} {count}\n" for name in ETHTOOL]
        return [*lines, f"hwcnt_port_rate_bytes_per_second{{{port}}} 12500000000\n"]

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; version=0.0.4")
        self.end_headers()
        self.wfile.write("".join(self.lines()).encode())

    def log_message(self, *arguments):
        pass


def choose(target, **choices):
    """Fills in the dashboard's variables, as Grafana does."""
    every = {variable["name"]: variable.get("allValue") for variable in DASHBOARD["templating"]["list"]}
    return string.Template(target["expr"]).substitute(every | choices, __rate_interval="5m")


class Fleet(TreeTest):
    def fill(self, count):
        self.add_port("card", driver="mlx5_core", pma=dict.fromkeys(PMA, count),
                      **dict.fromkeys(CARD, count))
        self.put("card/ports/1/link_layer", "InfiniBand")
        # Of all drivers, only hwcnt has its pause frames in sysfs.
        self.add_port("soft", rx_pause=count, tx_pause=count)
        self.put("soft/hca_type", "hwcnt")

    def start_fleet(self):
        """Returns the hosts' trees by their addresses, and how to scrape them."""
        authority = certify(self.root, "authority")
        server = certify(self.root, "server", authority, "serverAuth")
        client = certify(self.root, "client", authority, "clientAuth")
        (self.root / "passwords").write_text(f"prometheus:{openssl('passwd', '-6', 'secret')}")
        hosts = {}
        for number in range(HOSTS):
            tree = self.root / f"host{number}"
            shutil.copytree(self.root / "class", tree / "class", symlinks=True)
            exporter = Exporter(self, "--tls-cert", server[0], "--tls-key", server[1],
                                "--tls-client-ca", authority[0],
                                "--password-file", self.root / "passwords", root=tree)
            hosts[f"127.0.0.1:{exporter.port}"] = tree / "class/infiniband"
        return hosts, {
            "job_name": "hwcnt", "scheme": "https", "static_configs": [{"targets": list(hosts)}],
            "tls_config": {"ca_file": authority[0], "cert_file": client[0], "key_file": client[1]},
            "basic_auth": {"username": "prometheus", "password": "secret"},
        }

    def start_fabric(self):
        """The simulator has a network of its own, so the metrics leave it as a file."""
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.fabric = stack.enter_context(Simulator(fat_tree(8)))
        file = self.root / "fabric.prom"
        exporter = stack.enter_context(self.fabric.popen(
            HWCNT, "export", "--fabric", "--config", "/dev/null", "-o", file, "-i", "500ms",
            stderr=subprocess.DEVNULL))
        self.addCleanup(exporter.terminate)
        wait_for(file.exists)

        class File(Workloads):
            def lines(self):
                return [file.read_text()]

        return self.start_job("fabric", File)

    def start_job(self, name, handler):
        server = http.server.HTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return {"job_name": name, "static_configs": [{"targets": [f"127.0.0.1:{server.server_port}"]}]}

    def start_prometheus(self, *jobs):
        (self.root / "config").write_text(json.dumps({
            "global": {"scrape_interval": "2s", "evaluation_interval": "1s"},
            "rule_files": [TOP / "monitoring/alerts.yml"],
            "scrape_configs": jobs,
        }, default=str))
        with reserved_port() as port:
            log = start_server(self, port, "prometheus", f"--config.file={self.root}/config",
                               f"--storage.tsdb.path={self.root}/data", f"--web.listen-address=127.0.0.1:{port}")
        self.prometheus = http.client.HTTPConnection("127.0.0.1", port)
        self.addCleanup(self.prometheus.close)
        # It listens before it loads the rules, and exits if it refuses them.
        try:
            wait_for(lambda: self.get("/-/ready")[0] == 200)
        except ConnectionError:
            self.fail(log.read_text())

    def get(self, path):
        self.prometheus.request("GET", path)
        response = self.prometheus.getresponse()
        return response.status, response.read()

    def query(self, expression):
        status, body = self.get("/api/v1/query?query=" + urllib.parse.quote(expression))
        self.assertEqual(status, 200, (expression, body))
        return json.loads(body)["data"]["result"]

    def hosts_of(self, expression):
        return {series["metric"]["instance"] for series in self.query(expression)}

    def assert_labels(self, expression, label, values):
        found = wait_for(lambda: self.query(expression))
        self.assertEqual({series["metric"].get(label) for series in found}, values)

    def test_a_fleet(self):
        self.fill(1)
        hosts, job = self.start_fleet()
        self.start_prometheus(job, self.start_job("workloads", Workloads), self.start_fabric())
        wait_for(lambda: self.hosts_of("hwcnt_health == 0") == set(hosts))
        self.assertEqual(self.query(ALERTS), [])

        faulty = list(hosts)[42]
        self.devices = hosts[faulty]
        self.put("card/ports/1/hw_counters/req_transport_retries_exceeded", 2)
        wait_for(lambda: self.query('ALERTS{kind="connections_failed"}'))
        wait_for(lambda: self.query("count(count_over_time(hwcnt_health[1h]) > 1) == 100"))
        self.assertEqual(self.hosts_of(ALERTS), {faulty})

        # Most panels show only what is wrong.
        self.fill(100)
        self.add_port("down", driver="mlx5_core", pma={"symbol_error": 65535})
        self.put("down/ports/1/state", "1: DOWN")
        self.fabric.set("leaf1", 2, SymbolErrorCounter=9000, PortRcvErrors=9000, PortXmitDiscards=9,
                        LinkDownedCounter=9, PortXmitWait=9)
        wait_for(lambda: self.query("rate(hwcnt_fabric_tx_wait_total[5m]) > 0"))
        wait_for(lambda: self.query("hwcnt_port_up == 0"))
        wait_for(lambda: self.query("rate(hwcnt_workload_tx_packets_total[5m])"))
        for panel in DASHBOARD["panels"]:
            for target in panel["targets"]:
                expression = choose(target)
                # A scrape that a busy machine makes late leaves its series stale until the next.
                with self.subTest(expression):
                    wait_for(lambda: self.query(expression))
                    if panel["title"].startswith(("Worst ports", "Findings")):
                        wait_for(lambda: self.hosts_of(expression) == {faulty})
                    others = self.query(choose(target, job="another"))
                    self.assertEqual([series for series in others if series["metric"]], [])
                    if "jobs" in panel["title"]:
                        self.assert_labels(choose(target, slurm_job="4712"), "slurm_job", {"4712"})
                    if panel["title"] == "Time paused":
                        self.assert_labels(choose(target, job="workloads"), "priority", {"3", "6"})

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The shipped alerts under promtool, over the whole course of a fault, on a real exporter's series."""

import json
import shutil
import subprocess

from harness import TOP, Exporter, TreeTest, parse_metrics, wait_for

FIRING = 'ALERTS{alertstate="firing"}'
DAY = 24 * 60


class Course(TreeTest):
    """A host with four cards, and a fifth with a port that was never cabled, scraped once a minute."""

    def setUp(self):
        super().setUp()
        self.cards = [f"mlx5_{number}" for number in range(4)]
        for card in self.cards:
            self.add_port(card, driver="mlx5_core", req_transport_retries_exceeded=0,
                          local_ack_timeout_err=0, packet_seq_err=0,
                          pma={"port_rcv_packets": 1000, "link_downed": 0,
                               "symbol_error": 0, "port_xmit_discards": 0})
            self.put(f"{card}/ports/1/link_layer", "InfiniBand")
            self.set_link(card, True)
        for port in 1, 2:
            self.add_port("storage", port, driver="bnxt_en", pma={"symbol_error": 0})
        self.put("storage/ports/2/state", "1: DOWN")
        self.put("storage/ports/2/phys_state", "2: Polling")
        self.minutes = []
        self.restart()

    def restart(self):
        """A new exporter knows of no earlier growth, just as an old one after 10 minutes."""
        self.exporter = Exporter(self)

    def set_link(self, card, is_up):
        self.put(f"{card}/ports/1/state", "4: ACTIVE" if is_up else "1: DOWN")
        self.put(f"{card}/ports/1/phys_state", "5: LinkUp" if is_up else "2: Polling")

    def count(self, card, **counters):
        for name, value in counters.items():
            file, = (self.devices / card).glob(f"ports/1/*/{name}")
            self.put(file, value)

    def lose_link(self, card):
        self.set_link(card, False)
        self.count(card, link_downed=1, symbol_error=300, port_xmit_discards=900,
                   local_ack_timeout_err=700, req_transport_retries_exceeded=100)

    def stay(self, minutes, series=None, up=1):
        series = self.exporter.scrape() if series is None else series
        # The rules use no counter, which test_no_counter_is_judged_again holds them to.
        series = {name: value for name, value in series.items() if "_total" not in name}
        self.minutes += [series | {"up": up}] * minutes

    def inputs(self):
        for name in sorted(set().union(*self.minutes)):
            metric, _, labels = name.partition("{")
            values, was_there = [], False
            for minute in self.minutes:
                gap = "stale" if was_there else "_"
                was_there = name in minute
                values.append(f"{minute[name]:f}" if was_there else gap)
            yield {"series": f'{metric}{{job="any",instance="gpu7",{labels or "}"}',
                   "values": " ".join(values)}

    def assert_alerts(self, count, *moments, kind=None):
        """So many fire, each in one stretch. A moment is (minute, alert, its labels, its summary)."""
        end = len(self.minutes) - 1
        starts = f"({FIRING} unless {FIRING} offset 1m)[{end}m:1m]"
        test = {
            "interval": "1m",
            "input_series": list(self.inputs()),
            "promql_expr_test": [{"expr": f"sum(count_over_time({starts})) or vector(0)",
                                  "eval_time": f"{end}m",
                                  "exp_samples": [{"labels": "{}", "value": count}]}],
            "alert_rule_test": [
                {"eval_time": f"{minute}m", "alertname": alert,
                 "exp_alerts": [{"exp_labels": {"job": "any", "instance": "gpu7"} | labels,
                                 "exp_annotations": {"summary": summary}}] if summary else []}
                for minute, alert, labels, summary in moments],
        }
        if kind:
            test["promql_expr_test"].append({
                "expr": f"group by (kind) (max_over_time({FIRING}[{end}m]))", "eval_time": f"{end}m",
                "exp_samples": [{"labels": f'{{kind="{kind}"}}', "value": 1}]})
        file = self.root / "test.json"
        file.write_text(json.dumps({"rule_files": [str(TOP / "monitoring/alerts.yml")], "tests": [test]}))
        result = subprocess.run(["promtool", "test", "rules", file], capture_output=True, text=True,
                                check=False)
        findings = dict.fromkeys(name for minute in self.minutes for name in minute if "finding" in name)
        self.assertEqual(result.returncode, 0, "\n".join([result.stdout, result.stderr, *findings]))


def critical(minute, kind, summary):
    return minute, "RdmaCritical", {"severity": "critical", "level": "critical", "kind": kind}, summary


def warning(minute, kind, summary):
    return minute, "RdmaWarning", {"severity": "warning", "level": "warning", "kind": kind}, summary


def dead(minute, is_firing=True):
    summary = "hwcnt's exporter on gpu7 is dead, or its textfile is stale"
    return minute, "RdmaExporterDown", {"severity": "warning"}, is_firing and summary


class Ports(Course):
    def test_a_healthy_host_with_an_unused_port_is_quiet(self):
        self.stay(90)
        self.assert_alerts(0)

    def test_links_that_come_up_late_and_a_short_reboot_are_quiet(self):
        self.stay(5)
        self.stay(3, {}, up=0)
        for card in self.cards:
            self.set_link(card, False)
        self.restart()
        self.stay(2)
        for card in self.cards:
            self.set_link(card, True)
        self.stay(30)
        self.assert_alerts(0)

    def lose_and_regain(self, *cards):
        self.stay(5)
        for card in cards:
            self.lose_link(card)
        self.stay(10)
        self.stay(1, {}, up=0)
        self.stay(30)
        for card in cards:
            self.set_link(card, True)
        self.stay(10)
        self.restart()
        self.stay(30)

    def test_one_port_dies_and_comes_back(self):
        self.lose_and_regain("mlx5_2")
        summary = "gpu7 has port_down on mlx5_2/1. Likely cause: cable"
        self.assert_alerts(1, critical(7, "port_down", summary), critical(45, "port_down", summary),
                           critical(50, "port_down", None))

    def test_several_ports_die_together(self):
        self.lose_and_regain("mlx5_0", "mlx5_3")
        self.assert_alerts(1, critical(
            7, "port_down", "gpu7 has port_down on mlx5_0/1, mlx5_3/1. Likely cause: cable"))

    def test_a_port_that_is_never_down_for_long(self):
        self.stay(5)
        for flap in range(1, 9):
            self.count("mlx5_1", link_downed=flap)
            for is_up in False, True:
                self.set_link("mlx5_1", is_up)
                self.stay(1)
        self.assert_alerts(1)

    def test_another_fault_has_its_own_alert(self):
        self.stay(5)
        self.lose_link("mlx5_2")
        self.stay(10)
        self.put("mlx5_1/ports/1/rate", "25 Gb/sec (1X EDR)")
        self.stay(10)
        self.assert_alerts(2, warning(
            24, "link_narrow", "gpu7 has link_narrow on mlx5_1/1. Likely cause: cable"))

    def test_a_link_that_comes_back_narrow_is_told_in_the_end(self):
        self.stay(5)
        self.lose_link("mlx5_1")
        self.stay(10)
        self.set_link("mlx5_1", True)
        self.put("mlx5_1/ports/1/rate", "25 Gb/sec (1X EDR)")
        self.stay(10)
        self.restart()
        self.stay(20)
        self.assert_alerts(2, warning(
            44, "link_narrow", "gpu7 has link_narrow on mlx5_1/1. Likely cause: cable"))

    def test_a_bad_cable(self):
        self.stay(5)
        self.count("mlx5_1", symbol_error=300, packet_seq_err=200, local_ack_timeout_err=50)
        self.stay(5)
        self.restart()
        self.stay(20)
        self.assert_alerts(1)

    def test_one_qp_fails(self):
        self.stay(5)
        self.count("mlx5_1", req_transport_retries_exceeded=1, local_ack_timeout_err=7)
        self.stay(5)
        self.restart()
        self.stay(20)
        self.assert_alerts(1, kind="connections_failed")

    def test_ecn_marks(self):
        self.add_port("roce", driver="mlx5_core", np_ecn_marked_roce_packets=0, pma={"port_rcv_packets": 1})
        self.restart()
        self.stay(5)
        self.count("roce", np_ecn_marked_roce_packets=8_000_000, port_rcv_packets=10_000_000)
        self.stay(20)
        self.assert_alerts(1, kind="congestion")

    def test_a_pause_storm(self):
        # Of all drivers, only hwcnt has its pause frames in sysfs.
        self.add_port("soft", rx_pfc_prio3=0)
        self.put("soft/hca_type", "hwcnt")
        self.restart()
        self.stay(5)
        self.count("soft", rx_pfc_prio3=10_000_000)
        self.stay(20)
        self.assert_alerts(1, kind="pause_storm")

    def test_no_device_is_left(self):
        self.stay(5)
        self.lose_link("mlx5_0")
        self.stay(1)
        shutil.rmtree(self.devices)
        self.devices.mkdir()
        self.stay(10)
        self.restart()
        self.stay(60)
        self.assert_alerts(1, critical(15, "device_missing", "gpu7 has device_missing on mlx5_0, mlx5_1, "
                                       "mlx5_2, mlx5_3, storage. Likely cause: host"),
                           critical(75, "device_missing", "gpu7 has device_missing: no RDMA device is left"))

    def test_no_counter_is_judged_again(self):
        self.assertNotIn("_total", (TOP / "monitoring/alerts.yml").read_text())


class Exporters(Course):
    def test_it_is_dead_for_two_days(self):
        self.stay(5, {"hwcnt_health": self.exporter.scrape()["hwcnt_health"]})
        self.stay(2 * DAY, {}, up=0)
        self.stay(5, self.minutes[0])
        self.assert_alerts(1, dead(10), dead(2 * DAY + 4), dead(2 * DAY + 6, False))

    def test_another_kind_of_target_is_dead(self):
        self.stay(5, {"node_load1": 1})
        self.stay(30, {}, up=0)
        self.assert_alerts(0)

    def textfile(self, *options):
        """Returns a function that gives its series as if it were written now."""
        file = self.root / "any.prom"
        command = [*self.exporter.process.args[:4], "-o", file, *options]
        with subprocess.Popen(command) as writer:
            wait_for(file.exists)
            writer.terminate()
        series = parse_metrics(file.read_text())
        stamp, = (name for name in series if "timestamp" in name)
        self.assertAlmostEqual(series[stamp], file.stat().st_mtime, delta=60)
        return lambda: series | {stamp: 60 * len(self.minutes)}

    def test_a_textfile_goes_stale_and_then_is_lost(self):
        written_now = self.textfile("-i", "10m")
        for _ in range(6):
            self.stay(10, written_now())
        self.stay(120, written_now())
        self.stay(120, {})
        self.stay(5, written_now())
        self.assert_alerts(1, dead(90, False), dead(100), dead(299), dead(301, False))

    def test_a_textfile_that_cron_writes(self):
        written_now = self.textfile()
        for minutes in 60, 60, 90:
            self.stay(minutes, written_now())
        self.assert_alerts(1, dead(180, False), dead(190))

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What "hwcnt stat --verbs" reports of programs of our own, however they end."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
import unittest

from stat_harness import HWCNT, PATIENCE_S, RUN, StatTest, exchanged, nonzero, notes, total

SUBJECT, WRITE_RECORDS = os.environ["STAT_SUBJECT"], os.environ["WRITE_RECORDS"]
LOC_LEN_ERR = 1
CHUNK_RECORDS = 512


class Counts(StatTest):
    def test_inside_and_outside_a_run(self):
        for outer, inner in ((RUN, ()), ((), RUN)):
            with self.subTest(outer=outer):
                report = self.json(*inner, SUBJECT, "many", "1", outer=outer)
                [qp] = report["verbs"]
                self.assertEqual(nonzero(qp), exchanged(1, 64))
                self.assertEqual((qp["command"], qp["port"], qp["type"], qp["address"]),
                                 ("stat_subject", 1, "RC", "127.0.0.1"))
                self.assertEqual(qp["peer"], {"address": "127.0.0.1", "qp": qp["qp"]})
                self.assertEqual(qp["sizes"]["posted"], [{"from": 64, "to": 127, "messages": 1}])
                self.assertEqual((qp["outstanding"], qp["oldest_ns"], qp["first_error"]),
                                 (0, None, None))
                self.assertTrue(0 < qp["latency_ns"]["p50"] < 1.125 * report["interval_ns"])
                self.assertEqual((report["findings"], self.output), ([], ""))

    def test_each_connection_of_a_reused_qp_is_apart(self):
        report = self.json(SUBJECT, "reuse")
        qps = sorted(report["verbs"], key=lambda qp: qp["created_ns"])
        self.assertEqual([(qp["peer"]["qp"], nonzero(qp)) for qp in qps],
                         [(17, exchanged(1, 64) | {"flushed": 1}), (17, exchanged(2, 64)),
                          (999, {"errors": 1}), (17, exchanged(3, 64))])
        self.assertEqual([each["responder"]["qp"] for each in report["findings"]], [999])

    def test_text(self):
        text = self.text(SUBJECT, "many", "1")
        self.assertRegex(text, r"QP (\d+) \(RC\) of stat_subject\[\d+\] on hwcnt\d/1, to QP \1 at "
                               r"127.0.0.1\n +send +1 message, 64 bytes\n")
        self.assertIn("one-sided", text)
        self.assertRegex(text, r"hwcnt\d/1 +tx_packets +\d")

    def test_the_document_loads_as_a_difference_does(self):
        self.json(SUBJECT, "many", "1")
        result = subprocess.run([HWCNT, "diff", self.file, self.file], capture_output=True,
                                text=True, check=False)
        self.assertIn("a difference is no snapshot", result.stderr)

    def test_a_cq_that_has_overrun(self):
        [finding] = self.json(SUBJECT, "overrun")["findings"]
        self.assertIn("polling its CQ returned an error", finding["text"])

    def test_fork(self):
        parent, child = sorted(self.json(SUBJECT, "fork")["verbs"], key=lambda qp: qp["created_ns"])
        self.assertEqual((nonzero(parent), nonzero(child)), (exchanged(3, 64), exchanged(4, 64)))
        self.assertNotEqual(parent["pid"], child["pid"])

    def test_a_qp_that_gets_its_record_after_its_traffic_shows_no_zero(self):
        report = self.json(SUBJECT, "late", str(CHUNK_RECORDS))
        last = max(report["verbs"], key=lambda qp: qp["created_ns"])
        self.assertEqual(len(report["verbs"]), CHUNK_RECORDS + 1)
        self.assertEqual(last["counters"], {})
        self.assertEqual(notes(report)["late_record"], 1)

    def test_all_qps_that_exist_at_one_time_are_kept(self):
        report = self.json(SUBJECT, "many", "3000")
        self.assertEqual([nonzero(qp) for qp in report["verbs"]], [exchanged(1, 64)] * 3000)

    def test_text_sums_many_qps_by_peer(self):
        for options, shown in (((), 8), (("--all",), 50)):
            text = self.text(SUBJECT, "many", "50", options=options)
            self.assertEqual(len(re.findall(r"(?m)^QP \d+ ", text)), shown)
            self.assertRegex(text, r"(?m)^127.0.0.1 +50 +100 +6400 ")

    def test_churn_keeps_the_worst_and_the_totals(self):
        report = self.json(SUBJECT, "churn", "5000")
        self.assertEqual(report["verbs"][0]["first_error"]["status"], LOC_LEN_ERR)
        self.assertLess(len(report["verbs"]), 2500)
        self.assertEqual(sum(qp.get("summed_qps", 1) for qp in report["verbs"]), 5001)
        self.assertEqual(notes(report)["summed"], report["verbs"][-1]["summed_qps"])
        self.assertEqual(total(report, "send_bytes"), 5000 * 64)

    def test_a_program_without_verbs(self):
        self.assertEqual(notes(self.json("true", outer=())), {"nothing_seen": None})
        self.assertIn("No verbs call was seen", self.text("true", outer=()))


class Endings(StatTest):
    def start(self, *wrapper):
        """Returns hwcnt's process and the program's PID, once that hangs."""
        command = self.command([*wrapper, SUBJECT, "hang"], ["--json"])
        process = subprocess.Popen(command, stdout=subprocess.PIPE, cwd=self.directory,
                                   start_new_session=True)
        self.addCleanup(self.stop, process)
        return process, int(process.stdout.readline())

    @staticmethod
    def stop(process):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.stdout.close()
        process.wait()

    def await_report(self, after_ns=0):
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            with contextlib.suppress(json.JSONDecodeError):
                report = json.loads(self.file.read_text())
                if report["interval_ns"] > after_ns:
                    return report
            time.sleep(0.01)
        self.fail("there is no report")

    def check(self, report, is_running):
        [qp] = report["verbs"]
        self.assertEqual((nonzero(qp), qp["outstanding"]), (exchanged(5, 64), 1))
        self.assertGreater(qp["oldest_ns"], 0)
        self.assertEqual(qp["ended_ns"] is None, is_running)

    def test_the_figures_outlive_the_program(self):
        for number in (signal.SIGKILL, signal.SIGILL):
            with self.subTest(number):
                process, pid = self.start("prlimit", "--core=0", "env", "ASAN_OPTIONS="
                                          "verify_asan_link_order=0:handle_sigill=0")
                os.kill(pid, number)
                self.assertEqual(process.wait(PATIENCE_S), 128 + number)
                self.check(self.await_report(), False)

    def test_signals_are_passed_on(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR2):
            with self.subTest(number):
                process, _ = self.start("env", "--default-signal")
                process.send_signal(number)
                self.assertEqual(process.wait(PATIENCE_S), 128 + number)
                self.check(self.await_report(), False)

    def test_reports_on_demand(self):
        process, pid = self.start()
        process.send_signal(signal.SIGUSR1)
        first = self.await_report()
        time.sleep(0.1)
        process.send_signal(signal.SIGUSR1)
        second = self.await_report(first["interval_ns"])
        for report in (first, second):
            self.check(report, True)
            self.assertTrue(report["running"])
        self.assertGreater(second["verbs"][0]["oldest_ns"] - first["verbs"][0]["oldest_ns"], 0.09e9)
        os.kill(pid, signal.SIGKILL)
        self.assertEqual(process.wait(PATIENCE_S), 128 + signal.SIGKILL)
        self.assertFalse(self.await_report()["running"])

    def test_a_program_that_ignores_sigterm_is_reported_before_sigkill(self):
        process, _ = self.start("env", "--ignore-signal=TERM")
        process.terminate()
        self.check(self.await_report(), True)

    def test_a_child_that_outlives_the_program(self):
        process, _ = self.start("sh", "-c", '"$@" & until test -e done; do sleep 0.01; done', "sh")
        (self.directory / "done").touch()
        self.assertEqual(process.wait(PATIENCE_S), 0)
        report = self.await_report()
        self.check(report, True)
        self.assertEqual(notes(report)["running"], 1)


class Records(StatTest):
    def test_what_is_unseen_is_absent(self):
        report = self.json(WRITE_RECORDS, "unseen", outer=())
        qps = {qp["qp"]: qp for qp in report["verbs"]}
        for number, gap in ((1, "direct_queues"), (2, "no_qp_numbers"), (100, "no_calls")):
            qp = qps[number]
            self.assertEqual((qp["counters"], qp["sizes"], qp["outstanding"], qp["unseen"]),
                             ({}, {}, None, [gap]))
        self.assertEqual(qps[101]["counters"].keys() - qps[4]["counters"].keys(), {"receive_bytes"})
        self.assertEqual(qps[8]["counters"], {"errors": 0, "flushed": 0})
        self.assertEqual(qps[102]["counters"],
                         {"write_messages": 1, "write_bytes": 100, "errors": 0, "flushed": 0})
        self.assertEqual(notes(report), {
            "devx": 7, "refused_qps": 9, "direct_queues": 1, "no_calls": 1, "no_qp_numbers": 1,
            "lost_requests": 1, "no_receive_lengths": 1, "unmatched": 5, "one_sided": None,
            "unknown_layout": 2})

    def test_text_shows_no_figure_of_an_unseen_qp(self):
        text = self.text(WRITE_RECORDS, "unseen", outer=())
        self.assertRegex(text, r"QP 1 \(RC\).*\n  hwcnt cannot see the traffic.*\n\n")
        self.assertIn("7 QPs: made through DEVX", text)

    def test_totals_stay_exact_with_any_number_of_peers(self):
        report = self.json(WRITE_RECORDS, "peers", "8000", outer=())
        self.assertEqual(total(report, "write_bytes"), 800000)
        self.assertLess(len(report["verbs"]), 3500)
        self.assertEqual(notes(report)["unconfirmed"], 8000)

    def test_a_peer_is_its_gid_or_else_its_lid(self):
        rows = re.findall(r"(?m)^(::1|lid\d+) +(\d+) ", self.text(WRITE_RECORDS, "paths", outer=()))
        self.assertCountEqual(rows, [("::1", "10"), ("lid1", "5"), ("lid2", "5")])

    @unittest.skipIf(os.environ["SANITIZE"], "ASan keeps freed memory")
    def test_memory_is_flat(self):
        sizes = []
        for count in ("8000", "40000"):
            self.text(WRITE_RECORDS, "peers", count, outer=())
            sizes.append(int(re.search(r"VmRSS:\s+(\d+) kB", self.output)[1]))
        # The further records take 90 MB, and those that await one harvest up to 12.
        self.assertLess(sizes[1] - sizes[0], 16000)

    def test_the_program_cannot_truncate_them(self):
        script = '"$0" unseen; set -- $HWCNT_VERBS_RECORDS; ! truncate -s 0 /proc/self/fd/$2'
        self.assertEqual(len(self.json("sh", "-c", script, WRITE_RECORDS, outer=())["verbs"]), 7)

    def test_a_limit_on_file_sizes_is_named(self):
        result = subprocess.run(self.command(["true"], (), ("prlimit", "--fsize=1000000")),
                                capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 1)
        self.assertIn("ulimit -f", result.stderr)

    def test_noise(self):
        for seed in "123":
            self.assertEqual(len(self.json(WRITE_RECORDS, "noise", seed, outer=())["verbs"]), 100)
            text = self.text(WRITE_RECORDS, "noise", seed, options=["--all"], outer=())
            self.assertNotRegex(text, r"[\x00-\x09\x0b-\x1f]")

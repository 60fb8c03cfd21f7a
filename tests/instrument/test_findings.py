# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The findings of "hwcnt stat --verbs" on other people's programs, with and without faults."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import test_programs
from test_programs import PATIENCE_S, TCP_LISTENS, setUpModule  # noqa: F401

HWCNT = os.environ["HWCNT"]
# Of the ping-pong, whose server makes its QP before it listens.
SERVER, CLIENT = 17, 18
PINGPONG = "ibv_rc_pingpong -g 1 -n 100"
WRITES = "ib_write_bw -x 1 -F -N -n 500 -s 4096 -u 10"
RETRIES, FLUSHED = "status 12, IBV_WC_RETRY_EXC_ERR", "status 5, IBV_WC_WR_FLUSH_ERR"
COUNTERS = "/sys/class/infiniband/hwcnt0/ports/1/hw_counters"
PAIR = f"""
touch started
$1 & server=$!
until {TCP_LISTENS}; do kill -0 $server || exit; sleep 0.02; done
$1 127.0.0.1 >client.log
"""
# A server that still waits is ended, unless it fails by itself.
THEN_KILL, THEN_WAIT = "kill $server; wait", "wait"


class Reporting(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.file = Path(directory.name, "report")

    def launcher(self):
        return (HWCNT, "stat", "--verbs", "--json", "-o", self.file, "--")

    def report(self):
        return json.loads(self.file.read_text())


class Healthy(Reporting, test_programs.Programs):
    def pair(self, *arguments, **options):
        output = super().pair(*arguments, **options)
        report = self.report()
        self.assertTrue(report["verbs"])
        warnings = [each for each in report["findings"] if each["severity"] != "note"]
        # fio's sends have no flow control, so a busy machine makes them wait after real RNR NAKs.
        if "--verb=send" in arguments[1]:
            warnings = [each for each in warnings if "out_of_buffer" not in each["text"]]
        self.assertEqual(warnings, [])
        return output


class Faults(Reporting):
    def start(self, program, fault, ending, is_outside=False):
        run = (HWCNT, "run", "--seed", "1", "--fault", fault, "--")
        command = (*self.launcher(), *run) if is_outside else (*run, *self.launcher())
        for path in self.file.parent.iterdir():
            path.unlink()
        return subprocess.Popen([*command, "sh", "-c", PAIR + ending, "sh", program],
                                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                cwd=self.file.parent, start_new_session=True)

    def findings(self, program, fault, ending=THEN_KILL, **options):
        self.start(program, fault, ending, **options).wait(PATIENCE_S)
        return self.report()["findings"]

    def printed(self, end):
        """The numbers of the "local" or the "remote" QPs, as the client has printed them."""
        log = self.file.with_name("client.log").read_text()
        return [int(number, 16) for number in re.findall(end + r" address:.* QPN (\w+)", log)]

    def assert_first(self, findings, kind, qp, says):
        self.assertTrue(findings)
        self.assertEqual(findings[0]["kind"], kind, findings)
        self.assertNotEqual(findings[0]["severity"], "note", findings)
        self.assertEqual(findings[0]["requester"]["qp"], qp, findings)
        self.assertRegex(findings[0]["text"], says)

    def test_no_answer(self):
        for program, fault, sign in ((PINGPONG + " -e", "drop", "ack_timeouts"),
                                     (WRITES, "corrupt", "icrc_errors"),
                                     (WRITES, "delay=1s", "ack_timeouts")):
            with self.subTest(fault):
                findings = self.findings(program, fault)
                self.assert_first(findings, "connections_failed", self.printed("local")[0],
                                  f"to 127.0.0.1 QP {self.printed('remote')[0]} .*{RETRIES}.*{sign}")
                self.assertEqual([each["cause"] for each in findings], ["unknown"])

    def test_one_of_many_qps(self):
        findings = self.findings(WRITES + " -q 4", "drop,roce.qp=19")
        # It loses either the requests or the ACKs of one connection.
        qp, peer = next(pair for pair in zip(self.printed("local"), self.printed("remote")) if 19 in pair)
        self.assert_first(findings, "connections_failed", qp, f"to 127.0.0.1 QP {peer} .*{RETRIES}")

    def test_qp_error(self):
        for is_outside in (False, True):
            with self.subTest(is_outside=is_outside):
                findings = self.findings(PINGPONG + " -e", f"qp-error,roce.qp={SERVER}", THEN_WAIT,
                                         is_outside=is_outside)
                self.assert_first(findings, "connections_failed", SERVER, f"{FLUSHED}.*{RETRIES}")
                self.assertEqual(len(findings), 1, findings)

    def test_port_down(self):
        findings = self.findings(WRITES, "port-down,roce.opcode=rc_acknowledge")
        self.assert_first(findings, "port_down", self.printed("local")[0], RETRIES)

    def test_port_comes_back(self):
        findings = self.findings(WRITES.replace("-u 10", "-u 17"),
                                 "port-down,for=1200ms,roce.opcode=rc_acknowledge", THEN_WAIT)
        self.assert_first(findings, "request_stalled", self.printed("local")[0],
                          "before it succeeded.*link_downs 1")

    def test_device_fatal(self):
        findings = self.findings(WRITES, "device-fatal,roce.opcode=rc_acknowledge")
        self.assert_first(findings, "device_failed", self.printed("local")[0], FLUSHED + ".*EIO")

    def test_rping_is_ended_while_it_waits(self):
        """It sleeps on a CQ that it armed before it had a QP, and its server polls the flushes."""
        script = ('LD_PRELOAD=$LD_PRELOAD:$TELL_LISTENING rping -s & server=$!;'
                  'until test -e listening; do kill -0 $server || exit; sleep 0.02; done;'
                  'rping -c -a 127.0.0.1 & client=$!;'
                  'until [ $(cat $0) -ge 2 ]; do kill -0 $client || exit; sleep 0.05; done;'
                  'sleep 0.7; kill $client; wait')
        for fault, counter, says in (
                ("not-ready", "out_of_buffer", "a send of 16 bytes .* outstanding at the end; with rnr_retry 7"),
                ("drop,roce.opcode=rc_rdma_read_request", "local_ack_timeout_err", "a read of 64 bytes")):
            with self.subTest(fault):
                self.file.with_name("listening").unlink(missing_ok=True)
                subprocess.run([HWCNT, "run", "--fault", fault, "--", *self.launcher(), "sh", "-c", script,
                                f"{COUNTERS}/{counter}"], cwd=self.file.parent, timeout=PATIENCE_S,
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
                first = self.report()["findings"][0]
                self.assertNotEqual(first["severity"], "note", first)
                self.assertRegex(first["text"], says)
                self.assertNotIn("the other end has no receive", first["text"])

    def ask_until_found(self, stat):
        """The signal is for "hwcnt stat", which has its handler by the time it has a child."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            time.sleep(0.2)
            if not self.file.with_name("started").exists():
                continue
            stat.send_signal(signal.SIGUSR1)
            time.sleep(0.1)
            try:
                findings = self.report()["findings"]
            except (FileNotFoundError, json.JSONDecodeError):
                continue
            if findings:
                return findings
        return []

    def test_a_request_that_waits_on_a_port_that_is_down(self):
        """With no timeout it never fails."""
        stat = self.start(WRITES.replace("-u 10", "-u 0"), "port-down,roce.opcode=rc_acknowledge", THEN_KILL)
        try:
            findings = self.ask_until_found(stat)
        finally:
            os.killpg(stat.pid, signal.SIGTERM)
            stat.wait(PATIENCE_S)
        self.assertEqual([each["kind"] for each in findings], ["port_down"])

    def test_a_hung_job(self):
        for program in (PINGPONG, PINGPONG + " -e"):
            with self.subTest(program):
                stat = self.start(program, "not-ready", THEN_KILL, is_outside=True)
                try:
                    findings = self.ask_until_found(stat)
                finally:
                    os.killpg(stat.pid, signal.SIGTERM)
                    stat.wait(PATIENCE_S)
                self.assert_first(findings, "request_stalled", CLIENT, "is still outstanding")

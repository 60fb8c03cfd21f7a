# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Programs under "hwcnt run --fault", and what "replay" and "check" make of them."""

import json
import os
import re
import signal
import struct
import subprocess
from collections import namedtuple

from harness import FLOWCOUNT, CaptureTest, parse_counts

HWCNT, EVENTS, FORKS = (os.environ[name] for name in ("HWCNT", "EVENTS", "FORKS"))
PATIENCE_S = 60
PINGPONG = "ibv_rc_pingpong -g 1 -c -n 100"
WRITES = "ib_write_bw -x 1 -F -n 100 -s 16384 -u 12 -N"
READS = "ib_read_bw -x 1 -F -n 100 -s 16384 -u 12"
ATOMICS = "ib_atomic_bw -x 1 -F -n 300 -u 12"
FLUSHED, RETRIES = "Work Request Flushed Error", "transport retry counter exceeded"
# What "check" may say of resends, whose cause no counter shows.
LOSS = ["resends", "timeouts"]
AT_FIRST_ACK = "roce.opcode=rc_acknowledge"

# $1 is the server and $2 the client. $3 succeeds once the server listens, and $4 runs beside them.
PAIR = """
"$HWCNT" show --json >before.json
eval "exec $1" >server.log 2>&1 & server=$!
until eval "$3"; do kill -0 $server || exit; sleep 0.01; done
$2 >client.log 2>&1 & client=$!
eval "$4"
wait $client; status=$?
[ $status = 0 ] || kill $server 2>/dev/null
wait $server
"$HWCNT" check --json --interval 10ms --since before.json >check.json
"$HWCNT" show --json >after.json
exit $status
"""
TCP_LISTENS = "ss -Hltn | grep -q ."
COUNTERS = "/sys/class/infiniband/hwcnt0/ports/1/hw_counters"

Outcome = namedtuple("Outcome", "status log report replay check")


def setUpModule():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def read_records(path):
    """Returns (time, frame) for each. All of the file must be whole records."""
    content, offset, records = path.read_bytes(), 24, []
    while offset < len(content):
        seconds, nanoseconds, captured, length = struct.unpack_from("=4I", content, offset)
        offset += 16 + captured
        assert captured == length and offset <= len(content)
        records.append((seconds * 10**9 + nanoseconds, content[offset - captured:offset]))
    return records


def kinds(verdict):
    return {finding["kind"] for finding in verdict["findings"]} - {"not_ecn_capable"}


def texts(verdict):
    return "\n".join(finding["text"] for finding in verdict["findings"])


class FaultTest(CaptureTest):
    def run_with(self, faults, *command, options=("--seed", "1")):
        options = [*options, *(word for fault in faults for word in ("--fault", fault))]
        return subprocess.run([HWCNT, "run", *options, "--", *command], cwd=self.directory,
                              capture_output=True, text=True, timeout=PATIENCE_S, check=False)

    def replay(self, *options):
        return json.loads(subprocess.run([HWCNT, "replay", "--json", *options, "run.pcap"],
                                         cwd=self.directory, capture_output=True, check=True).stdout)

    def pair(self, server, *faults, client=None, is_ready=TCP_LISTENS, meanwhile="", seed=1):
        result = self.run_with(faults, "sh", "-c", PAIR, "sh", server, client or server + " 127.0.0.1",
                               is_ready, meanwhile, options=("--seed", str(seed), "--write", "run.pcap"))
        log = "".join((self.directory / name).read_text() for name in ("client.log", "server.log"))
        check = json.loads((self.directory / "check.json").read_text())
        return Outcome(result.returncode, log, result.stderr, self.replay(), check)

    def survive(self, server, *faults, **options):
        outcome = self.pair(server, *faults, **options)
        self.assertEqual(outcome.status, 0, outcome.log)
        self.assertNotRegex(outcome.log, "invalid data|mismatch")
        self.assertNotIn("never acted", outcome.report)
        return outcome

    def fail_with(self, status, server, *faults):
        outcome = self.pair(server, *faults)
        self.assertEqual(outcome.status, 1, outcome.log)
        self.assertIn(status, outcome.log)
        return outcome

    def assert_found(self, verdict, expected, allowed=()):
        self.assertEqual(kinds(verdict) - set(allowed), set(expected), texts(verdict))


class Verdicts(FaultTest):
    def assert_quiet(self, outcome):
        self.assertEqual(outcome.report, "")
        self.assert_found(outcome.replay, [])
        self.assertRegex(outcome.replay["summary"], "^No time was lost")
        self.assert_found(outcome.check, [])

    def assert_unanswered(self, outcome):
        """On a busy machine the retries come unevenly, and count as "no answer so far"."""
        self.assert_found(outcome.replay, [], ["connections_failed", "timeouts"])
        self.assertIn("requests that got no answer", outcome.replay["summary"])
        self.assertNotIn("peer", [finding["cause"] for finding in outcome.replay["findings"]])

    def test_no_fault(self):
        self.assert_quiet(self.survive(PINGPONG))
        self.assert_found(self.replay("--icrc"), [])
        decoded = subprocess.run(["tshark", "-r", "run.pcap", "-Y", "infiniband && !_ws.malformed"],
                                 cwd=self.directory, capture_output=True, check=True).stdout
        self.assertEqual(len(decoded.splitlines()), 2 * 100 * (4 + 1))

    def test_many_qps(self):
        outcome = self.survive("ib_write_bw -x 1 -F -b -q 64 -n 10 -s 16384")
        self.assert_quiet(outcome)
        self.assertEqual(len(outcome.replay["connections"]), 128)
        times = [time for time, _ in read_records(self.directory / "run.pcap")]
        self.assertLessEqual(sum(a > b for a, b in zip(times, times[1:])), 2)

    def test_stopped_process(self):
        # For longer than all retries would take. A shell that gets no CPU finds the server gone.
        stop = ("until [ $(stat -c %s run.pcap) -gt 1000 ]; do :; done;"
                "{ kill -STOP $server; sleep 0.6; kill -CONT $server; } 2>/dev/null")
        self.assert_quiet(self.survive("ibv_rc_pingpong -g 1 -e -s 1 -n 5000", meanwhile=stop))

    def test_drop(self):
        for program in (PINGPONG, READS, ATOMICS):
            with self.subTest(program):
                outcome = self.survive(program, "drop=2%")
                self.assert_found(outcome.replay, ["resends"])
                self.assert_found(outcome.check, [], LOSS)

    def test_drop_of_all(self):
        outcome = self.fail_with(RETRIES, PINGPONG, "drop")
        self.assert_unanswered(outcome)
        self.assert_found(outcome.check, ["connections_failed"], LOSS)

    def test_corrupt(self):
        outcome = self.survive(PINGPONG, "corrupt=2%")
        count = re.search(r"acted on (\d+) frames", outcome.report)[1]
        self.assert_found(outcome.replay, ["resends", "icrc_errors"])
        for verdict in outcome.replay, self.replay("--icrc"):
            self.assertIn(f"{count} packets had a wrong ICRC", texts(verdict))
        self.assert_found(outcome.check, ["icrc_errors"])

    def test_duplicate(self):
        for program in (PINGPONG, ATOMICS):
            with self.subTest(program):
                outcome = self.survive(program, "duplicate=10%")
                self.assert_found(outcome.replay, [])
                self.assertGreater(outcome.replay["capture"]["copies"], 0)
                self.assert_found(outcome.check, [], LOSS)

    def test_reorder(self):
        for program in (PINGPONG, READS, ATOMICS):
            with self.subTest(program):
                outcome = self.survive(program, "reorder=3%")
                self.assert_found(outcome.replay, ["reordering"])
                self.assertNotRegex(outcome.replay["summary"], "loss|lost responses")
                self.assertNotIn("lost and", texts(outcome.check))
                self.assert_found(outcome.check, [], LOSS)

    def test_mark(self):
        outcome = self.survive(PINGPONG, "mark=10%")
        self.assertIn(kinds(outcome.replay), ({"congestion"}, {"cnp_missing"}))
        self.assert_found(outcome.check, [], ["congestion"])

    def test_short_delay(self):
        outcome = self.survive("ibv_rc_pingpong -g 1 -c -n 10", "delay=2ms")
        self.assert_found(outcome.replay, [])
        self.assert_found(outcome.check, [])
        for connection in outcome.replay["connections"]:
            self.assertGreaterEqual(connection["rtt_ns"]["min"], 2_000_000)

    def test_delay_beyond_the_timeout(self):
        outcome = self.survive("ibv_rc_pingpong -g 1 -c -n 3", "delay=55ms")
        self.assert_found(outcome.replay, ["timeouts"])
        self.assertNotIn("the loss is", texts(outcome.replay))
        self.assert_found(outcome.check, [], LOSS)

    def test_delay_beyond_all_retries(self):
        outcome = self.fail_with("status 12", "ib_write_bw -x 1 -F -n 5 -s 8 -u 10", "delay=1s")
        self.assert_found(outcome.replay, [], ["connections_failed", "timeouts"])

    def test_not_ready(self):
        for service, count, found in (("rc", 200, ["receiver_not_ready"]), ("uc", 1, []), ("ud", 1, [])):
            with self.subTest(service):
                stop = (f"until [ $(cat {COUNTERS}/out_of_buffer) -ge {count} ]; do sleep 0.01; done;"
                        "kill $client")
                outcome = self.pair(f"ibv_{service}_pingpong -g 1", "not-ready", meanwhile=stop)
                self.assertEqual(outcome.status, 128 + signal.SIGTERM, outcome.log)
                # A requester that is kept from running resends as late as after a timeout.
                self.assert_found(outcome.replay, found, ["timeouts"] if found else [])
                self.assertLessEqual(set(found), kinds(outcome.check))
                self.assert_found(outcome.check, [], ["receiver_not_ready"])

    def test_qp_error(self):
        outcome = self.fail_with(FLUSHED, PINGPONG, "qp-error")
        self.assertIn(RETRIES, outcome.log)
        self.assertIn("acted on 1 QP\n", outcome.report)
        self.assert_unanswered(outcome)
        self.assert_found(outcome.check, ["connections_failed"], LOSS)

    def test_port_down(self):
        outcome = self.fail_with(RETRIES, PINGPONG, "port-down," + AT_FIRST_ACK)
        self.assert_unanswered(outcome)
        self.assert_found(outcome.check, ["port_down"])

    def test_port_comes_back(self):
        outcome = self.survive(PINGPONG, "port-down,for=100ms," + AT_FIRST_ACK)
        self.assert_found(outcome.replay, ["timeouts"])
        self.assert_found(outcome.check, ["link_flapping"])

    def test_device_fatal(self):
        outcome = self.fail_with(FLUSHED, PINGPONG, "device-fatal," + AT_FIRST_ACK)
        # The capture may end before the first ACK.
        self.assert_found(outcome.replay, [], allowed=["unpaired"])
        self.assert_found(outcome.check, ["port_down"])

    def rping(self, *faults, run=None):
        server = f"env LD_PRELOAD={os.environ['TELL_LISTENING']}:$LD_PRELOAD rping -s -V -C 30 -S 5000"
        (self.directory / "listening").unlink(missing_ok=True)
        return (run or self.survive)(server, *faults, is_ready="test -e listening",
                                     client="rping -c -V -C 30 -S 5000 -a 127.0.0.1")

    def test_rping_hears_that_the_device_has_gone(self):
        outcome = self.rping("device-fatal,roce.opcode=rc_rdma_read_request", run=self.pair)
        self.assertNotEqual(outcome.status, 0, outcome.log)
        self.assertIn("detected device removal", outcome.log)

    def test_rping(self):
        self.assert_quiet(self.rping())
        for fault, found in (("duplicate", []), ("delay=1ms", []), ("reorder=10%", ["reordering"])):
            with self.subTest(fault):
                self.assert_found(self.rping(fault).replay, found)

    def marked_requests(self, seed):
        """The QP's place and the packet's, for each marked first copy of a request."""
        self.survive(WRITES + " -q 2", "mark=20%", "drop=1%", seed=seed)
        first_copies = {}
        for _, frame in read_records(self.directory / "run.pcap"):
            opcode, qp, psn = struct.unpack_from(">B3xII", frame, 42)
            if opcode <= 0x0a:
                first_copies.setdefault(qp, {}).setdefault(psn & 0xffffff, frame[15] & 3 == 3)
        return {(place, ordinal) for place, qp in enumerate(sorted(first_copies))
                for ordinal, is_marked in enumerate(first_copies[qp].values()) if is_marked}

    def test_seed(self):
        marked = self.marked_requests(7)
        self.assertAlmostEqual(len(marked), 0.2 * 800, delta=40)
        self.assertEqual(self.marked_requests(7), marked)
        self.assertNotEqual(self.marked_requests(8), marked)

    def test_delayed_frames_outlive_their_sender(self):
        # The client ends once its datagrams are sent, and the server only once it has them all.
        self.survive("ib_send_bw -c UD -x 1 -F -n 50 -s 64", "delay=200ms")


class Events(FaultTest):
    def see(self, fault, steps):
        result = self.run_with([fault], EVENTS, *steps.split())
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.splitlines()

    def test_not_ready(self):
        self.assertEqual(self.see("not-ready", "qp send wc wc"), ["RNR retry counter exceeded", FLUSHED])

    def test_qp_error(self):
        self.assertEqual(self.see("qp-error,roce.qp=17", "qp send event wc wc"),
                         ["local work queue catastrophic error", FLUSHED, FLUSHED])

    def test_device_fatal(self):
        self.assertEqual(self.see("device-fatal,roce", "qp send event wc wc port verbs"),
                         ["local catastrophic error", FLUSHED, FLUSHED] + 3 * ["Input/output error"])

    def test_device_has_failed_before(self):
        self.assertIn("cannot open the device", self.run_with(["device-fatal"], EVENTS).stderr)

    def test_port_is_down_from_the_start(self):
        self.assertEqual(self.see("port-down", "port"), ["down"])

    def test_process_with_no_qp_hears_of_the_port(self):
        result = self.run_with(["port-down,for=10ms,roce"], "sh", "-c", f"""
            {EVENTS} port event event port >idle &
            until [ -s idle ]; do sleep 0.01; done
            {EVENTS} qp send wc wc; wait; cat idle""")
        self.assertEqual(result.stdout.splitlines(),
                         ["success", "success", "active", "port error", "port active", "active"])


class RawFrames(FaultTest):
    def count(self, *faults, command=f"{FORKS} send 100", options=()):
        result = self.run_with(faults, FLOWCOUNT, "all", "roce", "--", "sh", "-c", command,
                               options=("--seed", "1", "--write", "run.pcap", *options))
        self.assertEqual(result.returncode, 0, result.stderr)
        return parse_counts(result.stdout)[0][0], result.stderr

    def frames(self):
        return [frame for _, frame in read_records(self.directory / "run.pcap")]

    def test_drop(self):
        received, report = self.count("drop=30%,udp")
        self.assertIn(f"acted on {100 - received} frames", report)
        self.assertAlmostEqual(received, 70, delta=15)
        self.assertEqual(len(self.frames()), 100)

    def test_duplicate(self):
        self.assertEqual(self.count("duplicate")[0], 200)

    def test_fault_that_cannot_act_says_so(self):
        for fault in ("delay=1ms", "reorder", "not-ready", "qp-error", "drop,tcp", "drop,after=1h"):
            with self.subTest(fault):
                received, report = self.count(fault)
                self.assertEqual(received, 100)
                self.assertIn(f"warning: fault '{fault}' never acted", report)

    def test_killed_sender_leaves_all_that_was_delivered(self):
        kill = (f"size=$(stat -c %s run.pcap); {FORKS} send 100000000 &"
                "until [ $(stat -c %s run.pcap) -gt $((size + 10000)) ]; do :; done; kill $!; wait;")
        received, _ = self.count(command=10 * kill + f"{FORKS} send 1")
        self.assertIn(len(self.frames()) - received, range(11))


class Command(FaultTest):
    def test_wrong_fault_is_refused(self):
        for fault, cause in (("", "not a fault"), ("lose", "'lose' is not a fault"),
                             ("drop=5", "not a percentage"), ("drop=101%", "not a percentage"),
                             ("drop=nan%", "not a percentage"), ("delay", "needs a time"),
                             ("delay=soon", "not a time"), ("port-down=1%", "takes no value"),
                             ("drop,", "nothing follows"), ("drop,for=1,for=2", "twice"),
                             ("drop,after=-1", "not between"), ("device-fatal,for=1", "no 'for='"),
                             ("drop,udp.dest=1", "'udp.dest=1' is unknown"),
                             ("drop,roce.opcode=ack", "not a known opcode"),
                             ("drop,tcp,udp", "no frame can match"), ("drop" + 300 * ",udp", "at most")):
            with self.subTest(fault):
                result = self.run_with([fault], "echo", "ran")
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(cause, result.stderr)
        self.assertIn("at most 16", self.run_with(17 * ["drop"], "true").stderr)
        self.assertIn("--seed: '-1'", self.run_with([], "true", options=("--seed", "-1")).stderr)

    def test_seed_is_told(self):
        self.assertRegex(self.run_with(["drop=1%"], "true", options=()).stderr, r"--seed \d+\n")

    def test_ends_as_the_program_does(self):
        for command, status in ((("sh", "-c", "exit 42"), 42), (("absent",), 127),
                                (("sh", "-c", "kill -USR1 $$"), -signal.SIGUSR1)):
            with self.subTest(command):
                self.assertEqual(self.run_with(["drop"], *command).returncode, status)

    def test_signal_is_passed_on(self):
        script = "trap 'exit 7' TERM; echo ready; while :; do sleep 0.01; done"
        with subprocess.Popen([HWCNT, "run", "--fault", "drop", "--", "sh", "-c", script],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            process.stdout.readline()
            process.terminate()
            self.assertEqual(process.wait(PATIENCE_S), 7)

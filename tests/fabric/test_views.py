# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""top, export and sample, on a simulated fabric."""

import contextlib
import itertools
import re
import shlex
import subprocess
import sys

from views import HWCNT, TOP, ViewTest

FETCH = """import http.client
connection = http.client.HTTPConnection("127.0.0.1", 9877)
while input() == "":
    connection.request("GET", "/metrics")
    print(connection.getresponse().read().decode(), flush=True)
"""
# tmux does not run with the simulator's preload.
DEFER_PRELOAD = 'PRELOAD=$LD_PRELOAD exec env -u LD_PRELOAD "$@"'
LOOPBACK_UP = 'ip link set lo up && exec "$@"'


class Top(ViewTest):
    def tmux(self, *arguments):
        return "tmux", "-u", "-f", "/dev/null", "-S", self.directory / "tmux", *arguments

    def expect(self, pattern, meanwhile=lambda: None):
        def look():
            meanwhile()
            return subprocess.check_output(self.tmux("capture-pane", "-p"), encoding="utf-8")

        return self.wait_for(look, lambda screen: re.search(pattern, screen, re.MULTILINE))

    def test_follows_errors_traffic_and_findings(self):
        self.start_fabric()
        self.fabric.set("leaf1", 2, SymbolErrorCounter=100)
        options = map(str, self.rename("host5", "\x1b[2Jfive"))
        with (self.directory / "names").open("a") as names:
            print(*(f"{self.guid_of(spine)} unmanaged switch" for spine in ("spine0", "spine1")),
                  sep="\n", file=names)
        command = shlex.join([HWCNT, "top", "--fabric", "-i", "100ms", "--config", "/dev/null",
                              *options])
        script = f"LD_PRELOAD=$PRELOAD LC_ALL=C.UTF-8 {command}; echo status $?; exec sleep 600"
        self.fabric.popen("sh", "-c", DEFER_PRELOAD, "sh",
                          *self.tmux("new-session", "-d", "-x", "80", "-y", "24", script)).wait()
        self.addCleanup(subprocess.run, self.tmux("kill-server"), check=True)
        self.assertNotIn("WORST", self.expect(r"^OK: .*\n+BUSIEST: END A .* ERRORS$"))

        self.fabric.set("leaf1", 2, SymbolErrorCounter=700)
        words = itertools.count(10**9, 10**9)
        self.expect(r"^BUSIEST.*\nleaf2/3 +host10/1 +100G +[\d.]+[GT] ", lambda: self.fabric.set(
            "leaf2", 3, "PortCountersExtended", PortXmitData=next(words)))
        self.expect(r"^WORST.*\nleaf1/2 +\\x1b\[2Jfive/1 .* 600!?$")
        self.expect(r"^(warning|critical) leaf1/2 - \\x1b\[2Jfive/1 ")

        self.fabric.set("spine1", 1, PortRcvErrors=1)
        self.expect(rf"^leaf0/6 +unmanag\.\.{self.guid_of('spine1')[-6:]}/1 .* 1!?$")

        # Someone else's reset takes nothing from the errors that were seen.
        self.fabric.set("leaf1", 2, SymbolErrorCounter=5)
        self.expect(r"^leaf1/2 .* >605!?$")
        subprocess.run(self.tmux("send-keys", "q"), check=True)
        self.expect("^status 0")


class Export(ViewTest):
    def serve(self, *options):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.exporter = stack.enter_context(self.fabric.popen(
            "sh", "-c", LOOPBACK_UP, "sh", HWCNT, "export", "--fabric", "--config", "/dev/null",
            *options, stderr=subprocess.PIPE))
        self.addCleanup(self.stop)
        next(line for line in self.exporter.stderr if "serving" in line)
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.client = stack.enter_context(self.fabric.popen(
            "env", "-u", "LD_PRELOAD", sys.executable, "-c", FETCH, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE))
        self.addCleanup(self.client.communicate, "quit\n")
        return self.scrape_until("^hwcnt_fabric_links 32$")

    def stop(self):
        self.exporter.terminate()
        errors = self.exporter.communicate()[1]
        self.assertEqual(self.exporter.returncode, 0, errors)

    def scrape(self):
        print(file=self.client.stdin, flush=True)
        lines = []
        while (line := self.client.stdout.readline()).strip():
            lines.append(line)
        return "".join(lines)

    def scrape_until(self, pattern):
        return self.wait_for(self.scrape, lambda text: re.search(pattern, text, re.MULTILINE))

    @staticmethod
    def counters(text):
        return {name: int(value)
                for name, value in re.findall(r"^(\w+_total{.*}) (\d+) \d+$", text, re.MULTILINE)}

    def test_a_scrape_never_sweeps(self):
        self.start_fabric()
        first = self.serve("-i", "3600s")
        self.fabric.set("leaf1", 2, SymbolErrorCounter=700)
        texts, ages = zip(*(text.rsplit(" ", 1) for text in (first, self.scrape())))
        self.assertEqual(texts[0], texts[1])
        self.assertTrue(texts[0].endswith("\nhwcnt_fabric_sweep_age_seconds"))
        self.assertLess(float(ages[0]), float(ages[1]))

    def test_changes_leave_no_agent_behind(self):
        """ibsim has room for 32 agents. Only the counters have times, and so can linger."""
        self.start_fabric()
        text = self.serve("-i", "20ms")
        self.assertEqual([line for line in text.splitlines()
                          if re.search(r"} \S+ \d+$", line) and "_total{" not in line], [])
        for _ in range(10):
            for command, links in ("Unlink", 31), ("ReLink", 32):
                self.fabric.rewire(f'{command} "leaf3"[1]')
                self.scrape_until(f"^hwcnt_fabric_links {links}$")

    def test_series_outlast_new_lids_and_a_stuck_counter_leaves(self):
        self.start_fabric()
        self.fabric.set("leaf1", 2, SymbolErrorCounter=77)
        options = self.rename("host5", "a\\b\x1b")
        cable = (r'{node="leaf1",guid="0x\w{16}",port="2",'
                 r'peer_node="a\\\\b\\\\x1b",peer_guid="0x\w{16}",peer_port="1"')
        before = self.counters(self.serve("-i", "100ms", *options))

        guids = re.findall(r"^\[1\]\((\w+)\)", self.fabric.run("ibnetdiscover").stdout, re.MULTILINE)
        self.fabric.stop_manager()
        (self.directory / "guid2lid").write_text("".join(
            f"0x{int(guid, 16):016x} {100 + i:#06x} {100 + i:#06x}\n\n" for i, guid in enumerate(guids)))
        self.fabric.start_manager()
        self.assertIn("lid 100 ", self.fabric.run("ibnetdiscover").stdout)
        # The sweep that sees the first may have begun while the LIDs were changing.
        for errors in 1, 2:
            self.fabric.set("host9", 1, PortRcvErrors=errors)
            after = self.counters(self.scrape_until(f'rx_errors_total{{node="host9".*}} {errors} '))
        self.assertEqual(after.keys(), before.keys())
        self.assertEqual([name for name in before if after[name] < before[name]], [])
        self.scrape_until(f"^hwcnt_fabric_symbol_errors_total{cable}}} 77 ")

        self.fabric.set("leaf1", 2, SymbolErrorCounter=65535)
        self.fabric.console('Error "host9"[1] 100')
        self.scrape_until('^hwcnt_fabric_silent{node="host9"')
        text = self.scrape_until(f'^hwcnt_fabric_saturated{cable},name="symbol_errors"}} 1$')
        self.assertNotRegex(text, f'symbol_errors_total{cable}|_total{{node="host9"')
        self.assertRegex(text, f"hwcnt_fabric_finding{cable},kind=")
        subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
        for file in (TOP / "monitoring").glob("*.*"):
            for name in re.findall(r"hwcnt_fabric_\w+", file.read_text()):
                self.assertIn(f"# TYPE {name} ", text)

        self.fabric.set("leaf1", 2, SymbolErrorCounter=0)
        self.scrape_until(f"^hwcnt_fabric_symbol_errors_total{cable}}} 0 ")

        # The preload makes its client a sysfs tree, and never updates it.
        state, = self.directory.glob(f"sys-{self.exporter.pid}/**/ports/1/state")
        state.write_text("1: DOWN\n")
        text = self.wait_for(self.scrape, lambda text: "hwcnt_fabric_links" not in text)
        self.assertRegex(text, r"\A(#.*\n)*hwcnt_fabric_health 3\n")
        state.write_text("4: ACTIVE\n")
        self.scrape_until("^hwcnt_fabric_links 32$")


class Commands(ViewTest):
    def test_once_and_refusals(self):
        self.start_fabric()
        text = self.fabric.run(HWCNT, "export", "--fabric", "--once", "-c", "link_downs").stdout
        self.assertEqual(re.findall(r"^(\w+_total){.*} (.*)", text, re.MULTILINE),
                         [("hwcnt_fabric_link_downs_total", "0")] * 64)
        for arguments, cause in (
            ("sample --lid 2/1", "lid2/1: no answer.* does not offer sampling"),
            ("sample --lid 2/1 absent", "no such InfiniBand port"),
            ("sample --lid 49152/1", "not a LID from 1 to 49151 and a port"),
            ("sample --lid 2", "not a LID"),
            ("export --fabric --once --via absent", "absent"),
            ("export --fabric --once -c absent", "matches 'absent'"),
            ("export --fabric --by job", "--by is for a host's ports"),
            ("export --once --timeout 1s", "go with --fabric"),
            ("export --fabric --password-file /dev/zero", "larger than 64 KiB"),
            ("top --fabric mlx5_0", "--via names the port"),
            ("fabric --html absent/page.html", "cannot write absent/page.html"),
        ):
            with self.subTest(arguments):
                result = self.fabric.run(HWCNT, *arguments.split())
                self.assertGreater(result.returncode, 0)
                self.assertRegex(result.stderr, cause)

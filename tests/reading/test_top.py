# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt top, in a real terminal."""

import re
import shlex
import subprocess

from harness import HWCNT, TreeTest, wait_for

RED = "\x1b[31m"


class Top(TreeTest):
    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.root / "tmux", *arguments]
        return subprocess.check_output(command, encoding="utf-8")

    def start(self, *arguments, environment="LC_ALL=C.UTF-8"):
        command = shlex.join([HWCNT, *arguments, "--sysfs", str(self.root)])
        script = f"{environment} {command}; echo status $?; exec sleep 600"
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", script)
        self.addCleanup(self.tmux, "kill-server")

    def expect(self, pattern, *options, meanwhile=lambda: None):
        screens = []

        def look():
            meanwhile()
            screens.append(self.tmux("capture-pane", "-p", *options))
            return re.search(pattern, screens[-1], re.MULTILINE)

        try:
            return wait_for(look).string
        except TimeoutError:
            return self.fail(f"no {pattern!r} in:\n{screens[-1]}")

    def setUp(self):
        super().setUp()
        self.words = 0
        self.add_port("idle", driver="mlx5_core", out_of_buffer=50, pma={"port_rcv_data": 0})
        self.add_port("loaded", pma={"port_rcv_data": 0})

    def add_traffic(self):
        self.words += 10**7
        self.put("loaded/ports/1/counters/port_rcv_data", self.words)

    def test_rates_sorting_and_panes(self):
        self.start("top", "-i", "100ms")
        self.expect(r"^PORTv .*\nidle/1 +ACTIVE +0 +- +0\.0% +- +- +0\n")
        self.expect(r"^loaded/1 +ACTIVE +[\d.]+[MG] +- +[\d.]+% .*█", meanwhile=self.add_traffic)
        self.tmux("send-keys", "s")
        self.expect(r"vRX b/s.*\nloaded/1", meanwhile=self.add_traffic)
        self.tmux("send-keys", "r")
        self.expect(r"\^RX b/s.*\nidle/1", meanwhile=self.add_traffic)
        self.tmux("send-keys", "r", "s", "s", "s", "s", "s", "s", "Down")
        self.expect(r"^loaded/1  unknown, 100 Gb/s\nCOUNTER.*\nrx_bytes")
        self.tmux("send-keys", "Tab")
        self.expect("No QP is visible")
        self.tmux("send-keys", "q")
        self.expect("^status 0")

    def test_errors_stand_out(self):
        self.start("top", "-i", "100ms")
        self.assertNotIn(RED, self.expect("idle/1", "-e"))
        self.put("idle/ports/1/hw_counters/out_of_buffer", 57)
        self.expect(re.escape(RED) + " +7", "-e")

    def test_signs_marks_and_findings(self):
        self.add_port("mlx5_bond_0", driver="mlx5_core", roce_adp_retrans=0, req_cqe_error=3,
                      novel_things=0, pma={"port_xmit_wait": 1, "link_downed": 255})
        self.put("mlx5_bond_0/ports/1/link_layer", "InfiniBand")
        self.add_port("soft", sent_pkts=1, rcvd_pkts=1, out_of_seq_request=1)
        self.start("top", "-i", "100ms")
        self.expect(r"ERRORS +WAIT/s +ADP/s +CQERR\n(.|\n)*^mlx5_bond_0/1 .* >0\? +0 +0 +0\n^soft/1 .* ~0 ")
        self.put("mlx5_bond_0/ports/1/hw_counters/req_cqe_error", 8)
        self.put("mlx5_bond_0/ports/1/hw_counters/novel_things", 2)
        self.expect(r"^mlx5_bond_0/1 .* 5\n.*\nwarning mlx5_bond_0/1 counter_saturated: .*\n"
                    r"note mlx5_bond_0/1 unknown_counter: .*novel_things")

    def test_plain_terminal(self):
        self.put("idle/ports/1/state", "1: DOWN")
        self.start("top", "-i", "100ms", environment="LC_ALL=C NO_COLOR=1")
        screen = self.expect("loaded/1.*#", "-e", meanwhile=self.add_traffic)
        self.assertTrue(screen.isascii())
        self.assertIn("DOWN", screen)
        self.assertNotIn(RED, screen)

    def test_any_size_any_name_and_ports_that_go(self):
        self.add_port("a\x1b[2Jb", pma={"port_rcv_data": 0})
        self.start("top", "-i", "50ms")
        self.expect(r"^a\\x1b\[2Jb/1")
        for columns, lines in (3, 2), (20, 5), (200, 60):
            self.tmux("resize-window", "-x", str(columns), "-y", str(lines))
            self.expect(r"^q" if columns < 20 else "^PORTv")
        self.devices.rename(self.root / "gone")
        self.expect("No RDMA port is here now")

    def test_tables_have_colour_on_a_terminal_only(self):
        self.assertNotIn("\x1b", self.read("show"))
        self.start("show")
        self.expect(re.escape(RED) + ".*out_of_buffer", "-e")

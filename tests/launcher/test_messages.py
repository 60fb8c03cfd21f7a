# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Messages in both directions, whatever a launcher does to their lines."""

import os

from cluster import CLUSH, HERE, ClusterTest, needs, wait_for
from slurm import needs_slurm, start_slurm

HOSTS = ["a", "b", "c", "d"]


class Messages(ClusterTest):
    program = os.environ["ROUNDS"]

    def setUp(self):
        super().setUp()
        for host in HOSTS:
            (self.root / host).mkdir()

    def exchange(self, launcher, size=20000, hosts=HOSTS):
        result = self.run_here(self.program, launcher, str(size), *hosts)
        wait_for(lambda: not self.tasks())
        return result.returncode, result.stderr

    def test_sizes(self):
        # 214 random bytes fill a frame exactly.
        for size in 0, 1, 213, 214, 215, 300000:
            with self.subTest(size):
                self.assertEqual(self.exchange("env HWCNT_HOST={}", size, ["a"]), (0, ""))

    def test_rough_lines(self):
        self.profile("b", "echo 'Welcome ^_^ to b' >&2")
        for style in "split", "tagged", "twice":
            with self.subTest(style):
                self.assertEqual(self.exchange(f"{HERE}/rough_launcher.py {style} {{}}"), (0, ""))

    def test_a_lost_line_is_noticed(self):
        status, errors = self.exchange(f"{HERE}/rough_launcher.py lossy {{}}")
        self.assertEqual(status, 1)
        self.assertIn("the launcher lost a part", errors)

    @needs("script")
    def test_a_terminal_and_a_second_shell(self):
        self.script("bin/remote", 'exec script -qec "$*" /dev/null')
        self.profile("a", "printf 'Last login: never'")
        self.assertEqual(self.exchange("remote HWCNT_HOST={}", 2000, ["a"]), (0, ""))

    def test_input_through_a_buffer(self):
        self.script("bin/buffered", 'dd bs=65536 iflag=fullblock | "$@"')
        self.assertEqual(self.exchange("buffered env HWCNT_HOST={}", 10, ["a"]), (0, ""))

    def test_an_agent_ends_if_no_input_reaches_it(self):
        """It starts after two blocks that came with no message, and its own input never ends."""
        self.environment["LIFETIME_NS"] = "100000000"
        self.profile("a", "head -c 131072 >/dev/null; touch started; mkfifo input; exec <>input")
        self.assertEqual(self.exchange("env HWCNT_HOST={}", 1, ["a"]),
                         (1, "launcher_rounds: a host is silent\n"))
        self.assertTrue((self.root / "a/started").exists())

    @needs("clush")
    def test_clush(self):
        self.assertEqual(self.exchange(CLUSH), (0, ""))

    @needs_slurm
    def test_srun(self):
        start_slurm(self, HOSTS)
        self.assertEqual(self.exchange("srun --label -w {}"), (0, ""))

    def test_names(self):
        for listed, own, fits in (("a", "a.example.org", True), ("a.example.org", "A", True),
                                  ("a.example.org", "a.example.com", False), ("a", "a1", False)):
            with self.subTest(listed=listed, own=own):
                self.profile("a", "" if fits else "exec </dev/null")
                status, errors = self.exchange(f"env NODE=a SLURMD_NODENAME={own}", 1, [listed])
                self.assertEqual(status, 0 if fits else 1)
                self.assertEqual(f"a host called {own} answered" in errors, not fits)

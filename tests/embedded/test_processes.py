# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A process that stops, dies or forks harms no RC connection but its own. See processes.c."""

import os
import subprocess
import unittest

from harness import hwcnt_run


class Processes(unittest.TestCase):
    def check(self, case):
        result = hwcnt_run("--", os.environ["PROCESSES"], case)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_stopped_peer_uses_up_no_retries_and_holds_up_no_other(self):
        self.check("stopped")

    def test_peer_is_killed_while_its_ring_is_full(self):
        self.check("killed")

    def test_newcomer_reads_the_ring_that_a_dead_peer_left_full(self):
        self.check("streaming")

    def test_newcomer_does_not_answer_for_a_dead_peer(self):
        self.check("replaced")

    def test_newcomer_owes_none_of_a_dead_peers_responses(self):
        self.check("owing")

    def test_peer_is_out_of_descriptors_for_a_while(self):
        result = hwcnt_run("--", os.environ["PROCESSES"], "crowded")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertLessEqual(len(result.stderr.splitlines()), 1, result.stderr)

    def test_program_clears_its_environment(self):
        self.check("cleared")

    def test_timeout_is_taken_away_while_a_peer_is_stopped(self):
        self.check("untimed")

    def test_peer_ends_as_soon_as_it_has_its_message(self):
        self.check("abrupt")

    def test_ring_positions_pass_32_bits(self):
        self.check("lasting")

    def test_qp_stays_with_the_parent(self):
        self.check("forked")

    def test_program_closes_every_file(self):
        self.check("closed")

    def test_process_ends_with_the_last_thread_of_its_program(self):
        # No alarm reaches a process that has only the device's threads.
        result = subprocess.run([os.environ["HWCNT"], "run", "--", os.environ["PROCESSES"], "headless"],
                                capture_output=True, text=True, timeout=120, check=False)
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "sent\n", ""))

    def test_idle_process_never_wakes(self):
        self.check("idle")

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Runs the commands of docs/retry-exceeded.md under Slurm, and compares what they print."""

import re

from cluster import HERE, ClusterTest
from host import Host
from rows_network import LINK_LOCAL, gids
from slurm import needs_slurm, start_slurm

PAGE = (HERE.parents[1] / "docs/retry-exceeded.md").read_text()
HOSTS = [f"gpu{number:02}" for number in range(1, 9)]


def without_times(text):
    return re.sub(r"\b[\d.]+ m?s\b|\d{4}-\d\d-\d\d [\d:]+", "TIME", text)


class Walk(ClusterTest):
    def add_host(self, name, number):
        host = Host(self.root / name, 0)
        for rail in range(2):
            host.add_card(f"mlx5_{rail}", rail, layer="Ethernet")
            gids(host, f"mlx5_{rail}", (LINK_LOCAL, f"10.1.{rail}.{number}"))
            host.interface(f"eth_mlx5_{rail}", mtu=4200)
        kept = self.run_here(self.program, "show", "--keep", "--sysfs", name, "--store", f"{name}/kept")
        self.assertEqual(kept.returncode, 0, kept.stderr)
        return host

    @needs_slurm
    def test_page(self):
        hosts = {name: self.add_host(name, number) for number, name in enumerate(HOSTS, 1)}
        for name, host in hosts.items():
            if name == "gpu05":
                host.interface("eth_mlx5_1", carrier_down_count=4)
            else:
                host.count("mlx5_1", local_ack_timeout_err=7, req_cqe_error=1)
        start_slurm(self, HOSTS)
        # The page's hwcnt is given each host's tree and store.
        shell = f"""hwcnt() {{
            [ "$1" != check ] || set -- "$@" --sysfs . --store kept
            {self.program} "$@"
        }}\n"""
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", PAGE, re.MULTILINE)
        self.assertEqual(len(steps), 4)
        (self.root / "job.log").write_text(f"step 1200, loss 2.31\n{steps[0][1]}")
        for command, expected in steps:
            with self.subTest(command):
                result = self.run_here("sh", "-c", shell + command)
                self.assertEqual(without_times(result.stdout), without_times(expected), result.stderr)

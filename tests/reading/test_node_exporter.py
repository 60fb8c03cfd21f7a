# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The node_infiniband_* series, against node_exporter itself."""

import http.client
import re
import subprocess

from harness import SHARED_DATA, TreeTest, needs_shared_data, parse_metrics
from servers import reserved_port, start_server


def infiniband_series(text):
    """node_exporter sorts its labels."""
    return {
        (name.partition("{")[0].removeprefix("node_infiniband_"),
         *sorted(re.findall(r'\w+="[^"]*"', name))): value
        for name, value in parse_metrics(text).items() if name.startswith("node_infiniband_")
    }


def series(name, device):
    return name, f'device="{device}"', 'port="1"'


def their_release():
    text = subprocess.run(["prometheus-node-exporter", "--version"], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=True).stdout
    return tuple(map(int, re.search(r"version (\d+)\.(\d+)", text).groups()))


class NodeExporter(TreeTest):
    def ours(self, tree):
        return infiniband_series(self.output("export", "--once", "--node-exporter", "--sysfs", tree))

    def theirs(self, tree):
        with reserved_port() as port:
            start_server(self, port, "prometheus-node-exporter", "--collector.disable-defaults",
                         "--collector.infiniband", f"--path.sysfs={tree}",
                         f"--web.listen-address=127.0.0.1:{port}")
        connection = http.client.HTTPConnection("127.0.0.1", port)
        self.addCleanup(connection.close)
        connection.request("GET", "/metrics")
        return infiniband_series(connection.getresponse().read().decode())

    @needs_shared_data
    def test_public_trees(self):
        if their_release() <= (1, 1):
            self.skipTest("node_exporter 1.1 reads nothing of a tree in which a device has no hca_type")
        trees = {name: SHARED_DATA / "sysfs" / name for name in ("gpud-h100", "node_exporter", "procfs")}
        expected = {name: self.theirs(tree) for name, tree in trees.items()}
        # These are stuck at their maximum.
        self.assertEqual(expected["gpud-h100"].pop(series("link_downed_total", "mlx5_1")), 255)
        self.assertEqual(expected["node_exporter"].pop(series("port_transmit_wait_total", "mlx4_0")),
                         2**32 - 1)
        for key in [key for key in expected["gpud-h100"] if key[0] == "excessive_buffer_overrun_errors_total"]:
            self.assertEqual(expected["gpud-h100"].pop(key), 15)
        # The file says "4: ACTIVE", which no kernel writes.
        del expected["procfs"][series("physical_state_id", "mlx5_0")]
        # Omni-Path counts in units of 8 bytes.
        for direction in ("received", "transmitted"):
            expected["procfs"][series(f"port_data_{direction}_bytes_total", "hfi1_0")] *= 2

        for name, tree in trees.items():
            ours = self.ours(tree)
            # Only later releases of node_exporter read hw_counters.
            text = self.output("export", "--once", "--node-exporter", "--sysfs", tree)
            later = re.findall(r"HELP node_infiniband_(\w+) The count of hw_counters/", text)
            self.assertEqual({sample for sample in ours.items() if sample[0][0] not in later},
                             set(expected[name].items()))
            self.assertGreater(len(expected[name]), 40)

    def test_each_file_has_its_own_series(self):
        """The public trees have 0 in most files, which would hide two names that are swapped."""
        files = [f"counters/{name}" for name in (
            "VL15_dropped excessive_buffer_overrun_errors link_downed link_error_recovery "
            "local_link_integrity_errors multicast_rcv_packets multicast_xmit_packets "
            "port_rcv_constraint_errors port_rcv_data port_rcv_discards port_rcv_errors "
            "port_rcv_packets port_rcv_remote_physical_errors port_rcv_switch_relay_errors "
            "port_xmit_constraint_errors port_xmit_data port_xmit_discards port_xmit_packets "
            "port_xmit_wait symbol_error unicast_rcv_packets unicast_xmit_packets").split()]
        files += [f"counters_ext/port_{name.format(direction)}" for direction in ("rcv", "xmit")
                  for name in ("{}_data_64", "{}_packets_64", "multicast_{}_packets", "unicast_{}_packets")]
        self.add_port("a")
        for name in ("board_id", "fw_ver", "hca_type"):
            self.put(f"a/{name}", name)
        self.put("a/ports/1/state", "2: INIT")
        self.put("a/ports/1/phys_state", "6: LinkErrorRecovery")
        for number, file in enumerate(files, 16):
            self.put(f"a/ports/1/{file}", number)
        ours = self.ours(self.root)
        self.assertEqual(len(ours), len(files) + 4)
        if their_release() <= (1, 1):
            # It does not read these two files yet.
            for name in ("excessive_buffer_overrun_errors_total", "local_link_integrity_errors_total"):
                del ours[series(name, "a")]
        self.assertEqual(ours, self.theirs(self.root))

    def test_hw_counters(self):
        self.add_port("a", driver="mlx5_core", roce_slow_restart=1, roce_slow_restart_trans=2)
        ours = self.ours(self.root)
        self.assertEqual(ours[series("roce_slow_restart_used_total", "a")], 1)
        self.assertEqual(ours[series("roce_slow_restart_total", "a")], 2)
        self.assertNotIn("node_", self.read("export", "--once"))

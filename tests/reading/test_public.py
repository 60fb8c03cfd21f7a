# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Trees and dumps from real cards, each value checked against its file."""

import json

from harness import SHARED_DATA, TreeTest, needs_shared_data

DRIVERS = {"mlx5": "mlx5", "mlx4": "mlx4", "hfi1": "hfi1", "i40i": "irdma"}
# Apart from the library's table, so that a slip in either shows.
PMA_SOURCES = {
    "tx_bytes": ("counters/port_xmit_data", 4),
    "rx_bytes": ("counters/port_rcv_data", 4),
    "tx_packets": ("counters/port_xmit_packets", 1),
    "rx_packets": ("counters/port_rcv_packets", 1),
    "tx_wait": ("counters/port_xmit_wait", 1),
    "link_downs": ("counters/link_downed", 1),
    "symbol_errors": ("counters/symbol_error", 1),
    "rx_errors": ("counters/port_rcv_errors", 1),
    "tx_discards": ("counters/port_xmit_discards", 1),
    "cnp_sent": ("hw_counters/np_cnp_sent", 1),
    "ecn_marked": ("hw_counters/np_ecn_marked_roce_packets", 1),
    "out_of_buffer": ("hw_counters/out_of_buffer", 1),
    "out_of_sequence": ("hw_counters/out_of_sequence", 1),
    "seq_nak_received": ("hw_counters/packet_seq_err", 1),
    "ack_timeouts": ("hw_counters/local_ack_timeout_err", 1),
    "duplicate_requests": ("hw_counters/duplicate_request", 1),
}
UNFILLED = {
    ("hfi1", "InfiniBand"): ("symbol_errors", "tx_wait"),
    ("mlx5", "Ethernet"): ("symbol_errors", "tx_wait", "link_downs", "rx_errors", "tx_discards"),
}


@needs_shared_data
class PublicData(TreeTest):
    def check_port(self, port, directory, driver):
        files = {
            str(file.relative_to(directory)): file.read_text().strip()
            for file in directory.glob("*counters*/*")
            if file.name != "lifespan"
        }
        numbers = {name: int(text) for name, text in files.items() if text.isdigit()}
        self.assertEqual(port["raw"], numbers)
        for name in files.keys() - numbers.keys():
            self.assertIn(files[name], port["unavailable"][name])
        unfilled = UNFILLED.get((driver, port.get("link_layer")), ())
        for common_name, (name, scale) in PMA_SOURCES.items():
            if driver == "hfi1" and name.endswith("_data"):
                scale = 8
            if numbers.get(name) == 0 and common_name in unfilled:
                self.assertNotIn(common_name, port["counters"])
            elif name in numbers:
                self.assertEqual(port["counters"][common_name], numbers[name] * scale, common_name)
            elif name in files:
                self.assertNotIn(common_name, port["counters"])
        self.assertEqual(port["rate_bps"], float((directory / "rate").read_text().split()[0]) * 1e9)
        self.assertEqual(port["state"], (directory / "state").read_text().split()[-1])

    def test_every_tree(self):
        trees = sorted((SHARED_DATA / "sysfs").glob("*/class/infiniband"))
        self.assertGreaterEqual(len(trees), 4)
        for tree in trees:
            self.root = tree.parents[1]
            devices = {device["name"]: device for device in self.snapshot()["devices"]}
            self.assertCountEqual(devices, [path.name for path in tree.iterdir()])
            for name, device in devices.items():
                ports = {str(port["port"]): port for port in device["ports"]}
                self.assertCountEqual(ports, [p.name for p in (tree / name / "ports").iterdir()])
                if name[:4] in DRIVERS:
                    self.assertEqual(device["driver"], DRIVERS[name[:4]])
                for number, port in ports.items():
                    with self.subTest(tree=self.root.name, device=name, port=number):
                        self.check_port(port, tree / name / "ports" / number, device["driver"])

    def test_efa_traffic(self):
        self.root = SHARED_DATA / "sysfs/rdma_exporter-efa"
        port = self.port("rdmap0s0")
        for common_name in "tx_bytes", "rx_bytes":
            self.assertEqual(port["counters"][common_name], port["raw"][f"hw_counters/{common_name}"])

    def test_ionic_is_known_by_its_counters(self):
        dump = json.loads((SHARED_DATA / "netlink/ionic-rdma-statistic.json").read_text())[0]
        values = {name: 3**i for i, name in enumerate(list(dump)[2:38])}
        self.add_port(dump["ifname"], **values)
        device = self.snapshot()["devices"][0]
        counters = device["ports"][0]["counters"]
        self.assertEqual(device["driver"], "ionic")
        self.assertEqual(
            counters["rx_bytes"], values["rx_rdma_ucast_bytes"] + values["rx_rdma_mcast_bytes"]
        )
        self.assertEqual(counters["ecn_marked"], values["rx_rdma_ecn_pkts"])
        self.add_port(dump["ifname"], **dict.fromkeys(list(dump)[2:], 0))
        self.assertNotIn("unknown", self.read("show"))

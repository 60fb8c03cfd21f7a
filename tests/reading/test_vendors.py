# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Each vendor's counters give the right common value, or none."""

import collections
import json
from pathlib import Path

from harness import TreeTest, hwcnt

PMA_ERRORS = dict.fromkeys(
    "symbol_error link_error_recovery link_downed port_rcv_errors port_xmit_discards port_xmit_wait "
    "local_link_integrity_errors excessive_buffer_overrun_errors VL15_dropped".split(), 0)
BNXT_RENAMES = {
    "ack_timeouts": ("to_retransmits", "local_ack_timeout_err"),
    "seq_nak_received": ("seq_err_naks_rcvd", "packet_seq_err"),
    "rnr_nak_received": ("rnr_naks_rcvd", "rnr_nak_retry_err"),
    "implied_nak": ("missing_resp", "implied_nak_seq_err"),
    "duplicate_requests": ("dup_req", "duplicate_request"),
    "out_of_sequence": ("oos_drop_count", "out_of_sequence"),
    "out_of_buffer": ("rx_out_of_buffer", "out_of_buffer"),
    "remote_access_errors": ("remote_access_err", "req_remote_access_errors"),
    "rx_atomic_requests": ("rx_atomic_req", "rx_atomic_requests"),
    "rx_read_requests": ("rx_read_req", "rx_read_requests"),
    "rx_write_requests": ("rx_write_req", "rx_write_requests"),
    "cnp_sent": ("tx_cnp_pkts", "np_cnp_pkts"),
    "cnp_received": ("rx_cnp_pkts", "rp_cnp_handled"),
    "ecn_marked": ("rx_ecn_marked_pkts", "np_ecn_marked_roce_packets"),
}


def kernel_names():
    names = collections.defaultdict(list)
    for line in Path(__file__).with_name("kernel_names.txt").read_text().splitlines()[1:]:
        driver, kernel, files = line.split(" ", 2)
        names[driver, kernel] += files.split(",")
    return names


class VendorTest(TreeTest):
    def counters(self, device, index=0):
        return self.port(device, index)["counters"]

    def summary(self, device):
        """Returns CONGESTION, ERRORS and the remarks."""
        result = hwcnt("--sysfs", self.root, "-d", device)
        return *result.stdout.splitlines()[1].split()[-2:], result.stderr

    def put_net(self, path, value):
        self.put(f"../net/{path}", value)


class Names(VendorTest):
    def test_every_name_of_both_kernels_is_known_and_tells_the_driver(self):
        for (driver, kernel), files in kernel_names().items():
            with self.subTest(driver=driver, kernel=kernel):
                name = driver + kernel
                self.add_port(name, **dict.fromkeys(files, 0))
                self.assertEqual(self.snapshot(name)["devices"][0]["driver"], driver)
                self.assertEqual(self.summary(name)[2], "")

    def test_every_explained_name_is_in_a_kernel(self):
        names = kernel_names()
        for entry in json.loads(self.output("explain", "--json", "*"))["raw"]:
            if entry["driver"] != "hwcnt":
                self.assertIn(Path(entry["name"]).name, names[entry["driver"], "7.3"])

    def test_explain_gives_the_cause(self):
        self.assertRegex(self.output("explain", "roce_adp_retrans"), "on mlx5: .*\n  Usual cause: loss")
        self.assertIn("(once hw_counters/dup_req) on bnxt_re", self.output("explain", "dup_req"))

    def test_bnxt_re_under_both_names(self):
        expected = {name: i + 1 for i, name in enumerate(BNXT_RENAMES)}
        for age in 0, 1:
            self.add_port(f"a{age}", **{BNXT_RENAMES[name][age]: n for name, n in expected.items()})
            self.assertLessEqual(expected.items(), self.counters(f"a{age}").items())

    def test_irdma_under_both_names(self):
        self.add_port("old", iwInRdmaWrites=1, iwInRdmaReads=2, tcpRetransSegs=3)
        self.add_port("new", InRdmaWrites=1, InRdmaReads=2, RetransSegs=3)
        for name in "old", "new":
            self.assertEqual(self.counters(name),
                             {"rx_write_requests": 1, "rx_read_requests": 2, "retransmitted_packets": 3})

    def test_irdma_third_generation(self):
        files = {"RNR received": "rnr_nak_received", "RNR sent": "out_of_buffer", "RTO": "ack_timeouts",
                 "Nak Sequence Error": "seq_nak_received", "Nak Sequence Error Implied": "implied_nak",
                 "Rcvd Out of order packets": "out_of_sequence", "CRC errors": "icrc_errors",
                 "Rx atomics": "rx_atomic_requests"}
        self.add_port("a", **{file: i for i, file in enumerate(files)})
        self.assertEqual(self.counters("a"), {name: i for i, name in enumerate(files.values())})

    def test_mlx5_optional_traffic_comes_after_the_pma(self):
        self.add_port("a", driver="mlx5_core", pma={"port_xmit_data": 100}, rdma_tx_bytes=1,
                      rdma_rx_bytes=2, rdma_tx_packets=3, rdma_rx_packets=4)
        self.assertEqual(self.counters("a"),
                         {"tx_bytes": 400, "rx_bytes": 2, "tx_packets": 3, "rx_packets": 4})

    def test_signs_are_in_no_sum(self):
        self.add_port("a", roce_adp_retrans=1, req_cqe_error=2, resp_cqe_error=3, out_of_buffer=0)
        self.assertEqual(self.counters("a"), {"adaptive_retransmits": 1, "requester_errors": 2,
                                              "responder_errors": 3, "out_of_buffer": 0})
        self.assertEqual(self.summary("a"), ("-", "0", ""))

    def test_rxe_bytes(self):
        self.add_port("a", sent_bytes=7, rcvd_bytes=9, pma={"port_xmit_data": 1})
        self.assertEqual(self.counters("a"), {"tx_bytes": 7, "rx_bytes": 9})

    def test_only_omni_path_counts_flits(self):
        for name, driver, size in ("a", "hfi1", 8), ("b", None, 4):
            self.add_port(name, driver=driver, pma={"port_xmit_data": 1, "port_rcv_data": 10})
            self.assertEqual(self.counters(name), {"tx_bytes": size, "rx_bytes": 10 * size})


class Ports(VendorTest):
    def test_files_that_are_never_filled_are_absent(self):
        for driver, filled in {
            "mlx5_core": "", "mlx4_core": "", "bnxt_en": "rx_errors tx_discards",
            "hwcnt": "rx_errors tx_discards symbol_errors link_downs buffer_overruns",
        }.items():
            self.add_port(driver, driver=driver, pma=PMA_ERRORS)
            self.assertCountEqual(self.counters(driver), filled.split(), driver)
            self.assertNotRegex(self.read("show", driver), "VL15|wait")
        self.add_port("rxe", pma=PMA_ERRORS, sent_pkts=1)
        self.assertEqual(self.counters("rxe"), {"tx_packets": 1, "link_downs": 0})

    def test_infiniband_fills_them_and_omni_path_most(self):
        for driver, absent in ("mlx5_core", []), ("hfi1", ["symbol_errors", "tx_wait"]):
            self.add_port(driver, driver=driver, pma=PMA_ERRORS)
            self.put(f"{driver}/ports/1/link_layer", "InfiniBand")
            self.assertCountEqual({"symbol_errors", "tx_wait", "rx_errors"} - self.counters(driver).keys(),
                                  absent)

    def test_a_file_that_moves_is_believed(self):
        self.add_port("a", driver="mlx5_core", pma=PMA_ERRORS)
        self.assertEqual(self.change("a/ports/1/counters/symbol_error", 3)["counters"],
                         {"symbol_errors": 3})

    def test_the_pma_of_bnxt_re_wraps(self):
        self.add_port("a", driver="bnxt_en", pma={"port_rcv_errors": 65535})
        self.assertEqual(self.port("a")["saturated"], [])
        port = self.change("a/ports/1/counters/port_rcv_errors", 4)
        self.assertEqual((port["counters"], port["reset"]), ({"rx_errors": 5}, []))

    def add_switch(self):
        for port in 1, 2, 3:
            self.add_port("a", port, "mlx5_core", out_of_buffer=5 * (port == 1))
        self.put("a/hw_counters/out_of_buffer", 7)
        self.put("a/hw_counters/np_cnp_sent", 9)

    def test_the_uplink_has_the_counters_of_a_switch(self):
        self.add_switch()
        self.assertEqual([self.counters("a", i) for i in range(3)],
                         [{"out_of_buffer": 5}, {"out_of_buffer": 0}, {"out_of_buffer": 7, "cnp_sent": 9}])
        self.assertEqual(self.counters("a/2"), {"out_of_buffer": 0})

    def test_an_uplink_is_known_by_its_interface(self):
        self.add_switch()
        for port, name in (2, "p0"), (3, "pf1vf0"):
            self.put(f"a/ports/{port}/gid_attrs/ndevs/0", f"eth{port}")
            self.put_net(f"eth{port}/phys_port_name", name)
        before = self.save("before")
        self.put("a/hw_counters/out_of_buffer", 8)
        ports = json.loads(self.output("diff", "--json", before, self.save("after")))["devices"][0]["ports"]
        self.assertEqual([port["counters"]["out_of_buffer"] for port in ports], [0, 1, 0])

    def add_bond(self):
        self.add_port("a", driver="mlx5_core")
        self.put("a/ports/1/gid_attrs/ndevs/0", "eth0")
        self.put_net("bond0/bonding/slaves", "eth1 eth0")
        for name, downs in ("eth0", 3), ("eth1", 40):
            self.put_net(f"{name}/carrier_down_count", downs)
            self.put_net(f"{name}/master", Path("../bond0"))

    def test_a_failover_is_no_change(self):
        self.add_bond()
        self.assertEqual(self.counters("a"), {"link_downs": 43})
        port = self.change("a/ports/1/gid_attrs/ndevs/0", "eth1")
        self.assertEqual((port["counters"], port["reset"]), ({"link_downs": 0}, []))

    def test_a_member_with_its_own_device_is_not_added(self):
        self.add_bond()
        self.put_net("eth1/device/infiniband/b/node_type", 1)
        self.assertEqual(self.counters("a"), {"link_downs": 3})

    def test_saved_sums_of_other_members_are_not_compared(self):
        self.add_bond()
        port = self.change("../net/bond0/bonding/slaves", "eth0")
        self.assertEqual(port["counters"], {})
        self.assertIn("other interfaces", port["unavailable"]["net/carrier_down_count"])


class Sums(VendorTest):
    def test_congestion_counts_each_event_once(self):
        self.add_port("a", np_ecn_marked_roce_packets=10, np_cnp_sent=10, rp_cnp_handled=90, rp_cnp_ignored=10)
        self.add_port("b", np_ecn_marked_roce_packets=0, np_cnp_sent=70)
        self.assertEqual([self.summary(name)[0] for name in "ab"], ["110", "70"])

    def test_errors_count_each_event_once(self):
        self.add_port("a", driver="ionic", tx_rdma_ack_timeout=2, tx_rdma_retx_pkts=50)
        self.add_port("b", driver="ionic", tx_rdma_ack_timeout=0, tx_rdma_retx_pkts=50)
        self.add_port("c", driver="hwcnt", pma={"symbol_error": 4, "port_rcv_errors": 5})
        self.add_port("d", rcvd_seq_err=3, completer_retry_err=4)
        self.assertEqual([self.summary(name)[1] for name in "abcd"], ["2", "50", "5", "~4"])

    def test_marks_survive(self):
        self.add_port("a", driver="mlx4_core", pma={"link_downed": 255}, rq_num_rnr=1)
        self.assertEqual(self.summary("a")[1], ">~256")
        port = self.change("a/ports/1/hw_counters/rq_num_rnr", 2)
        self.assertEqual((port["approximate"], port["saturated"]), (["out_of_buffer"], ["counters/link_downed"]))
        self.assertRegex(self.output("diff", self.root / "before", self.root / "after"),
                         "out_of_buffer .* approximate\n.*link_downs .* saturated")

    def test_what_is_left_out_does_not_look_healthy(self):
        self.add_port("a", driver="bnxt_en", dup_req=0, novelty=0)
        self.add_port("b", driver="bnxt_en", dup_req=0, res_rx_pci_err=1)
        self.add_port("c", novelty=0)
        for name, errors, raw in ("a", "0?", "novelty"), ("b", "0+", "res_rx_pci_err"), ("c", "?", "novelty"):
            self.assertEqual(self.summary(name)[1], errors)
            self.assertIn(raw, self.summary(name)[2])


class FirstRelease(VendorTest):
    """The snapshots here are as that release saved them."""

    def saved(self, name, driver, counters, raw, seconds=1):
        port = {"port": 1, "link_layer": "Ethernet", "counters": counters, "raw": raw}
        path = self.root / name
        path.write_text(json.dumps({"schema": 1, "time_ns": seconds * 10**9, "devices": [
            {"name": "a", "driver": driver, "ports": [port]}]}))
        return path

    def difference(self, before, after=None):
        text = self.output("diff", "--json", before, after or self.save("now"))
        return json.loads(text)["devices"][0]["ports"][0]

    def test_the_scale_of_omni_path_is_no_traffic(self):
        before = self.saved("old", "hfi1", {"tx_bytes": 4000}, {"counters/port_xmit_data": 1000})
        self.add_port("a", driver="hfi1", pma={"port_xmit_data": 1001})
        self.assertEqual(self.difference(before)["counters"], {"tx_bytes": 8})

    def test_a_new_source_is_no_growth(self):
        before = self.saved("old", "mlx5", {"link_downs": 0}, {"counters/link_downed": 0})
        self.add_port("a", driver="mlx5_core", pma={"link_downed": 0})
        self.put("a/ports/1/gid_attrs/ndevs/0", "eth0")
        self.put_net("eth0/carrier_down_count", 6)
        port = self.difference(before)
        self.assertEqual((port["counters"], list(port["unavailable"])[-1]), ({}, "net/carrier_down_count"))

    def test_bnxt_re_that_was_taken_for_mlx5(self):
        raw = {"np_cnp_pkts": 1, "rx_bytes": 100, "out_of_buffer": 2**32 - 1}
        before = self.saved("old", "mlx5", {"out_of_buffer": 2**32 - 1},
                            {f"hw_counters/{name}": value for name, value in raw.items()})
        self.add_port("a", np_cnp_pkts=3, rx_bytes=150, out_of_buffer=2**32 + 1)
        self.assertEqual(self.difference(before)["counters"],
                         {"rx_bytes": 50, "cnp_sent": 2, "out_of_buffer": 2})

    def test_another_card_is_not_compared(self):
        before = self.saved("old", "efa", {"rx_bytes": 1}, {"hw_counters/rx_bytes": 1})
        self.add_port("a", driver="mana", rx_bytes=5)
        self.assertIn("another driver", self.difference(before)["unavailable"]["hw_counters/rx_bytes"])

    def test_time_paused_is_a_share(self):
        files = [self.saved(f"at{seconds}", "mlx5", {"rx_pfc_time_prio3": time},
                            {"ethtool/rx_prio3_pause_duration": time}, seconds)
                 for seconds, time in ((1, 0), (3, 500_000))]
        self.assertRegex(self.output("diff", *files), "rx_pfc_time_prio3 +500000 .* 25% of the time")

    def test_mlx5_leaves_the_ports_own_counters_out_of_a_set(self):
        path = self.saved("old", "mlx5", {}, {})
        snapshot = json.loads(path.read_text())
        snapshot["devices"][0]["ports"][0].update(
            qps=[{"qp": 1, "type": "RC", "state": "RTS", "counter_set": 4}],
            counter_sets=[{"id": 4, "counters": {"cnp_sent": 0, "out_of_buffer": 0},
                           "raw": {"hw_counters/np_cnp_sent": 0, "hw_counters/out_of_buffer": 0}}])
        path.write_text(json.dumps(snapshot))
        self.assertEqual(self.difference(path, path)["counter_sets"][0]["counters"], {"out_of_buffer": 0})

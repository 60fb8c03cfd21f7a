# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts of hwcnt check."""

from host import Host, pcie
from table import Row

HOUR, DAY = 3600, 86400
ROCE = {"layer": "Ethernet"}
EFA = {"layer": "Unspecified", "driver": "efa"}


def row(name, expected, fault, look_alike, says="", cards=1, **options):
    """fault and look_alike each change a healthy host."""
    def judge(change):
        def run(directory):
            host = Host(directory, cards, **options)
            change(host)
            return host.check()
        return run
    severity, kind, cause = expected.split()
    return Row(name, kind, severity, cause, judge(fault), judge(look_alike), says)


def grown(seconds=1, **counters):
    return lambda host: host.count(**dict.fromkeys(counters, 0)).save(seconds).count(**counters)


def old(**counters):
    """They were counted before the snapshot."""
    return lambda host: host.count(**counters).save()


def slowed(name, rate):
    return lambda host: host.set(name, rate=rate)


def bridge(level, **link):
    return lambda host: host.put(host.bridges(0)[level], pcie(**link))


def both(*changes):
    return lambda host: [change(host) for change in changes]


def bond(host):
    return host.add_bond("c0", "eth0", "eth1")


def second_ports(host, *rates):
    for slot, rate in enumerate(rates):
        host.add_card(f"second{slot}", slot, 1, **ROCE).set(f"second{slot}", rate=f"{rate} Gb/sec (1X EDR)")


def spare_ports(host):
    for slot in range(4):
        host.add_spare(f"spare{slot}", slot)


def bond_across_cards(host):
    for name, member in ("c0", "eth0"), ("c1", "eth1"):
        host.interface(member).set(name, **{"gid_attrs/ndevs/0": "bond0"})
        (host.root / "class/net" / member / "device").symlink_to(host.devices[name].parents[1])
    return host.interface("bond0", **{"bonding/slaves": "eth0 eth1"})


def paused(microseconds):
    """Only a hwcnt device has these in sysfs."""
    def change(host):
        host.put(host.root / "class/infiniband/soft/ports/1", {
            "state": "4: ACTIVE", "link_layer": "Ethernet", "hw_counters/qp_evictions": 0,
            "hw_counters/rx_pfc_time_prio3": 1, "hw_counters/rx_seq_nak": 0})
        host.save(100)
        host.put(host.root / "class/infiniband/soft/ports/1", {"hw_counters/rx_pfc_time_prio3": microseconds})
    return change


def device_counter(name):
    def change(host):
        host.put(host.devices["c0"], {f"hw_counters/{name}": 0}).save(DAY)
        host.put(host.devices["c0"], {f"hw_counters/{name}": 1})
    return change


def bond_formed(host):
    host.add_card("second", 0, 1, **ROCE).save().remove("second")
    (host.devices["second"].parents[1] / "driver").symlink_to("../mlx5_core")
    host.rename("c0", "mlx5_bond_0").add_bond("mlx5_bond_0", "eth0", "eth1")


def replaced(host):
    host.save().put(host.devices["c1"], {"node_guid": "0200:0000:0000:0099", "sys_image_guid": "0200:0000:0000:0099"})


CARDS = [
    row("a card that failed at boot", "critical device_missing host",
        lambda host: host.add_function(5, driver=None),
        lambda host: host.add_function(5, driver="vfio-pci"), "0000:63:00.0"),
    row("both functions of a dead card", "critical device_missing host",
        lambda host: [host.add_function(5, function, driver=None) for function in (0, 1)],
        lambda host: host.put(host.add_function(5, driver=None), {"driver_override": "vfio-pci"})),
    row("the only card is dead", "critical device_missing host",
        lambda host: host.add_function(0, driver=None, pci_class="0x020000"),
        lambda host: host.add_card("c0", 0).add_function(1, driver=None, pci_class="0x020000", ids=(0x8086, 0x1521)),
        cards=0),
    row("a card in flash recovery", "warning device_missing host",
        lambda host: host.add_function(5, driver=None, pci_class="0x058000", ids=(0x15b3, 0x0218)),
        lambda host: host.add_function(5, driver=None, pci_class="0x080100", ids=(0x15b3, 0xc2d5))),
    row("an InfiniBand card whose RDMA driver failed", "critical device_missing host",
        lambda host: host.add_function(5),
        lambda host: host.put(host.add_function(5), {"infiniband/.in another namespace": ""})),
    row("the second function of an InfiniBand card has no device", "warning device_missing host",
        lambda host: host.add_function(0, 1), lambda host: host.add_function(0, 1, pci_class="0x020000")),
    row("a dead card where two are expected", "critical device_missing host",
        lambda host: host.configure("[device c*]\nexpect_ports = 2").add_function(5, driver=None),
        lambda host: host.configure("[device 0000:63:00.0]\nexpect = unused").add_function(5, driver=None)),
    row("an unbound virtual function is no card", "critical device_missing host",
        lambda host: host.add_function(5, driver=None),
        lambda host: (host.add_function(5, driver=None) / "physfn").symlink_to("../elsewhere")),
    row("a card that has gone", "critical device_missing host",
        lambda host: host.save().remove("c1"), replaced, '"device": "c1"', cards=2),
    row("a card that has gone, and whose name another has taken", "critical device_missing host",
        lambda host: host.count("c1", symbol_error=900).save().remove("c0").rename("c1", "c0"),
        lambda host: host.count("c1", symbol_error=900).save().rename("c0", "x").rename("c1", "c0").rename("x", "c1"),
        "0000:13:00.0", cards=2),
    row("one function of a card has gone", "critical device_missing host",
        lambda host: host.add_card("second", 0, 1, **ROCE).save().remove("second"), bond_formed, **ROCE),
    row("a device that does not answer its driver", "critical device_failed host",
        device_counter("no_completion_cmds"), device_counter("cmds_err"), **EFA),

    row("a card's PCIe link at half its width", "warning pcie_degraded host",
        lambda host: host.put(host.devices["c0"] / "device", pcie(width=8)),
        lambda host: host.put(host.devices["c0"] / "device", pcie(width=8, max_width=8))),
    row("one narrow link for two functions whose names are far apart", "warning pcie_degraded host",
        both(lambda host: host.add_card("z", 0, 1, **ROCE), bridge(1, width=4)),
        lambda host: host.add_card("z", 0, 1, **ROCE), cards=2),
    row("a PCIe switch's uplink at half speed", "warning pcie_degraded host",
        both(bridge(0, speed=16), bridge(1, speed=16)),
        both(bridge(0, width=1, speed=2.5), bridge(1, width=1, speed=2.5, max_width=1, max_speed=2.5)),
        "0000:11:00.0 is x16 at 16 GT/s"),
    row("a card with a switch of its own, in too narrow a slot", "warning pcie_degraded host",
        both(bridge(0, width=8, max_width=8), bridge(1, width=8)),
        both(bridge(0, width=8, max_width=8), bridge(1, width=8), slowed("c0", "200 Gb/sec (4X HDR)")), "slot"),
    row("a slow uplink, and the drops that it causes", "warning pcie_degraded host",
        both(bridge(1, width=4), grown(port_rcv_packets=1000, np_ecn_marked_roce_packets=900)),
        both(bridge(1, speed=16), lambda host: host.put(host.devices["c0"] / "device", pcie(8, 16, 8, 16)))),
]

LINKS = [
    row("a pulled cable, and all that follows", "critical port_down cable",
        both(grown(link_downed=1, symbol_error=65535, port_xmit_discards=300, local_ack_timeout_err=90,
                   req_transport_retries_exceeded=12), lambda host: host.unplug("c0")),
        lambda host: host.add_spare("spare", 0).save(), "link_downs.*retries_exceeded"),
    row("a dead port beside a spare one", "critical port_down cable",
        lambda host: host.add_spare("spare", 0).unplug("c0"), lambda host: host.add_spare("spare", 0), '"c0"'),
    row("a dead port on a host whose cards all have a spare one", "critical port_down cable",
        both(spare_ports, lambda host: host.unplug("c2")), spare_ports, '"c2"', cards=4),
    row("a port that is down where two are expected", "critical port_down cable",
        lambda host: host.configure("[device c*]\nexpect_ports = 2").unplug("c1"),
        lambda host: host.configure("[device c*]\nexpect_ports = 2").add_spare("c_spare", 0), cards=2),
    row("a cable that never trains", "critical port_down cable",
        lambda host: host.add_spare("spare", 0).unplug("spare", "4: PortConfigurationTraining"),
        lambda host: host.add_spare("spare", 0).unplug("spare", "3: Disabled")),
    row("an interface that was set down", "critical port_down host",
        lambda host: host.unplug("c0", "3: Disabled").interface("eth_c0", flags="0x1002"),
        lambda host: host.add_spare("spare", 0, **ROCE).interface("eth_spare", flags="0x1002"), **ROCE),
    row("a RoCE port with no carrier, which mlx5 calls Disabled too", "critical port_down cable",
        lambda host: host.unplug("c0", "3: Disabled").interface("eth_c0", carrier=0),
        lambda host: host.add_spare("spare", 0, **ROCE).interface("eth_spare", carrier=0), **ROCE),
    row("no subnet manager", "critical port_down switch",
        lambda host: host.set("c0", state="2: INIT"),
        lambda host: host.add_card("vf", 0, 2).make_virtual("vf").set("vf", state="2: INIT")),
    row("the only port is a virtual function that is down", "critical port_down unknown",
        lambda host: host.make_virtual("c0").unplug("c0"),
        lambda host: host.make_virtual("c0").add_spare("vf", 1).make_virtual("vf"), "hypervisor"),
    row("a card that has never had a link", "note port_down unknown",
        lambda host: host.add_spare("other", 1, 0, board="B"), lambda host: host.add_spare("spare", 0), "cannot tell"),

    row("a bond's member with no link", "warning bond_degraded cable",
        lambda host: bond(host).save().interface("eth1", carrier=0, carrier_down_count=2),
        lambda host: bond(host).interface("eth1", **{"bonding_slave/state": "backup"}), "eth1", **ROCE),
    row("a member with a port of its own", "critical port_down cable",
        lambda host: bond_across_cards(host).unplug("c1").interface("eth1", carrier=0), bond_across_cards,
        cards=2, driver="bnxt_en", **ROCE),
    row("a bond's member that was set down", "warning bond_degraded host",
        lambda host: bond(host).interface("eth0", flags="0x1002"),
        lambda host: bond(host).interface("eth7", flags="0x1002"), "eth0", **ROCE),
    row("a member that has left its bond", "warning bond_degraded host",
        lambda host: bond(host).save().add_bond("c0", "eth0"),
        lambda host: bond(host).save().add_bond("c0", "eth0", "eth2"), "eth1", **ROCE),
    row("a bond's slow member", "warning link_slow cable",
        lambda host: bond(host).interface("eth1", speed=25000),
        lambda host: bond(host).interface("eth1", speed=-1), "eth1", **ROCE),

    row("a failed lane, and the flap on the way", "warning link_narrow cable",
        both(grown(link_downed=1), slowed("c0", "100 Gb/sec (1X NDR)")),
        both(*(slowed(f"c{number}", "200 Gb/sec (2X NDR)") for number in (0, 1))), cards=4),
    row("the only link has fallen back to one lane", "warning link_narrow cable",
        slowed("c0", "2.5 Gb/sec (1X SDR)"), slowed("c0", "100 Gb/sec (2X HDR)")),
    row("a link below its twins", "warning link_slow cable",
        slowed("c2", "200 Gb/sec (4X HDR)"),
        lambda host: host.add_card("storage", 5, board="B").set("storage", rate="200 Gb/sec (4X HDR)"), cards=4),
    row("second ports are compared with second ports", "warning link_slow cable",
        lambda host: second_ports(host, 25, 25, 10), lambda host: second_ports(host, 25), '"second2"',
        cards=4, **ROCE),

    row("one flap, a month ago", "warning link_flapping unknown", grown(30 * DAY, link_downed=1), old(link_downed=9)),
    row("a link that flaps, and its errors", "critical link_flapping cable",
        grown(link_downed=4, link_error_recovery=9, port_rcv_errors=30, packet_seq_err=400),
        lambda host: host.count(link_downed=1).save(HOUR, boot_id="earlier").count(link_downed=2, port_rcv_packets=9)),
    row("a flap after the counters were cleared", "warning link_flapping unknown",
        lambda host: host.count(packet_seq_err=3).save().count(port_rcv_packets=9, link_downed=1),
        lambda host: host.count(packet_seq_err=3).save().count(port_rcv_packets=9, link_downed=1, packet_seq_err=0)),
    row("flaps since a reboot", "critical link_flapping cable",
        lambda host: host.save(HOUR, boot_id="earlier").interface("eth_c0", carrier_down_count=7),
        lambda host: host.save(HOUR, boot_id="earlier"), **ROCE),
    row("two errors of integrity", "critical link_retraining cable",
        grown(DAY, local_link_integrity_errors=2), old(local_link_integrity_errors=2)),
    row("250 recoveries", "critical link_retraining cable",
        grown(300, link_error_recovery=250, symbol_error=9000), grown(300, link_error_recovery=1)),
    row("more than 120 symbol errors an hour", "critical symbol_errors cable",
        grown(HOUR, symbol_error=130, port_rcv_errors=20), grown(HOUR, symbol_error=9)),
    row("symbol errors across a reset", "warning symbol_errors cable",
        lambda host: host.count(symbol_error=500).save().count(symbol_error=505, port_rcv_packets=3),
        lambda host: host.count(symbol_error=500).save().count(port_rcv_packets=3), r"\+5 to 505"),
    row("symbol errors over a month", "note symbol_errors cable",
        grown(30 * DAY, symbol_error=60000), grown(30 * DAY, symbol_error=9), "30 days"),
    row("damaged packets, and their resends", "warning crc_errors cable",
        grown(port_rcv_errors=30, packet_seq_err=30), old(port_rcv_errors=30)),
    row("wrong ICRCs, a day ago", "warning icrc_errors unknown",
        grown(DAY, rx_icrc_encapsulated=20), old(rx_icrc_encapsulated=20), **ROCE),
    row("one overrun", "critical buffer_overruns unknown",
        grown(DAY, excessive_buffer_overrun_errors=1), old(excessive_buffer_overrun_errors=3), "^(?!.*PFC)"),
    row("a saturated counter", "warning counter_saturated unknown",
        lambda host: host.count(link_downed=255), lambda host: host.count(local_link_integrity_errors=15)),
    row("a counter that cannot be read", "note unreadable host",
        lambda host: host.count(symbol_error="garbage"), lambda host: host.count(symbol_error=7)),
]

TRAFFIC = [
    row("a pause storm", "critical pause_storm switch", paused(80 * 10**6), paused(2 * 10**6)),
    row("discards", "warning discards switch",
        grown(port_xmit_discards=500), grown(port_xmit_discards=50, port_xmit_packets=10**8)),
    row("most packets have ECN marks", "warning congestion switch",
        grown(port_rcv_packets=10**6, np_ecn_marked_roce_packets=800000),
        grown(port_rcv_packets=10**6, np_ecn_marked_roce_packets=10000), "80%", **ROCE),
    row("ignored CNPs", "warning cnp_ignored host", grown(rp_cnp_ignored=500), grown(rp_cnp_handled=500), **ROCE),
    row("loss, beside lossy RoCE by design", "warning resends unknown",
        grown(packet_seq_err=5000, local_ack_timeout_err=20, roce_adp_retrans=90, port_rcv_packets=10**6),
        grown(packet_seq_err=500, roce_adp_retrans=90, port_rcv_packets=10**9), "PFC", **ROCE),
    row("loss on InfiniBand", "warning resends unknown",
        grown(packet_seq_err=500), grown(packet_seq_err=2), "^(?!.*PFC).*hwcnt fabric"),
    row("loss on EFA", "warning resends unknown",
        grown(retrans_pkts=5000, tx_pkts=10**5), grown(retrans_pkts=500, tx_pkts=10**9), "^(?!.*(PFC|ECN))", **EFA),
    row("drops on EFA", "warning discards unknown",
        grown(rx_drops=500), grown(rx_drops=3), "^(?!.*(PFC|ECN))", **EFA),
    row("timeouts, and their resends", "warning timeouts unknown",
        grown(local_ack_timeout_err=40, roce_adp_retrans=300), grown(local_ack_timeout_err=1)),
    row("no receive posted", "warning receiver_not_ready application",
        grown(out_of_buffer=400, duplicate_request=90), grown(out_of_buffer=3)),

    row("QPs out of retries, a day ago", "warning connections_failed unknown",
        grown(DAY, req_transport_retries_exceeded=16, req_cqe_error=16),
        old(req_transport_retries_exceeded=16, req_cqe_error=16)),
    row("a dead peer", "warning connections_failed unknown",
        grown(req_transport_retries_exceeded=1, local_ack_timeout_err=7, roce_adp_retrans=30, req_cqe_error=65,
              req_cqe_flush_error=64),
        grown(req_cqe_error=64, req_cqe_flush_error=64, resp_cqe_error=512, resp_cqe_flush_error=512)),
    row("a dead peer, where the kernel does not count spent retries", "warning connections_failed unknown",
        grown(local_ack_timeout_err=7, req_cqe_error=65, req_cqe_flush_error=64),
        old(req_cqe_error=65, req_cqe_flush_error=64)),
    row("one QP out of RNR retries", "warning connections_failed peer",
        grown(req_rnr_retries_exceeded=1, rnr_nak_retry_err=60, req_cqe_error=1), grown(rnr_nak_retry_err=6)),
    row("one invalid request", "warning connections_failed application",
        grown(DAY, req_remote_invalid_request=1, req_cqe_error=1), old(req_remote_invalid_request=1)),
    row("one invalid request on another vendor's card", "warning connections_failed application",
        grown(res_exceeds_wqe=1, unrecoverable_err=1), grown(recoverable_errors=1), driver="bnxt_en", **ROCE),
    row("one refused access", "warning access_errors application",
        grown(DAY, req_remote_access_errors=1, req_cqe_error=1), old(req_remote_access_errors=1)),
    row("errors with no common name", "warning other_errors unknown",
        grown(tx_roce_errors=50), grown(tx_roce_errors=2), driver="bnxt_en", **ROCE),
    row("a counter that hwcnt does not know", "warning unknown_counter unknown",
        grown(novel_drops=9), grown(novel_things=9)),
]

ROWS = CARDS + LINKS + TRAFFIC

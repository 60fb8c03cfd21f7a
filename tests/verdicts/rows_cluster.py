# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts of hwcnt check --saved."""

from cluster import Cluster
from table import Row

DOWNS = "counters/link_downed"
ALL_CARDS = range(4)


def row(name, expected, fault, look_alike, says=""):
    """fault and look_alike each change a healthy cluster."""
    severity, kind, cause = expected.split()
    return Row(name, kind, severity, cause, lambda directory: fault(Cluster(directory)).check(),
               lambda directory: look_alike(Cluster(directory)).check(), says)


def healthy(cluster):
    return cluster


def sound_job(cluster):
    return cluster.ranks(cluster.all)


def only_reports(cluster):
    return cluster.forget(cluster.all)


def spare(cluster, hosts):
    cluster.edit(hosts, lambda device: device["ports"][0]["counters"].update(rx_packets=0), [2, 3])
    return cluster.unplug(hosts, 2, True).unplug(hosts, 3, True)


def reboot(cluster, hosts):
    for number in hosts:
        cluster.after[number]["boot_id"] = f"next{number}"
    return cluster


def among(cluster, count):
    return Cluster(cluster.directory, count)


def own_subnets(cluster, hosts):
    for card in ALL_CARDS:
        cluster.edit(hosts, lambda d, card=card: d["ports"][0]["setup"]["gid"].update(subnet=f"11.{card}.0.0/24"), [card])
    return cluster


def eight_cards(cluster):
    for document in [*cluster.before.values(), *cluster.after.values()]:
        document["devices"] += [
            device | {"name": f"c{4 + card}", "pci_address": f"0000:8{card}:00.0",
                      "node_guid": "1" + device["node_guid"][1:], "system_guid": "1" + device["node_guid"][1:],
                      "ports": [device["ports"][0] | {"setup": {}}]}
            for card, device in enumerate(document["devices"])]
    return cluster


def fatal_error(cluster, is_over):
    reporter = {"name": "fw_fatal", "healthy": is_over, "errors": 1, "recoveries": int(is_over)}
    return cluster.card([2], [1], setup={"reporters": [reporter]})


ROWS = [
    row("a card has failed and its port is down with it, or it recovered long ago", "critical device_failed host",
        lambda c: fatal_error(c, False).unplug([2], 1).grow([2], [1], DOWNS, 1), lambda c: fatal_error(c, True),
        "fw_fatal.*the port is DOWN"),
    row("a host reboots, and all others time out", "warning host_differs host",
        lambda c: reboot(c, [5]).time_out(c.but(5), [1]), lambda c: reboot(c, [5]),
        r'rebooted.*connections_failed on gpu\[01-04,06-08\].*"hosts": \["gpu05"\]'),
    row("half of the hosts with another MTU, in one subnet or in their own", "warning host_differs host",
        lambda c: c.setup([1, 2, 3, 4], "interface", mtu=1500),
        lambda c: own_subnets(c.setup([1, 2, 3, 4], "interface", mtu=1500), [1, 2, 3, 4]), "1500 bytes.*in its subnet"),
    row("half of the cards are missing, on one host or on a smaller type", "warning host_differs host",
        lambda c: eight_cards(among(c, 10)).keep_cards([6], range(4)),
        lambda c: eight_cards(among(c, 10)).keep_cards([6, 7, 8], range(4)), r'missing.*\["gpu06"\]'),
    row("hosts with old firmware", "warning host_differs host",
        lambda c: c.card([3, 4], firmware="28.36.1010"),
        lambda c: c.card([3, 4], firmware="22.31.1014", board="B"),
        r'firmware is 28.36.1010, and on most .* 28.39.1002 \(on gpu\[03-04\] c0 c1 c2 c3\).*"gpu03", "gpu04"\]'),
    row("half of the hosts with other firmware", "note host_differs host",
        lambda c: c.card([1, 2, 3, 4], firmware="28.36.1010"), healthy),
    row("a host with another MTU on all its ports", "warning host_differs host",
        lambda c: c.setup([5], "interface", mtu=4200),
        lambda c: c.keep_cards([5], [0]).edit([5], lambda d: d["ports"][0]["setup"]["interface"].update(mtu=4200), [0]),
        r'mtu is 4200 bytes.*"hosts": \["gpu05"\]'),
    row("a host with another GID index, or of an old release", "warning host_differs host",
        lambda c: c.setup([5], "gid", index=5).edit([5], lambda d: d["ports"][0]["setup"]["gids"][0].update(index=5)),
        lambda c: c.port([5], setup={}), "gid.index is 5"),
    row("a host whose links are all slow, or all fast", "warning host_differs unknown",
        lambda c: c.port([2], rate_bps=100 * 10**9), lambda c: c.port([2], rate_bps=800 * 10**9), "100 Gb/s"),
    row("a slow link is not also a difference", "warning link_slow cable",
        lambda c: c.port([2], [1], rate_bps=100 * 10**9), healthy, r'\["gpu02"\], "device": "c1", "port": 1'),
    row("a host that lacks a card, or a smaller machine", "warning host_differs host",
        lambda c: c.keep_cards([6], [0, 2, 3]), lambda c: c.keep_cards([6], [0]), r"missing.* c1 at 0000:23:00.0"),
    row("a host with no card", "warning host_differs host",
        lambda c: c.keep_cards([6], []), healthy, r'\["gpu06"\]'),
    row("ports that were never up, on one host or on all", "warning host_differs unknown",
        lambda c: spare(c.card(c.all, [2, 3], board="B"), [7]),
        lambda c: spare(c.card(c.all, [2, 3], board="B"), c.all), r"state is DOWN.*gpu07 c2/1 c3/1"),
    row("a host that saved nothing", "warning host_silent unknown",
        lambda c: c.forget([4, 5]).given("--hosts", "gpu[01-08]"),
        lambda c: c.given("--hosts", "gpu[01-08].example.org"), r'"hosts": \["gpu04", "gpu05"\]'),
    row("one link drops, and all others time out", "critical port_down cable",
        lambda c: c.unplug([3], 1).time_out(c.but(3), ALL_CARDS), healthy,
        r'connections_failed on gpu\[01-02,04-08\].*"hosts": \["gpu03"\], "device": "c1", "port": 1'),
    row("one link flaps, and all others time out", "warning link_flapping unknown",
        lambda c: c.grow([3], [1], DOWNS, 1).time_out(c.all, [1]), healthy, r'"hosts": \["gpu03"\], "device": "c1"'),
    row("all time out, and no link is bad", "warning connections_failed unknown",
        lambda c: c.time_out(c.all, [2]), healthy, "all 8 are on the rail c2"),
    row("a rail's switch restarts", "warning link_flapping switch",
        lambda c: c.grow(c.all, [2], DOWNS, 1), healthy, r"on the rail c2, against 0 of the 24 others"),
    row("two cables have nothing in common", "critical port_down cable",
        lambda c: c.unplug([2, 7], 1), healthy, r'^(?!.*(rail|firmware)).*\["gpu02", "gpu07"\]'),
    row("ranks fail on a host, which fails on them", "critical connections_failed peer",
        lambda c: only_reports(c).ranks(c.but(3), fails_on=[3]).rank(3, fails_on=c.all),
        lambda c: sound_job(only_reports(c)),
        r'gpu\[01-02,04-08\] got no answer from gpu03 .*\["gpu03"\], "device": "c1", "port": 1'),
    row("ranks wait for one that left no report", "warning request_stalled peer",
        lambda c: c.ranks(c.but(3), waits_for=[3]), sound_job, r'left no report.*\["gpu03"\], "device": "c1"'),
    row("ranks fail on an address that no host has", "critical connections_failed peer",
        lambda c: only_reports(c).ranks(c.but(3), fails_on=[3]), sound_job, "from 10.1.0.3, which left no report"),
    row("ranks fail on a host whose port is down", "critical port_down cable",
        lambda c: c.ranks(c.but(3), fails_on=[3]).unplug([3], 1).time_out(c.but(3), [1]), sound_job,
        r'got no answer from gpu03.*\["gpu03"\]'),
    row("a ring of ranks fails after one has died", "critical connections_failed peer",
        lambda c: c.rank(4, fails_on=[5]).rank(3, fails_on=[4]).rank(2, fails_on=[3]), sound_job, r'\["gpu05"\]'),
    row("all ranks fail on all", "critical connections_failed unknown",
        lambda c: c.ranks(c.all, fails_on=c.all), sound_job, "none stands out"),
    row("a rank posts no receives", "critical receiver_not_ready peer",
        lambda c: c.ranks(c.all, fails_on=[3], status=13), sound_job, r'\["gpu03"\]'),
]

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The snapshots of many hosts, made from that of one, and the reports of a job's ranks."""

import functools
import json
import subprocess
import tempfile
from pathlib import Path

from host import Host
from table import HWCNT, findings_of

CARDS = 4
MINUTE_NS = 60 * 10**9


@functools.lru_cache(maxsize=None)
def template():
    with tempfile.TemporaryDirectory() as directory:
        host = Host(Path(directory), CARDS, layer="Ethernet")
        for name in host.devices:
            host.count(name, req_transport_retries_exceeded=0).interface(f"eth_{name}", mtu=9000)
            host.put(host.devices[name], {"fw_ver": "28.39.1002"})
        return subprocess.run([HWCNT, "show", "--json", "--sysfs", directory], capture_output=True, check=True).stdout


def address(host, card):
    return f"10.{card}.0.{host}"


def snapshot(number, minute):
    document = json.loads(template())
    document |= {"host": f"gpu{number:02}", "boot_id": f"boot{number}", "series": number,
                 "time_ns": (10**7 + minute) * MINUTE_NS}
    for card, device in enumerate(document["devices"]):
        device["node_guid"] = device["system_guid"] = f"0200:0000:{number:04x}:{card:04x}"
        device["ports"][0].setdefault("setup", {}).update(
            gid={"family": "IPv4", "index": 3, "address": address(number, card), "subnet": f"10.{card}.0.0/24"},
            gids=[{"index": 3, "address": address(number, card), "type": "RoCE v2"},
                  {"index": 0, "address": f"fe80::{number:x}:{card + 1}", "type": "RoCE v2"}])
    return document


class Cluster:
    """Hosts gpu01 and on, each with a snapshot from before a job and one from after it."""

    def __init__(self, directory, count=8):
        self.directory, self.options, self.reports = directory, [], {}
        self.all = range(1, count + 1)
        self.before = {number: snapshot(number, 0) for number in self.all}
        self.after = {number: snapshot(number, 1) for number in self.all}

    def edit(self, hosts, change, cards=range(CARDS), always=True):
        for number in hosts:
            for document in [self.after[number]] + [self.before[number]] * always:
                for card in cards:
                    change(document["devices"][card])
        return self

    def card(self, hosts, cards=range(CARDS), **keys):
        return self.edit(hosts, lambda device: device.update(keys), cards)

    def port(self, hosts, cards=range(CARDS), always=True, **keys):
        return self.edit(hosts, lambda device: device["ports"][0].update(keys), cards, always)

    def setup(self, hosts, group, **keys):
        return self.edit(hosts, lambda device: device["ports"][0]["setup"].setdefault(group, {}).update(keys))

    def grow(self, hosts, cards, name, count):
        return self.edit(hosts, lambda device: device["ports"][0]["raw"].update({name: count}), cards, False)

    def time_out(self, hosts, cards):
        self.grow(hosts, cards, "hw_counters/local_ack_timeout_err", 500)
        return self.grow(hosts, cards, "hw_counters/req_transport_retries_exceeded", 2)

    def unplug(self, hosts, card, always=False):
        return self.port(hosts, [card], always, state="DOWN", physical_state="Polling")

    def keep_cards(self, hosts, cards):
        """The kernel numbers those that are left from 0."""
        for document in [documents[number] for number in hosts for documents in (self.before, self.after)]:
            document["devices"] = [document["devices"][card] | {"name": f"c{place}"}
                                   for place, card in enumerate(cards)]
        return self

    def forget(self, hosts):
        for number in hosts:
            del self.before[number], self.after[number]
        return self

    def rank(self, number, fails_on=(), waits_for=(), status=12):
        """It has a QP to each other host."""
        qps = [{"device": "c1", "port": 1, "qp": 100 + peer, "address": address(number, 1),
                "peer": {"address": address(peer, 1), "qp": 100 + number},
                "first_error": {"status": status, "at_ns": 10**6 * number} if peer in fails_on else None}
               for peer in self.all if peer != number]
        findings = [{"severity": severity, "kind": kind, "cause": "unknown", "text": "its own", "advice": "Look.",
                     "responder": {"address": address(peer, 1)}}
                    for severity, kind, peers in (("critical", "connections_failed", fails_on),
                                                  ("warning", "request_stalled", waits_for))
                    for peer in peers if peer != number]
        self.reports[number] = {"schema": 1, "host": f"gpu{number:02}", "time_ns": 10**18, "interval_ns": 10**9,
                                "devices": [], "findings": findings, "verbs": qps}
        return self

    def ranks(self, hosts, **trouble):
        for number in hosts:
            self.rank(number, **trouble)
        return self

    def but(self, *numbers):
        return [number for number in self.all if number not in numbers]

    def given(self, *options):
        self.options += options
        return self

    def write(self):
        for name, documents in ("before", self.before), ("after", self.after), ("rank", self.reports):
            for number, document in documents.items():
                (self.directory / f"{name}{number}.json").write_text(json.dumps(document))
        return self

    def check(self):
        return findings_of("check", "--saved", self.write().directory, *self.options)

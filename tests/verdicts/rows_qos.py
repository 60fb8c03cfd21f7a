# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts on PFC and traffic classes. sysfs has no DCB, so that is put into saved snapshots."""

import json
import os
import subprocess

from host import Host
from table import HWCNT, Row

LOSSLESS = {"pfc": "3", "trust": "dscp", "dscp_map": "0-7:0 26:3", "pause": "off"}
LOSSY = {"pfc": "none"}
MILLION = 10**6


def saved(*ports, classes=(), sent=None, earlier=None, change=None):
    """Each port is LOSSLESS but for what is given. The first has the classes, and sent the packets."""
    def run(directory):
        host = Host(directory, len(ports), layer="Ethernet")
        if change:
            change(host)
        shown = subprocess.run([HWCNT, "show", "--json", "--sysfs", directory], capture_output=True, check=True)
        files = directory / "before.json", directory / "now.json"
        for is_now, file in enumerate(files):
            snapshot = json.loads(shown.stdout) | {"time_ns": 10**18 + is_now * 10**9}
            for device, qos in zip(snapshot["devices"], ports):
                device["ports"][0].setdefault("setup", {})["qos"] = LOSSLESS | qos
            first = snapshot["devices"][0]["ports"][0]
            first["setup"]["traffic_classes"] = list(classes)
            if earlier and not is_now:
                first["setup"]["qos"] |= earlier
            if sent:
                first["raw"]["counters/port_xmit_packets"] = first["counters"]["tx_packets"] = is_now * sent["rdma"]
                first["raw"] |= {f"ethtool/tx_prio{n}_packets": is_now * sent.get(n, 0) for n in range(8)}
                if "tcp" in sent:
                    first["raw"]["ethtool/tx_vport_unicast_packets"] = is_now * sent["tcp"]
            file.write_text(json.dumps(snapshot))
        return json.loads(subprocess.run([os.environ["JUDGE_SNAPSHOTS"], *files], stdout=subprocess.PIPE,
                                         check=True).stdout)
    return run


def tree(file, *texts):
    """A card for each text, which is that of the file. None leaves the file out."""
    def run(directory):
        host = Host(directory, len(texts), layer="Ethernet")
        for name, text in zip(host.devices, texts):
            if text is not None:
                host.put(directory, {file.format(name): text})
        return host.check()
    return run


def forced(*texts):
    return tree("class/infiniband/{}/tc/1/traffic_class", *texts)


def cm_default(*texts):
    return tree("kernel/config/rdma_cm/{}/ports/1/default_roce_tos", *texts)


def nccl(tos, priority):
    return {"source": "NCCL_IB_TC", "tos": tos, "priority": priority, "processes": 8, "pid": 42, "command": "train"}


def row(name, severity, fault, look_alike, says):
    return Row(name, "qos_mismatch", severity, "host", fault, look_alike, says)


GLOBAL = "Global tclass=106"
ON_PRIORITY_0 = {"rdma": MILLION, 0: MILLION + 500}

ROWS = [
    row("one port lost PFC; lossy by design", "warning", saved({}, LOSSY, {}, {}), saved(*[LOSSY] * 4),
        '"c1".*none, against 3 on 3 like ports|none, against 3 on 3 like ports.*"c1"'),
    row("one port lost its DSCP map; two storage ports", "warning",
        saved({}, {}, {"dscp_map": "none", "trust": "pcp"}), saved({}, {}, {}, {}, LOSSY, LOSSY), "DSCP map: none"),
    row("one port has global pause; a front-end card", "warning",
        saved(LOSSY, LOSSY, LOSSY | {"pause": "on"}),
        saved({}, {}, LOSSY, change=lambda host: host.set("c2", rate="100 Gb/sec (4X EDR)").put(
            host.devices["c2"], {"board_id": "B"})), "global pause: on"),
    row("two ports differ", "note", saved({}, LOSSY), saved({}, {}), "none, against 3 on c0/1"),
    row("one port has no forced class", "warning", forced(GLOBAL, "", GLOBAL), forced(GLOBAL, None, GLOBAL),
        "forced ToS: none, against 106"),
    row("one port has another default ToS", "warning", cm_default(106, 106, 0), cm_default(106, 106, None),
        "ToS: 0, against 106"),
    row("a job outside the lossless class; in it, or unknown", "warning", saved({}, classes=[nccl(0, 0)]),
        saved({}, classes=[nccl(106, 3), {"source": "unknown", "processes": 1}]),
        r"NCCL_IB_TC of train \(pid 42\) asks for ToS 0"),
    row("the port ignores DSCP; it has no PFC", "warning",
        saved({"trust": "pcp"}, classes=[{"source": "driver", "tos": 106, "priority": 0}]),
        saved({"trust": "pcp"} | LOSSY, classes=[{"source": "driver", "tos": 106, "priority": 0}]),
        r"forces ToS 106 \(DSCP 26\).*trusts PCP"),
    row("the app table has RoCE outside PFC; PFC is for iSCSI", "warning", saved({"roce_priorities": "5"}),
        saved({"roce_priorities": "5", "other_priorities": "3"}), "RoCE priority 5"),
    row("a bond's members differ", "warning", saved({"odd_member": "eth1"}), saved({}), "of eth1"),
    row("pause and PFC together", "note", saved({"pause": "on"}), saved(LOSSY | {"pause": "on"}), "both"),
    row("packets leave on a lossy priority; those are TCP", "warning", saved({}, sent=ON_PRIORITY_0),
        saved({}, sent=ON_PRIORITY_0 | {3: MILLION}), "leave on priority 0, and PFC is only on 3"),
    row("packets leave on a lossy priority; they loop back", "warning", saved({}, sent={"rdma": MILLION, 5: MILLION}),
        saved({}, sent={"rdma": MILLION, 0: 900}), "leave on priority 5"),
    row("packets leave on a lossy priority beside TCP; they loop back beside TCP", "warning",
        saved({}, sent={"rdma": MILLION, "tcp": MILLION, 0: 2 * MILLION}),
        saved({}, sent={"rdma": MILLION, "tcp": MILLION, 0: MILLION}), "about 100%"),
    row("one job of two is outside the lossless class; control messages are", "warning",
        saved({}, sent={"rdma": MILLION, "tcp": 900, 0: MILLION // 2 + 900, 3: MILLION // 2}),
        saved({}, sent={"rdma": MILLION, "tcp": 900, 5: MILLION // 10, 3: MILLION // 10 * 9}), "about 50%"),
    row("packets leave on a lossy priority; PFC came later", "warning", saved({}, sent=ON_PRIORITY_0),
        saved({}, sent=ON_PRIORITY_0, earlier=LOSSY), "leave on priority 0"),
]

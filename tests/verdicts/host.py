# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A host's sysfs, laid out as the kernel does."""

import json
import shutil
import subprocess

from table import HWCNT, findings_of

PMA = ("port_rcv_packets", "port_xmit_packets", "link_downed", "link_error_recovery", "symbol_error",
       "port_rcv_errors", "port_xmit_discards", "local_link_integrity_errors",
       "excessive_buffer_overrun_errors")
HW_COUNTERS = {
    "mlx5_core": ("packet_seq_err", "local_ack_timeout_err", "req_cqe_error", "req_cqe_flush_error",
                  "resp_cqe_error", "resp_cqe_flush_error", "rp_cnp_handled", "rp_cnp_ignored"),
    "efa": ("tx_pkts", "rx_pkts", "rx_drops", "retrans_pkts", "retrans_timeout_events"),
    "bnxt_en": ("tx_pkts", "rx_pkts", "packet_seq_err"),
}


def pcie(width=16, speed=32, max_width=16, max_speed=32):
    return {"current_link_width": width, "current_link_speed": f"{speed:.1f} GT/s PCIe",
            "max_link_width": max_width, "max_link_speed": f"{max_speed:.1f} GT/s PCIe"}


def write(directory, files):
    for name, value in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(f"{value}\n")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


class Host:
    """Starts with cards c0, c1 and so on, each in use and behind a PCIe switch of its own."""

    def __init__(self, root, cards=1, **options):
        self.root, self.options, self.devices = root, [], {}
        (root / "class/infiniband").mkdir(parents=True)
        for number in range(cards):
            self.add_card(f"c{number}", number, **options)

    def bridges(self, slot):
        """The root port, and the switch's upstream and downstream ports."""
        root_port = self.root / f"devices/pci0000:{slot + 1:x}0/0000:{slot + 1:x}0:01.0"
        upstream = root_port / f"0000:{slot + 1:x}1:00.0"
        return root_port, upstream, upstream / f"0000:{slot + 1:x}2:00.0"

    def add_function(self, slot, function=0, driver="mlx5_core", pci_class="0x020700", ids=(0x15b3, 0x1021)):
        for bridge in self.bridges(slot):
            if not bridge.exists():
                write(bridge, pcie() | {"class": "0x060400"})
        path = self.bridges(slot)[2] / f"0000:{slot + 1:x}3:00.{function}"
        write(path, pcie() | {"class": pci_class, "vendor": f"{ids[0]:#06x}", "device": f"{ids[1]:#06x}",
                              "driver_override": "(null)"})
        link(self.root / "bus/pci/devices" / path.name, path)
        if driver:
            link(path / "driver", self.root / "bus/pci/drivers" / driver)
        return path

    def add_card(self, name, slot, function=0, layer="InfiniBand", driver="mlx5_core", board="A"):
        path = self.add_function(slot, function, driver, "0x020700" if layer == "InfiniBand" else "0x020000")
        device = self.devices[name] = path / "infiniband" / name
        write(device, {"board_id": board, "node_guid": f"0200:0000:00{slot:02x}:000{function}",
                       "sys_image_guid": f"0200:0000:00{slot:02x}:0000"})
        link(device / "device", path)
        link(self.root / "class/infiniband" / name, device)
        self.set(name, state="4: ACTIVE", phys_state="5: LinkUp", rate="400 Gb/sec (4X NDR)", link_layer=layer)
        self.count(name, **dict.fromkeys(HW_COUNTERS[driver] + (PMA if driver == "mlx5_core" else ()), 0))
        if driver == "mlx5_core":
            self.count(name, port_rcv_packets=1000)
        if layer == "Ethernet":
            self.set(name, **{"gid_attrs/ndevs/0": f"eth_{name}"})
            self.interface(f"eth_{name}")
        return self

    def add_spare(self, name, slot, function=1, **options):
        """A port that has never had a cable."""
        return self.add_card(name, slot, function, **options).unplug(name).count(name, port_rcv_packets=0)

    def make_virtual(self, name):
        link(self.devices[name] / "device/physfn", "../elsewhere")
        return self

    def add_bond(self, name, *members):
        for member in members:
            self.interface(member, speed=200000, **{"bonding_slave/mii_status": "up"})
        self.interface(f"bond_{name}", **{"bonding/slaves": " ".join(members)})
        return self.set(name, **{"gid_attrs/ndevs/0": f"bond_{name}"})

    def interface(self, name, **files):
        write(self.root / "class/net" / name, {"flags": "0x1003", "carrier": 1, "carrier_down_count": 1} | files)
        return self

    def set(self, name, **files):
        write(self.devices[name] / "ports/1", files)
        return self

    def count(self, name="c0", **counters):
        return self.set(name, **{f"{'counters' if file in PMA else 'hw_counters'}/{file}": value
                                 for file, value in counters.items()})

    def put(self, directory, files):
        write(directory, files)
        return self

    def unplug(self, name, physical="2: Polling"):
        return self.set(name, state="1: DOWN", phys_state=physical, rate="10 Gb/sec (4X SDR)")

    def remove(self, name):
        """As when the driver lets the function go."""
        function = self.devices[name].parents[1]
        (self.root / "class/infiniband" / name).unlink()
        (function / "driver").unlink()
        shutil.rmtree(function / "infiniband")
        return self

    def rename(self, name, new_name):
        classes = self.root / "class/infiniband"
        (classes / name).rename(classes / new_name)
        self.devices[new_name] = self.devices.pop(name)
        return self

    def configure(self, text):
        write(self.root, {"hwcnt.conf": text})
        self.options += ["--config", self.root / "hwcnt.conf"]
        return self

    def save(self, seconds_ago=1, edit=None, **keys):
        """What follows is compared with the host as it is now."""
        shown = subprocess.run([HWCNT, "show", "--json", "--sysfs", self.root], capture_output=True, check=True)
        snapshot = json.loads(shown.stdout) | keys
        snapshot["time_ns"] -= seconds_ago * 10**9
        if edit:
            edit(snapshot)
        write(self.root, {"saved.json": json.dumps(snapshot)})
        self.options += ["--since", self.root / "saved.json"]
        return self

    def check(self):
        return findings_of("check", "--sysfs", self.root, "--interval", "1ms", *self.options)

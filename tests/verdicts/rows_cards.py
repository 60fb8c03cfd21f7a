# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts on a card itself: firmware, heat, PCIe errors, ACS, devlink and memlock."""

import json
import struct
import subprocess

from host import Host, link, write
from rows_hosts import DAY, HOUR, both, row
from table import HWCNT, Row, findings_of

SOURCE_VALIDATION, REDIRECTS, DIRECT_TRANSLATED = 0x01, 0x1d, 0x40
KIB, MIB = 1 << 10, 1 << 20


def function(host, name="c0"):
    return host.devices[name].parents[1]


def firmware(*versions):
    return lambda host: [write(device, {"fw_ver": version})
                         for device, version in zip(host.devices.values(), versions)]


def second_function(host):
    host.add_card("second", 0, 1)


def sensor(degrees, name="c0", number=1, label="asic", **limits):
    files = {"input": int(degrees * 1000), "label": label} | {key: 1000 * value for key, value in limits.items()}
    return lambda host: write(function(host, name) / "hwmon/hwmon3",
                              {f"temp{number}_{key}": value for key, value in files.items()})


def aer(place="c0", bad_tlp=0, advisory=0, timeouts=0, unsupported=0, fatal=0):
    """place is a device, or a level of c0's bridges."""
    def change(host):
        write(function(host, place) if place in host.devices else host.bridges(0)[place], {
            "aer_dev_correctable": f"RxErr 0\nBadTLP {bad_tlp}\nNonFatalErr {advisory}\nHeaderOF 0\n"
                                   f"TOTAL_ERR_COR {bad_tlp + advisory}",
            "aer_dev_nonfatal": f"CmpltTO {timeouts}\nUnsupReq {unsupported}\n"
                                f"TOTAL_ERR_NONFATAL {timeouts + unsupported}",
            "aer_dev_fatal": f"DLP {fatal}\nTOTAL_ERR_FATAL {fatal}"})
    return change


def saved(seconds=1, **keys):
    return lambda host: host.save(seconds, **keys)


def card_under_same_switch(host):
    moved = host.bridges(0)[1] / "0000:12:02.0/0000:15:00.0"
    moved.parent.mkdir()
    function(host, "c1").rename(moved)
    for path, target in ((moved / "infiniband/c1/device", moved),
                         (host.root / "class/infiniband/c1", moved / "infiniband/c1")):
        path.unlink()
        link(path, target)


def config(control):
    """AER comes first, and then ACS."""
    space = bytearray(4096)
    struct.pack_into("<I", space, 0x100, 0x148 << 20 | 1 << 16 | 0x01)
    struct.pack_into("<IHH", space, 0x148, 1 << 16 | 0x0d, 0x5f, control)
    return space


def gpu(own=0, others=0, root=0, slot=0, vendor=0x10de, driver="nvidia"):
    """The controls of ACS on the card's port of the switch, on the GPU's, and on the root port."""
    def change(host):
        port = host.bridges(slot)[1] / f"0000:{slot + 1}2:01.0"
        path = port / f"0000:{slot + 1}4:00.0"
        write(port, {"class": "0x060400"})
        write(path, {"class": "0x030200", "vendor": f"{vendor:#06x}"})
        link(path / "driver", host.root / "bus/pci/drivers" / driver)
        for bridge, control in (host.bridges(0)[2], own), (port, others), (host.bridges(0)[0], root):
            (bridge / "config").write_bytes(config(control))
    return change


def cpu(features):
    return lambda host: write(host.root, {
        "devices/system/cpu/modalias": f"cpu:type:x86,ven0000fam0006mod008F:feature:,0000,{features}"})


def live_row(name, expected, fault, look_alike, says):
    """Only a live kernel has these attributes, so each case is a list of c0's in saved snapshots."""
    def judge(setups):
        def run(directory):
            host = Host(directory / "sys")
            snapshot = json.loads(subprocess.check_output([HWCNT, "show", "--json", "--sysfs", host.root]))
            for number, setup in enumerate(setups):
                snapshot["time_ns"] += 60 * 10**9
                snapshot["devices"][0]["setup"] = setup
                write(directory / "saved", {f"{number}.json": json.dumps(snapshot)})
            return findings_of("check", "--saved", *sorted((directory / "saved").iterdir()))
        return run
    severity, kind, cause = expected.split()
    return Row(name, kind, severity, cause, judge(fault), judge(look_alike), says)


def reporter(name, errors, healthy=True):
    return {"reporters": [{"name": name, "healthy": healthy, "errors": errors, "recoveries": errors}]}


def holder(limit, pinned=0):
    return [{"memlock": [{"pid": 77, "uid": 1000, "limit": limit, "pinned": pinned}]}] * 2


OLD, NEW = "28.9.1000", "28.41.1000"
FIRMWARE, HOT, ERRORS = "warning firmware_mismatch host", "warning overheating host", "warning pcie_errors host"
ACS = "warning acs_enabled host"

ROWS = [
    row("one card's firmware", FIRMWARE, firmware(OLD, NEW, OLD), firmware(OLD, OLD, OLD),
        f"is {NEW}, while 2 cards of its kind have {OLD}", cards=3),
    row("of two cards, the older firmware; and another board", FIRMWARE, firmware(NEW, OLD),
        both(firmware(NEW, NEW), lambda host: host.add_card("storage", 5, board="B"), firmware(NEW, NEW, OLD)),
        f"is {OLD}, while 1 card", cards=2),
    row("firmware of a card with two functions; and an unused card", FIRMWARE,
        both(second_function, firmware(OLD, NEW, OLD)),
        both(lambda host: host.add_spare("spare", 5, 0, board="A"), firmware(NEW, NEW, OLD),
             lambda host: host.configure("[device spare]\nexpect = unused")), cards=2),

    row("a card near its limit", HOT, sensor(104, crit=105), sensor(92, crit=105), "104 C .asic.*105 C"),
    row("a card at its limit; and a sensor that is not there", "critical overheating host",
        sensor(105, crit=105), sensor(8191, crit=105)),
    row("a card's own warning", HOT, sensor(96, max=95, crit=110), sensor(104, max=105, crit=115)),
    row("a hot card with no limit", HOT, sensor(104, crit=0), sensor(85, crit=0), "states no limit"),
    row("a hot card with two functions", HOT,
        both(second_function, sensor(104), sensor(103, "second")), both(second_function, sensor(60))),
    row("a module's heat, as the card reads it", "warning overheating module",
        both(sensor(60), sensor(76, number=2, label="Module0", crit=75)),
        both(sensor(60), sensor(72, number=2, label="Module0", crit=75))),

    row("many PCIe errors since the boot", ERRORS, aer(bad_tlp=96000), aer(bad_tlp=300),
        "the card at 0000:13:00.0 had PCIe errors since the boot: 96000 correctable"),
    row("PCIe errors that software causes", ERRORS, aer(bad_tlp=96000, advisory=5),
        both(aer(), saved(), aer(advisory=96000, unsupported=9)), ": 96000 correctable"),
    row("PCIe errors that have stopped", ERRORS, both(aer(bad_tlp=96000), saved(HOUR)),
        both(aer(bad_tlp=96000), saved(2 * DAY))),
    row("PCIe errors grow on the root port", ERRORS, both(aer(0, 7), saved(60), aer(0, 57)),
        both(aer(0, 7), saved(DAY), aer(0, 57)), "the bridge 0000:10:01.0 .* in 60 s: 50 correctable"),
    row("PCIe errors since a reboot; and a snapshot without them", ERRORS,
        both(aer(bad_tlp=50), saved(60, boot_id="earlier"), aer(bad_tlp=50)), both(saved(60), aer(bad_tlp=50))),
    row("a lost PCIe transaction", ERRORS, both(aer(), saved(DAY), aer(timeouts=1)), aer(timeouts=1), "1 non-fatal"),
    row("a fatal PCIe error", "critical pcie_errors host", both(aer(2), saved(2 * DAY), aer(2, fatal=1)),
        both(aer(2, fatal=1), saved(2 * DAY))),
    row("PCIe errors above two cards", ERRORS, both(card_under_same_switch, aer(1, 96000)),
        both(card_under_same_switch, aer(1, 3)), cards=2),
    row("PCIe errors on both functions of a card", ERRORS,
        both(second_function, aer("c0", 96000), aer("second", 96001)),
        both(aer("c0", 96000), lambda host: host.configure("[device c0]\nlimit_pcie_errors = 1000"))),

    row("ACS on the card's port", ACS, gpu(own=REDIRECTS), gpu(own=SOURCE_VALIDATION, root=REDIRECTS),
        "GPU 0000:14:00.0 .* on 0000:12:00.0\""),
    row("ACS on the GPU's port; and a GPU elsewhere", ACS, gpu(others=REDIRECTS),
        gpu(own=REDIRECTS, others=REDIRECTS, slot=1), "on 0000:12:01.0\""),
    row("ACS in a virtual machine", ACS, both(gpu(REDIRECTS), cpu("009E")), both(gpu(REDIRECTS), cpu("009F"))),
    row("ACS and a guest's GPU", ACS, gpu(REDIRECTS, vendor=0x1002), gpu(REDIRECTS, driver="vfio-pci")),
    row("ACS and a BMC's display", ACS, gpu(REDIRECTS, REDIRECTS), gpu(REDIRECTS, vendor=0x1a03)),
    row("ACS and translated requests", ACS, gpu(REDIRECTS), gpu(REDIRECTS | DIRECT_TRANSLATED)),

    live_row("firmware that has not recovered", "critical device_failed host",
             [reporter("fw_fatal", 1, healthy=False)] * 2, [reporter("fw_fatal", 1)] * 2, "has not recovered"),
    live_row("a health reporter's new error", "warning device_failed host",
             [reporter("fw", 1), reporter("fw", 3)], [{}, reporter("fw", 3)], "fw had 2 errors in 60 s"),
    live_row("an old kernel's memlock", "warning memlock_low host", holder(64 * KIB), holder(8 * MIB),
             "process 77 has pinned 0 of 64 KiB"),
    live_row("memlock that is used up", "warning memlock_low host", holder(1024 * MIB, 1000 * MIB),
             holder(1024 * MIB, 100 * MIB), "1024000 of 1048576"),
    live_row("a new kernel's memlock", "note memlock_low host", holder(8 * MIB), holder(1024 * MIB), "8192 KiB"),
]

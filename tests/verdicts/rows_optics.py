# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts on modules and FEC. sysfs has neither, so they are put into saved snapshots."""

import json
import os
import subprocess

from host import Host
from table import HWCNT, Row

SECONDS = 10
BITS = 400 * 10**9 * SECONDS
LIMITS = {"temperature": (75, -5, 70, 0), "voltage": (3.63, 2.97, 3.465, 3.135),
          "rx_power": (3.5, 0.1, 2.5, 0.16), "tx_power": (3.5, 0.2, 2.5, 0.4), "bias": (130, 10, 120, 15)}
LIMIT_NAMES = ("high_alarm", "low_alarm", "high_warning", "low_warning")


def setup(rx_power=(1.2,) * 4, tx_power=(1.5,) * 4, bias=(40,) * 4, bins=None, link=None, **module):
    own = {"interface": "eth_c0"}
    limits = {f"{monitor}_{name}": value for monitor, values in LIMITS.items()
              for name, value in zip(LIMIT_NAMES, values)}
    return {
        "link": [own | {"is_up": True, "carrier_changes": 1, "corrected_bits": 0} | (link or {})],
        "module": [own | {"part": "X1", "serial": "S42", "temperature": 45, "voltage": 3.3} | limits | module],
        "module_lane": [own | {"lane": lane, "rx_power": rx, "tx_power": tx, "bias": current}
                        for lane, (rx, tx, current) in enumerate(zip(rx_power, tx_power, bias), 1)],
        "fec_histogram": [own | {"min_errors": errors, "max_errors": errors, "codewords": count}
                          for errors, count in ({15: 0} | (bins or {})).items()],
    }


def case(before=None, change=None, **now):
    """The port was as it is now, unless before says otherwise."""
    def run(directory):
        host = Host(directory, 2, layer="Ethernet")
        files = directory / "before.json", directory / "now.json"
        for number, (file, facts) in enumerate(zip(files, (now if before is None else before, now))):
            if number and change:
                change(host)
            shown = subprocess.run([HWCNT, "show", "--json", "--sysfs", directory], capture_output=True, check=True)
            snapshot = json.loads(shown.stdout) | {"time_ns": 10**18 + number * SECONDS * 10**9}
            snapshot["devices"][0]["ports"][0].setdefault("setup", {}).update(setup(**facts))
            file.write_text(json.dumps(snapshot))
        return json.loads(subprocess.run([os.environ["JUDGE_SNAPSHOTS"], *files], stdout=subprocess.PIPE,
                                         check=True).stdout)
    return run


def row(name, expected, fault, look_alike, says):
    severity, kind, cause = expected.split()
    return Row(name, kind, severity, cause, fault, look_alike, says)


def unplug(host):
    host.unplug("c0").interface("eth_c0", carrier=0)


def down(reason, **facts):
    return case({}, unplug, link={"is_up": False, "down_reason": reason}, **facts)


DARK = (0.0001,) * 4
NO_RX_LIMITS = {f"rx_power_{name}": 0 for name in LIMIT_NAMES}

ROWS = [
    row("dim light; lanes that the link does not use", "warning optics_degraded cable",
        case(rx_power=(0.15, 0.14, 0.2, 0.2)),
        case(rx_power=(1.2, 1.2, 0.0001, 0.003), tx_power=(1.5, 1.5, 0.001, 0), bias=(40, 40, 0.1, 0)),
        r"X1, serial S42\) has a received power of -8.2 dBm on lane 1, below its warning limit of -8.0 dBm "
        r"\(lanes 1, 2 are"),
    row("light below the alarm; limits that were never filled in", "critical optics_degraded cable",
        case(rx_power=(1.2, 1.2, 0.05, 1.2), age=240), case(**NO_RX_LIMITS), "as read 240 s ago.* on lane 3"),
    row("one weak lane; the spread that the standard allows", "warning optics_degraded cable",
        case(rx_power=(1.2, 1.2, 1.2, 0.3), **NO_RX_LIMITS), case(rx_power=(1.2, 1.2, 1.2, 0.5)),
        "-5.2 dBm on lane 4, against 0.8 dBm on its other lanes"),
    row("the light has faded; another module", "warning optics_degraded cable",
        case({}, rx_power=(0.5,) * 4), case({"serial": "S41"}, rx_power=(0.5,) * 4), "against 0.8 dBm before"),
    row("a weak laser; one that is not measured", "warning optics_degraded module",
        case(tx_power=(0.3,) * 4), case(tx_power=(0,) * 4, bias=(0,) * 4), "transmitted power"),
    row("the bias has risen; a warmer day", "warning optics_degraded module",
        case({}, bias=(40, 65, 40, 40)), case({}, bias=(48,) * 4, temperature=60), "65.0 mA on lane 2"),
    row("a low supply", "warning optics_degraded unknown", case(voltage=3.1), case(voltage=3.2), "3.10 V"),
    row("a hot module; one that is made for it", "critical overheating module", case(temperature=76),
        case(temperature=76, temperature_high_alarm=90, temperature_high_warning=85), "76.0 C, above its alarm"),
    row("dim light explains the flaps and the errors", "warning optics_degraded cable",
        case({}, lambda host: host.interface("eth_c0", carrier_down_count=2), rx_power=(0.15,) * 4,
             pre_fec_ber=1e-4), case(), "also, .*went down.*before FEC"),
    row("many corrected bits; the usual ones of PAM4", "warning fec_errors cable",
        case({}, link={"corrected_bits": BITS * 3 // 10**5}), case({}, link={"corrected_bits": BITS // 10**6}),
        "ratio of 3.0e-05 before FEC in 10 s"),
    row("corrected bits; those of a link that was training", "warning fec_errors cable",
        case({}, link={"corrected_bits": BITS // 10**4}),
        case({}, link={"corrected_bits": BITS // 10**4, "carrier_changes": 3}), "1.0e-04"),
    row("codewords near the end of the histogram; old ones", "warning fec_errors cable",
        case({"bins": {12: 5}}, bins={12: 7, 13: 1}), case({"bins": {12: 5}}, bins={8: 3, 12: 5}),
        r"10 or more bad symbols, of the 15 that FEC can mend: \+3"),
    row("the module counts many errors; a coherent one", "warning fec_errors cable",
        case(pre_fec_ber=2e-4), case(pre_fec_ber=2e-3, rx_power=(1,)), "reports a bit error ratio of 2.0e-04"),
    row("down, with no light", "critical port_down cable", down("autonegotiation failed", rx_power=DARK),
        case(), "the driver says that autonegotiation failed; the module .* reports no incoming light"),
    row("down, for lack of power", "critical port_down host",
        down("the module needs more power than the card can give", tx_power=DARK), case(), "more power"),
]

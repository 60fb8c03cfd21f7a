# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt check: quiet on a healthy host of each vendor, and right about each planted fault."""

import json
import select
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from harness import HWCNT, SHARED_DATA, Exporter, OpenWatch, TreeTest, hwcnt, needs_shared_data

# The common name that each fault makes grow, and the kind of finding.
FAULTS = {
    "link_downs": "link_flapping",
    "link_recoveries": "link_retraining",
    "link_integrity_errors": "link_retraining",
    "symbol_errors": "symbol_errors",
    "fec_uncorrected": "symbol_errors",
    "rx_errors": "crc_errors",
    "icrc_errors": "icrc_errors",
    "tx_discards": "discards",
    "rx_discards": "discards",
    "buffer_overruns": "buffer_overruns",
    "pause_storms": "pause_storm",
    "out_of_sequence": "resends",
    "seq_nak_received": "resends",
    "implied_nak": "resends",
    "duplicate_requests": "resends",
    "retransmitted_packets": "resends",
    "adaptive_retransmits": "resends",
    "ack_timeouts": "timeouts",
    "retries_exceeded": "connections_failed",
    "out_of_buffer": "receiver_not_ready",
    "rnr_nak_received": "receiver_not_ready",
    "rnr_retries_exceeded": "connections_failed",
    "remote_access_errors": "access_errors",
    "responder_access_errors": "access_errors",
    "cnp_ignored": "cnp_ignored",
}


class HealthTest(TreeTest):
    def check(self, *arguments):
        result = hwcnt("check", "--json", "-i", "1ms", "--sysfs", self.root, *arguments)
        self.assertEqual(result.stderr, "")
        return result.returncode, json.loads(result.stdout)["findings"]

    def assert_finds(self, expected, *arguments):
        """Each of expected is "SEVERITY DEVICE KIND". Returns their texts."""
        status, findings = self.check(*arguments)
        self.assertEqual([f"{f['severity']} {f['device']} {f['kind']}" for f in findings], expected)
        worst = expected[0].split()[0] if expected else "note"
        self.assertEqual(status, ["note", "warning", "critical"].index(worst))
        return " ".join(finding["text"] for finding in findings)

    def add_card(self, name, address=None, link="InfiniBand", **pci):
        self.add_port(name, pma={"port_rcv_packets": 0, "link_downed": 0, "symbol_error": 0},
                      packet_seq_err=0)
        self.put(f"{name}/hca_type", "MT4129")
        self.put(f"{name}/ports/1/link_layer", link)
        if address:
            function = self.root / "devices" / f"slot{address[:-2]}" / f"0000:{address}"
            function.mkdir(parents=True)
            self.put(f"{name}/device", function)
            files = {"current_link_width": 16, "max_link_width": 16,
                     "current_link_speed": "16.0 GT/s PCIe", "max_link_speed": "16.0 GT/s PCIe"}
            for file, value in (files | pci).items():
                (function / file).write_text(f"{value}\n")

    def add_cards(self, count):
        for number in range(count):
            self.add_card(f"c{number}", f"{number + 16:x}:00.0")

    def unplug(self, name):
        self.put(f"{name}/ports/1/state", "1: DOWN")
        self.put(f"{name}/ports/1/phys_state", "2: Polling")
        self.put(f"{name}/ports/1/rate", "10 Gb/sec (4X SDR)")

    def configure(self, text):
        path = self.root / "hwcnt.conf"
        path.write_text(text)
        return "--config", path

    def since(self, seconds=0):
        """The options that compare with the tree as it is now, as if that were a while ago."""
        path = self.save("before")
        snapshot = json.loads(path.read_text())
        snapshot["time_ns"] -= int(seconds * 10**9)
        path.write_text(json.dumps(snapshot))
        return "--since", path


class Counters(HealthTest):
    def sources(self):
        """Yields each common name with a driver and the raw names that give it there."""
        for definition in json.loads(self.output("explain", "--json"))["counters"]:
            for source in definition["sources"]:
                if all(raw.startswith(("hw_counters/", "counters/")) for raw in source["raw"]):
                    yield definition["name"], source["driver"], source["raw"]

    def add_vendor(self, name, driver):
        self.add_port(name, driver={"any": "mlx5", "rxe": None}.get(driver, driver))
        self.put(f"{name}/ports/1/link_layer", "InfiniBand" if driver == "any" else "Ethernet")
        if driver == "rxe":
            for file in "sent_pkts", "rcvd_pkts":
                self.put(f"{name}/ports/1/hw_counters/{file}", 1)

    def test_old_errors_and_new_traffic_are_healthy_on_every_vendor(self):
        sources = list(self.sources())
        for _, driver, raws in sources:
            if not (self.devices / driver).exists():
                self.add_vendor(driver, driver)
            for raw in raws:
                self.put(f"{driver}/ports/1/{raw}", 7)
        since = self.since()
        for name, driver, raws in sources:
            if name.endswith(("_bytes", "x_packets")) or name in ("cnp_sent", "ecn_marked"):
                self.put(f"{driver}/ports/1/{raws[0]}", 10**4 if name == "ecn_marked" else 10**6)
        self.assertGreater(len(list(self.devices.iterdir())), 10)
        self.assert_finds([])
        self.assert_finds([], *since)

    def test_each_fault_is_found_through_each_source(self):
        planted = {}
        for number, (name, driver, raws) in enumerate(self.sources()):
            if name in FAULTS:
                planted[f"{driver}_{number}"] = name, raws
                self.add_vendor(f"{driver}_{number}", driver)
                for raw in raws:
                    self.put(f"{driver}_{number}/ports/1/{raw}", 0)
        since = self.since()
        for device, (name, raws) in planted.items():
            self.put(f"{device}/ports/1/{raws[0]}", 14 if "link_integrity" in name else 200)
        findings = self.check(*since)[1]
        self.assertGreater(len(planted), 80)
        for device, (name, raws) in planted.items():
            own = [finding for finding in findings if finding["device"] == device]
            with self.subTest(device=device, raws=raws):
                self.assertIn(FAULTS[name], [f["kind"] for f in own])
                self.assertRegex(" ".join(f["text"] for f in own), rf"{name} \+(200|14)\b")
                self.assertTrue(all(f["advice"] and f["port"] == 1 for f in own))

    def test_a_limit_is_a_rate_over_a_long_time(self):
        self.add_cards(1)
        moment, day = self.since()[1].read_text(), self.since(86400)
        self.put("c0/ports/1/counters/symbol_error", 2800)
        self.assert_finds(["note c0 symbol_errors"], *day)
        self.put("c0/ports/1/counters/symbol_error", 2900)
        self.assert_finds(["critical c0 symbol_errors"], *day)
        day[1].write_text(moment)
        self.put("c0/ports/1/counters/symbol_error", 9)
        self.assert_finds([], *day)
        for errors, severity in (119, "warning"), (120, "critical"):
            self.put("c0/ports/1/counters/symbol_error", errors)
            self.assert_finds([f"{severity} c0 symbol_errors"], *day)

    def test_rare_loss_in_heavy_traffic_matters_only_if_a_limit_says_so(self):
        self.add_cards(1)
        since = self.since()
        self.put("c0/ports/1/counters/port_rcv_packets", 10**7)
        self.put("c0/ports/1/hw_counters/packet_seq_err", 50)
        self.assert_finds([], *since)
        for limit, expected in (50, ["warning c0 resends"]), (51, []), ("off", []):
            self.assert_finds(expected, *since, *self.configure(f"[device c*]\nlimit_resends={limit}"))

    def test_a_flap_stays_one_however_long_ago(self):
        self.add_cards(1)
        since = self.since(86400 * 30)
        for downs, severity in (1, "warning"), (3, "critical"):
            self.put("c0/ports/1/counters/link_downed", downs)
            self.assert_finds([f"{severity} c0 link_flapping"], *since)

    def test_an_interval_has_no_exponent(self):
        self.add_cards(1)
        since = self.since(99.5)
        self.put("c0/ports/1/counters/link_downed", 1)
        self.assertRegex(self.assert_finds(["warning c0 link_flapping"], *since), r"in \d+ s$")

    def test_a_reset_is_no_fault(self):
        self.add_cards(1)
        self.put("c0/ports/1/counters/symbol_error", 5000)
        since = self.since()
        self.put("c0/ports/1/counters/symbol_error", 0)
        self.assert_finds([], *since)

    def test_a_saturated_counter_is_not_healthy(self):
        self.add_cards(1)
        self.put("c0/ports/1/counters/link_downed", 255)
        self.assertIn("link_downs at 255", self.assert_finds(["warning c0 counter_saturated"]))

    def test_an_unknown_counter_that_grows_is_told(self):
        self.add_cards(1)
        for name in "novel_drops", "novel_things":
            self.put(f"c0/ports/1/hw_counters/{name}", 5)
        since = self.since()
        self.assert_finds([], *since)
        for name, severity in ("novel_things", "note"), ("novel_drops", "warning"):
            self.put(f"c0/ports/1/hw_counters/{name}", 9)
            self.assertIn(f"{name} +4", self.assert_finds([f"{severity} c0 unknown_counter"], *since))


class Links(HealthTest):
    def test_an_uncabled_second_port_and_a_vf_are_not_blamed(self):
        self.add_cards(4)
        for number in range(4):
            self.add_card(f"second{number}", f"{number + 16:x}:00.1")
            self.unplug(f"second{number}")
        for name in "vf0", "vf1":
            self.add_card(name, f"10:01.{name[-1]}", current_link_width=0)
            self.put(f"{name}/device/physfn", Path("../0000:10:00.0"))
        self.put("vf0/ports/1/rate", "25 Gb/sec (1X EDR)")
        since = self.since()
        self.unplug("vf1")
        self.assertEqual(self.read("check", *since), "OK: 5 RDMA ports healthy, 5 unused\n")
        shutil.rmtree(self.devices / "vf0")
        self.assert_finds([], *since)

    def test_each_reason_for_which_a_port_should_be_up(self):
        self.add_cards(2)
        since = self.since()
        self.unplug("c1")
        self.assertIn("cannot tell", self.assert_finds(["note c1 port_down"]))
        down = ["critical c1 port_down"]
        self.assertIn("DOWN (Polling), and it was active", self.assert_finds(down, *since))
        self.assertIn("expected", self.assert_finds(down, *self.configure("[device c*]\nexpect=up")))
        self.assertIn("no other port", self.assert_finds(down, "c1"))
        self.add_card("c2", "20:00.0")
        self.assertIn("most cards like it", self.assert_finds(down))
        self.put("c1/ports/1/counters/port_rcv_packets", 1)
        self.assertIn("has been in use", self.assert_finds(down))
        self.assert_finds([], *self.configure("[device c*]\nexpect=up\n[device c1/1]\nexpect=unused"))

    def test_only_the_uplink_of_a_switch_has_a_cable(self):
        for port in 1, 2, 3:
            self.add_port("a", port, driver="mlx5_core" if port == 1 else None, out_of_buffer=0)
        self.put("a/hw_counters/out_of_buffer", 0)
        since = self.since()
        self.unplug("a")
        self.assert_finds([], *since)
        self.put("a/ports/3/state", "1: DOWN")
        self.assertEqual([(f["port"], f["kind"]) for f in self.check(*since)[1]], [(3, "port_down")])

    def test_a_port_with_no_subnet_manager(self):
        self.add_cards(2)
        self.put("c1/ports/1/state", "2: INIT")
        self.assertIn("subnet manager", self.check()[1][0]["advice"])

    def test_rate_and_width(self):
        self.add_cards(4)
        self.add_card("storage", "40:00.0", link="Ethernet")
        self.put("storage/ports/1/rate", "25 Gb/sec (1X EDR)")
        self.put("c3/ports/1/rate", "100 Gb/sec (2X HDR)")
        self.assert_finds([])
        since = self.since()
        self.put("c1/ports/1/rate", "25 Gb/sec (1X EDR)")
        self.put("c2/ports/1/rate", "40 Gb/sec (4X QDR)")
        found = ["warning c1 link_narrow", "warning c2 link_slow"]
        self.assertRegex(self.assert_finds(found), "1X at 25 Gb/s, and its twins have 4X.* 100 Gb/s")
        self.assert_finds([], *since, *self.configure("[device c?]\nexpect_rate = 25 Gb/s"))
        self.assertIn("40 Gb/s, and had 100 Gb/s", self.assert_finds(found[1:], *since, "c2"))
        self.assert_finds(["critical c0 link_slow"], "c0", *self.configure("[device *]\nexpect_rate=200G"))
        self.assert_finds(["critical c3 link_narrow"], "c3", *self.configure("[device *]\nexpect_width=4X"))

    def test_one_faster_port_does_not_make_the_others_slow(self):
        self.add_cards(3)
        self.put("c1/ports/1/rate", "200 Gb/sec (4X HDR)")
        self.assert_finds([])

    def test_pcie(self):
        self.add_card("a", "10:00.0", current_link_width=8)
        self.add_card("a2", "10:00.1", current_link_width=8)
        self.add_card("b", "11:00.0", current_link_speed="8.0 GT/s PCIe")
        self.add_card("c", "12:00.0", current_link_speed="Unknown", current_link_width=255)
        text = self.assert_finds(["warning a pcie_degraded", "warning b pcie_degraded"])
        self.assertIn("x8 at 16 GT/s, and the card can do x16 at 16 GT/s", text)
        (self.root / "devices/slot10:00/max_link_width").write_text("8\n")
        (self.root / "devices/slot11:00/max_link_speed").write_text("8.0 GT/s PCIe\n")
        self.assertIn("slot", self.assert_finds(["warning a pcie_degraded", "note b pcie_degraded"]))
        self.assert_finds(["critical b pcie_degraded"], *self.configure(
            "[device a*]\nexpect_pcie_width = x8\n[device b]\nexpect_pcie_speed = 16 GT/s"))

    def test_a_vf_does_not_hide_the_pcie_link_of_its_card(self):
        self.add_card("mlx5_2", "10:00.2")
        self.put("mlx5_2/device/physfn", Path("../0000:10:00.0"))
        self.add_card("mlx5_bond_0", "10:00.0", current_link_width=4)
        self.assert_finds(["warning mlx5_bond_0 pcie_degraded"])

    def test_a_card_that_has_vanished(self):
        self.add_cards(2)
        since = self.since()
        shutil.rmtree(self.devices / "c1")
        self.assert_finds([])
        gone = ["critical c1 device_missing"]
        self.assert_finds(gone, *since)
        self.assert_finds(gone, *since, "c1")
        for arguments in (), since:
            self.assert_finds(gone, *arguments, *self.configure("[device c1]\nexpect = up"))
        count = self.configure("[device c*]\nexpect_ports = 2")
        self.assertIn("1, of 2", self.assert_finds(["critical c* device_missing"], *count))
        self.assert_finds([], *count, "c0")


class Command(HealthTest):
    def assert_unknown(self, cause, *arguments):
        result = hwcnt("check", "--sysfs", self.root, *arguments)
        self.assertEqual(result.returncode, 3)
        self.assertRegex(result.stdout, "^UNKNOWN: ")
        self.assertRegex(result.stdout + result.stderr, cause)

    def test_what_cannot_be_told_is_not_a_verdict(self):
        self.assert_unknown("no RDMA port")
        self.add_cards(1)
        self.assert_unknown("unrecognized option", "--bogus")
        self.assert_unknown("no RDMA device or port matches", "-i", "1ms", "c9")
        self.assert_unknown("No such file", "--since", self.root / "absent")
        self.assert_unknown("later time", *self.since(-3600))
        for line, cause in (
            ("expect = maybe", ":2: expect: 'maybe' is not up or unused"),
            ("expect_rate = 400 Mb/s", "not a rate in Gb/s"),
            ("expect_width = 1.5", "not a number of lanes"),
            ("limit_resends = 0", "not off or a number above 0"),
            ("limit_port_down = 3", "all that this takes"),
            ("limit_everything = 3", "unknown key"),
            ("expect = up\nEXPECT = up", ":3: EXPECT is on line 2 too"),
            ("[interface eth0]\nexpect = up", r"belongs under \[device"),
        ):
            self.assert_unknown(cause, *self.configure(f"[device *]\n{line}\n"))
        for directory in "counters", "hw_counters":
            shutil.rmtree(self.devices / "c0/ports/1" / directory)
        self.assert_unknown("1 RDMA port cannot be judged(.|\n)*namespace", "-i", "1ms")

    def test_a_port_whose_every_counter_fails_is_not_healthy(self):
        self.add_cards(2)
        for file in self.devices.glob("c1/ports/1/*counters/*"):
            file.write_text("garbage\n")
        self.assert_unknown("1 RDMA port cannot", "-i", "1ms")

    def test_a_snapshot_that_lacks_a_port_proves_nothing_of_it(self):
        self.add_cards(2)
        path = self.root / "part.json"
        for selection, count in (["c0"], 1), (["-c", "rx_packets"], 2):
            path.write_text(self.read("show", "--json", *selection))
            self.assert_unknown(f"{count} RDMA ports? cannot(.|\n)*earlier snapshot", "--since", path)

    def test_a_wrong_line_hides_no_fault_and_costs_no_other_line(self):
        self.add_cards(3)
        self.unplug("c2")
        config = self.configure("[device *]\nexpekt = up\n[device c2]\nexpect = unused\n")
        self.assert_unknown("unknown key 'expekt'", "-i", "1ms", *config)
        self.put("c1/ports/1/state", "2: INIT")
        for options, status in ((), 2), (("--fail-on", "critical"), 1):
            result = hwcnt("check", "--sysfs", self.root, "-i", "1ms", *config, *options)
            self.assertEqual(result.returncode, status)
            self.assertRegex(result.stdout, "^CRITICAL: c1/1: [^\n]*link\n")
            self.assertIn("expekt", result.stderr)

    def test_a_snapshot_from_the_future_hides_no_fault(self):
        self.add_cards(2)
        since = self.since(-3600)
        self.unplug("c1")
        self.assertEqual(hwcnt("check", "--sysfs", self.root, "-i", "1ms", *since).returncode, 2)

    def test_a_host_on_which_nothing_works_fails(self):
        self.assertEqual(hwcnt("check", "--sysfs", self.root, "--fail-on", "critical").returncode, 1)
        self.add_cards(1)
        self.assert_unknown("no RDMA port is in use", "-i", "1ms", *self.configure("[device *]\nexpect=unused"))

    def test_the_same_fault_on_several_ports_is_folded_in_text_alone(self):
        self.add_cards(7)
        for number in range(6):
            self.put(f"c{number}/ports/1/state", "2: INIT")
        self.assertEqual(len(self.check()[1]), 6)
        lines = hwcnt("check", "--sysfs", self.root, "-i", "1ms").stdout.splitlines()
        self.assertEqual(lines[0], "CRITICAL: c0/1, c1/1, c2/1, c3/1 and 2 more ports: "
                                   "the port is INIT, and it has a link")
        self.assertRegex(lines[1], "^critical  c0/1, .*c5/1  port_down: ")
        self.assertEqual(len(lines), 3)

    def test_another_hosts_snapshot_is_not_compared(self):
        self.add_cards(3)
        for number in range(3):
            self.put(f"c{number}/node_guid", f"0200:0000:0000:010{number}")
        since = self.since()
        shutil.rmtree(self.devices / "c2")
        for number in range(2):
            self.put(f"c{number}/node_guid", f"0200:0000:0000:020{number}")
        self.put("c0/ports/1/counters/symbol_error", 500)
        self.assert_unknown("another host(.|\n)*GUID", "-i", "1ms", *since)
        port = json.loads(hwcnt("diff", "--json", since[1], self.save("now")).stdout)["devices"][0]["ports"][0]
        self.assertEqual(port["counters"], {})
        self.assertIn("another host's", port["unavailable"]["counters/symbol_error"])

    def test_an_old_snapshot_does_not_dilute_what_happens_now(self):
        self.add_cards(1)
        since = self.since(30 * 86400)
        self.put("c0/ports/1/counters/symbol_error", 60000)
        self.assertIn("+60000 in 30 days", self.assert_finds(["note c0 symbol_errors"], *since))
        counter = self.devices / "c0/ports/1/counters/symbol_error"
        watch = OpenWatch(counter)
        check = subprocess.Popen([HWCNT, "check", "--sysfs", self.root, "-i", "2s", *since],
                                 stdout=subprocess.PIPE, text=True)
        select.select([watch.fd], [], [])
        check.send_signal(signal.SIGSTOP)
        watch.stop()
        self.put(counter, 60050)
        check.send_signal(signal.SIGCONT)
        self.assertRegex(check.communicate()[0], r"^WARNING: c0/1: .*symbol_errors \+50 in")

    def test_the_first_line_stands_alone(self):
        self.add_cards(3)
        self.put("c1/ports/1/rate", "25 Gb/sec (1X EDR)")
        run = lambda *options: hwcnt("check", "--sysfs", self.root, "-i", "1ms", *options)
        self.assertEqual([run("--fail-on", level).returncode for level in ("warning", "critical")], [1, 0])
        self.unplug("c2")
        self.assertEqual(run("--fail-on", "critical").returncode, 1)
        lines = run().stdout.splitlines()
        self.assertRegex(lines[0], r"^CRITICAL: c2/1: the port is DOWN .* \(and 1 more\)$")
        self.assertRegex(lines[2], "^ +Likely the cable. Check the cable")

    def test_a_name_stays_text(self):
        self.add_card("a\x1b[2J")
        self.unplug("a\x1b[2J")
        self.assertIn(r"CRITICAL: a\x1b[2J/1:", hwcnt("check", "--sysfs", self.root, "-i", "1ms").stdout)

    def test_a_snapshot_of_the_first_release_serves(self):
        before = Path(__file__).with_name("schema1-before.json")
        names = [device["name"] for device in json.loads(before.read_text())["devices"]]
        self.assert_finds([f"critical {name} device_missing" for name in names], "--since", before)


class Differences(HealthTest):
    def diff(self, before, *options):
        return self.output("diff", *options, before, self.save("after"))

    def test_a_snapshot_has_its_host_and_its_boot(self):
        self.add_cards(1)
        snapshot = self.snapshot()
        self.assertEqual((snapshot["host"], snapshot["boot_id"]), (
            socket.gethostname(), Path("/proc/sys/kernel/random/boot_id").read_text().strip()))

    def test_a_reset_puts_its_companions_in_doubt(self):
        self.add_cards(1)
        for file, value in ("counters/port_rcv_packets", 9000), ("counters/symbol_error", 500), (
                "hw_counters/packet_seq_err", 7):
            self.put(f"c0/ports/1/{file}", value)
        before = self.save("before")
        for file, value in ("counters/port_rcv_packets", 10), ("counters/symbol_error", 505), (
                "hw_counters/packet_seq_err", 8):
            self.put(f"c0/ports/1/{file}", value)
        self.assertRegex(self.diff(before), r"symbol_errors +5 to 505 +- +events +may have been reset")
        port = json.loads(self.diff(before, "--json"))["devices"][0]["ports"][0]
        self.assertEqual(port["at_most"], {"counters/symbol_error": 505, "symbol_errors": 505})
        self.assertEqual((port["counters"]["symbol_errors"], port["raw"]["counters/symbol_error"]), (5, 5))
        self.assertIn("counters/symbol_error", port["reset"])
        self.assertNotIn("symbol_errors", port["rates"])
        self.assertIn("seq_nak_received", port["rates"])

    def test_a_reboot_resets_what_the_driver_counts(self):
        self.add_cards(1)
        self.put("c0/ports/1/hw_counters/packet_seq_err", 2**32 - 5)
        self.put("c0/ports/1/hw_counters/out_of_buffer", 3)
        before = self.save("before")
        before.write_text(json.dumps(json.loads(before.read_text()) | {"boot_id": "earlier"}))
        self.put("c0/ports/1/hw_counters/packet_seq_err", 1)
        self.put("c0/ports/1/hw_counters/out_of_buffer", 4)
        counters = json.loads(self.diff(before, "--json"))["devices"][0]["ports"][0]["counters"]
        self.assertEqual((counters["seq_nak_received"], counters["out_of_buffer"]), (1, 4))

    def test_rates_and_pcie_links_are_changes_too(self):
        self.add_cards(1)
        self.put("c0/ports/1/rate", "400 Gb/sec (4X NDR)")
        before = self.save("before")
        self.put("c0/ports/1/rate", "100 Gb/sec (4X EDR)")
        self.put("c0/device/current_link_width", 8)
        self.assertRegex(self.diff(before),
                         r"c0 +pcie +x16 at 16 GT/s +x8 at 16 GT/s\nc0/1 +rate +400 Gb/s +100 Gb/s\n$")
        self.assertEqual(json.loads(self.diff(before, "--json"))["changes"][1], {
            "device": "c0", "port": 1, "name": "rate", "before": "400 Gb/s", "after": "100 Gb/s"})


class Monitoring(HealthTest):
    def findings(self, metrics):
        return [name for name in metrics if name.startswith("hwcnt_finding")]

    def test_the_exporter_finds_what_check_does(self):
        files = {"counters/link_downed": 3, "counters/link_error_recovery": 9, "counters/symbol_error": 99,
                 "counters/port_rcv_errors": 9, "counters/port_xmit_discards": 99}
        files |= {f"hw_counters/{name}": 99 for name in (
            "rx_icrc_encapsulated", "packet_seq_err", "local_ack_timeout_err", "out_of_buffer",
            "req_transport_retries_exceeded", "req_remote_access_errors", "rp_cnp_ignored", "novel_drops",
            "resp_local_length_error")}
        self.add_cards(8)
        for file in files:
            self.put(f"c0/ports/1/{file}", 0)
        exporter, since = Exporter(self), self.since()
        healthy = exporter.scrape()
        self.assertEqual((self.findings(healthy), healthy["hwcnt_health"]), ([], 0))

        for file, value in files.items():
            self.put(f"c0/ports/1/{file}", value)
        self.unplug("c1")
        self.put("c2/ports/1/rate", "25 Gb/sec (1X EDR)")
        self.put("c3/ports/1/rate", "40 Gb/sec (4X QDR)")
        self.put("c4/device/current_link_width", 4)
        shutil.rmtree(self.devices / "c5")
        ill, findings = exporter.scrape(), self.check(*since)[1]
        self.assertEqual(ill["hwcnt_health"], 2)
        self.assertEqual(self.findings(ill), [
            'hwcnt_finding{{device="{device}"{at},kind="{kind}",level="{severity}",cause="{cause}"}}'.format(
                at=',port="1"' if f["port"] else "", **f) for f in findings])

    def test_a_finding_lasts_though_the_exporter_started_before_the_link(self):
        self.add_cards(1)
        self.unplug("c0")
        exporter = Exporter(self)
        self.assertEqual(exporter.scrape()["hwcnt_health"], 2)
        self.add_card("c0")
        self.add_card("late", "40:00.0")
        self.put("late/board_id", "another")
        self.assertEqual(exporter.scrape()["hwcnt_health"], 0)
        self.put("late/ports/1/counters/symbol_error", 50)
        self.add_card("later", "41:00.0")
        for _ in range(3):
            self.assertRegex(*self.findings(exporter.scrape()), '"late".*symbol_errors')
        self.put("c0/ports/1/rate", "25 Gb/sec (1X EDR)")
        shutil.rmtree(self.devices / "late")
        for _ in range(3):
            self.assertRegex(" ".join(self.findings(exporter.scrape())),
                             '^[^ ]*"late".*device_missing[^ ]* [^ ]*"c0".*link_narrow[^ ]*$')

    def test_a_dead_card_stays_missing_when_another_takes_its_name(self):
        self.add_cards(2)
        exporter = Exporter(self)
        self.assertEqual(exporter.scrape()["hwcnt_health"], 0)
        shutil.rmtree(self.devices / "c0")
        (self.devices / "c1").rename(self.devices / "c0")
        exporter.scrape()
        self.assertRegex(" ".join(self.findings(exporter.scrape())), '"0000:10:00.0".*device_missing')

    def test_ports_that_a_deadline_left_unread_are_not_missing(self):
        self.add_cards(200)
        config = self.configure("[device c*]\nexpect_ports = 200")
        text = self.read("export", "--once", "--deadline", "1ms", *config)
        self.assertIn("\nhwcnt_scrape_partial 1\n", text)
        self.assertIn("\nhwcnt_health 3\n", text)

    def test_marks_reach_the_exporter(self):
        self.add_port("soft", sent_pkts=1, rcvd_pkts=1, out_of_seq_request=1)
        self.assertIn('hwcnt_approximate{device="soft",port="1",name="out_of_sequence"} 1',
                      self.read("export", "--once"))

    def test_a_counter_with_a_common_name_has_a_raw_series_only_on_request(self):
        self.add_port("a", driver="mlx5_core", roce_adp_retrans=4, out_of_buffer=1)
        text = self.read("export", "--once")
        self.assertIn('hwcnt_raw_total{device="a",port="1",name="hw_counters/roce_adp_retrans"} 4',
                      self.read("export", "--once", "--raw"))
        self.assertIn('hwcnt_adaptive_retransmits_total{device="a",port="1"} 4', text)
        self.assertNotIn("hw_counters/", text)


@needs_shared_data
class PublicTrees(TreeTest):
    def test_only_the_port_that_flapped_255_times_is_blamed(self):
        blamed = []
        for tree in (SHARED_DATA / "sysfs").glob("*/class"):
            result = hwcnt("check", "--json", "-i", "1ms", "--sysfs", tree.parent)
            self.assertIn(result.returncode, (0, 1))
            blamed += [(tree.parent.name, f["device"], f["kind"])
                       for f in json.loads(result.stdout)["findings"] if f["severity"] != "note"]
        self.assertEqual(blamed, [("gpud-h100", "mlx5_1", "counter_saturated")])

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt apply and hwcnt doctor, as far as they go with no kernel module."""

import json
import os
import re
import subprocess
import unittest

from harness import TOP, TreeTest, hwcnt

CLEAN = """[interface eth0]
device = hwcnt0
rdma_cm = on
optional_counters = cc_rx_ce_pkts, rx_icrc_errors
preset = soft-roce
rp_enable = 255
[interface eth1.7]
rdma_cm = off
[device mlx5_*]
rp_ai_rate = 10
expect = up
"""

needs_provider = unittest.skipUnless("FLOWCOUNT" in os.environ, "libibverbs is too old for the provider")


class Apply(TreeTest):
    def apply(self, content, *options):
        path = self.root / "hwcnt.conf"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return hwcnt("apply", "--sysfs", self.root, *options, path)

    def add_card(self):
        self.add_port("mlx5_0")
        function = self.root / "devices/0000:3b:00.1"
        function.mkdir(parents=True)
        self.put("mlx5_0/device", function)
        self.put("mlx5_0/hca_type", "MT4129")
        files = self.root / "kernel/debug/mlx5/0000:3b:00.1/cc_params"
        files.mkdir(parents=True)
        for name in "rp_ai_rate", "rp_hai_rate":
            (files / name).write_text("1\n")
        return lambda: [int((files / name).read_text()) for name in ("rp_ai_rate", "rp_hai_rate")]

    def test_a_file_reads_the_same_however_it_was_saved(self):
        names = "eth0", "eth1.7", "hwcnt0", "mlx5_*", " up"
        shouted = CLEAN.upper()
        for name in names:
            shouted = shouted.replace(name.upper(), name)
        for content in (
            CLEAN,
            "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "\ufeff# a comment\n" + CLEAN.rstrip(),
            shouted,
            re.sub("= (.*)", r'= "\1"', CLEAN).replace("eth0", '"eth0"'),
            re.sub("= (.*)", r"= '\1'", CLEAN).replace(", ", "', '"),
            "  " + CLEAN.replace("\n", " \t\n\n\t ").replace("=", "\t= ").replace("[", "[ "),
            CLEAN.replace("\n", " # a [b] = c\n"),
            CLEAN.replace("\n", ";" + "long " * 100 + "\r\n"),
            CLEAN.replace(" = ", "=").replace("255", "on").replace("10", "0xa").replace(", ", " "),
        ):
            with self.subTest(content):
                result = self.apply(content, "--check")
                self.assertEqual((result.stdout, result.stderr), (CLEAN, ""))

    def test_the_shipped_file_does_nothing_until_it_is_uncommented(self):
        text = (TOP / "kernel-boot/hwcnt.conf").read_text()
        self.assertEqual(self.apply(text, "--check").stdout, "")
        bare = "".join(line[1:] for line in text.splitlines(True) if line[1:2].strip())
        self.assertIn("np_enable = 255", self.apply(bare, "--check").stdout)

    def test_a_fault_is_named_with_its_line_and_nothing_is_applied(self):
        held = self.add_card()
        for lines, cause in (
            ("rp_ai_rat = 3", ":3: unknown key 'rp_ai_rat'"),
            ("rp_gd = 99", ":3: rp_gd: '99' is not a whole number from"),
            ("rp_gd = 1 0", ":3: rp_gd: '1 0'"),
            ('rp_gd = "10', ":3: rp_gd: '\"10'"),
            ("rp_gd =", ":3: rp_gd: ''"),
            ("rp_gd", ":3: this is neither"),
            ("RP_AI_RATE = 3", ":3: RP_AI_RATE is on line 2 too"),
            ("preset = fast", ":3: preset: 'fast' is none of"),
            ("device = x", r":3: device belongs under \[interface"),
            ("rdma_cm = on", r":3: rdma_cm belongs under \[interface"),
            ("[interface a]\nrdma_cm = maybe", ":4: rdma_cm: 'maybe' is neither on nor off"),
            ("[interface a]\nrdma_cm = on\nrdma_cm = off", ":5: rdma_cm is on line 4 too"),
            ("rp_gd = 10", ":3: mlx5_0/1: .*rp_gd"),
            ("[eth0]", r":3: \[eth0\] is not \[interface NAME\]"),
            ("[interface eth0", ":3: this is neither"),
            ("[]\nrp_gd = 10", r":3: \[\] is not"),
            ("[interface eth0] device = x", ":3: only a comment may follow"),
            ("[interface eth*]", ":3: 'eth.' cannot be the name of an interface"),
            (f"[device {'x' * 60}]", ":3: .* in up to 48 bytes"),
            ("[interface a]\n[device MLX5_*]", ":4: .* is on line 1 too"),
            ("[interface a]\noptional_counters = rx_pkt", ":4: .* no optional counter 'rx_pkt'"),
            ("[interface a]\ndevice = a/b", ":4: 'a/b' cannot be"),
            ("[interface a]\ndevice = x\n[interface b]\ndevice = x", ":6: .* x is on line 4 too"),
            ("# old Mac\r[interface a]\r", ":3: this is not UTF-8 text with a line feed"),
            ("[interface a\u00a0]", ":3: column 13 has a character that is not ASCII"),
            ("x" * 300, ":3: the limits are"),
            ("\x1b[2J = 1", r":3: unknown key '\\x1b"),
        ):
            with self.subTest(lines):
                result = self.apply(f"[device mlx5_*]\nrp_ai_rate = 7\n{lines}\n")
                self.assertEqual((result.returncode, held()), (1, [1, 1]))
                self.assertRegex(result.stderr, f"hwcnt.conf{cause}(.|\n)*nothing was applied")
        self.assertIn(":1: 'rp_gd' comes before", self.apply("rp_gd = 10").stderr)
        self.assertIn(":1: this is not UTF-8", self.apply(CLEAN.encode("utf-16")).stderr)
        self.assert_refused("No such file", "apply", self.root / "absent")
        self.assert_refused("directory", "apply", self.root)

    def test_config_and_sysfs_are_as_in_other_commands(self):
        self.assertEqual(self.apply(CLEAN, "--check", "--config").stdout, CLEAN)
        self.assert_refused("name one file", "apply", "--check", "--config", os.devnull, os.devnull)
        self.assert_refused("root of the tree", "apply", "--check", "--sysfs", self.devices, os.devnull)

    def test_a_card_gets_its_parameters(self):
        held = self.add_card()
        content = "[interface absent]\n[device MLX5_*]\nrp_ai_rate = 7\npreset = mlx5\n"
        for options in ["--check"], ["--only", "/sys/class/infiniband/mlx5_1"]:
            self.assertEqual((self.apply(content, *options).returncode, held()), (0, [1, 1]))
        for options in ["--only", "/sys/class/infiniband/mlx5_0"], []:
            self.assertEqual((self.apply(content, *options).returncode, held()), (0, [7, 50]))


class Doctor(TreeTest):
    def problems(self, **environment):
        result = hwcnt("doctor", "--json", "--sysfs", self.root, env=os.environ | environment)
        checks = json.loads(result.stdout)["checks"]
        problems = {check["check"]: check["remedy"] for check in checks if not check["ok"]}
        self.assertEqual(result.returncode, bool(problems))
        return problems

    def test_secure_boot_matters_until_the_module_is_loaded(self):
        self.assertEqual({"module", "device", "secure-boot"} - set(self.problems()), {"secure-boot"})
        variables = self.root / "firmware/efi/efivars"
        variables.mkdir(parents=True)
        (variables / "SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c").write_bytes(b"\6\0\0\0\1")
        self.assertIn("mokutil", self.problems()["secure-boot"])
        (self.root / "module/hwcnt").mkdir(parents=True)
        self.assertFalse({"module", "secure-boot"} & set(self.problems()))

    def test_a_host_of_cards_needs_no_hwcnt_device(self):
        self.add_port("mlx5_0", driver="mlx5_core")
        self.assertEqual(self.problems(), {})
        self.assertRegex(self.read("doctor"), "^ok .*'hwcnt check'.*\n$")

        (self.root / "conf").write_text("[interface eth0]\n")
        result = hwcnt("doctor", "--sysfs", self.root, "--config", self.root / "conf")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, "(?m)^critical .* device_unusable: ")

    @needs_provider
    def test_a_warning_leaves_the_status_alone(self):
        self.add_port("hwcnt0")
        self.put("hwcnt0/hca_type", "hwcnt")
        self.put("../infiniband_mad/umad0/ibdev", "hwcnt0")
        for module in "hwcnt", "rdma_cm":
            (self.root / "module" / module).mkdir(parents=True)
        report = json.loads(self.output("doctor", "-j", "--sysfs", self.root,
                                        env=os.environ | {"RDMAV_DRIVERS": "hwcnt"}))
        finding, = report["findings"]
        self.assertEqual(report["checks"][-1], {"check": "agent", "ok": True, "warning": True,
                                                "finding": finding["text"], "remedy": finding["advice"]})

    def test_a_mistyped_tree_is_refused(self):
        self.assert_refused("root of the tree", "doctor", "--sysfs", self.devices)

    @needs_provider
    def test_an_unknown_libibverbs(self):
        self.assertNotIn("abi", self.problems())
        subprocess.run([TOP / "tests/release/unknown_verbs.sh", self.root], check=True)
        self.assertIn("39 to 65", self.problems(LD_LIBRARY_PATH=str(self.root))["abi"])

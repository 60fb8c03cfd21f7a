# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""How a user finds out what to type: hwcnt help, and completion in bash."""

import json
import re
import subprocess

from harness import HWCNT, TOP, TreeTest

# Stands in for the machine's devices, and tells when bash would go on to offer files.
COMPLETE = """
. "$0"
files=FILES
_hwcnt_offer_entries() { [[ $1 != */infiniband ]] || _hwcnt_offer card0; }
compopt() { [[ $* != '+o default' ]] || files=; }
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_hwcnt "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]:-$files}"
"""


class Help(TreeTest):
    def test_of_each_command(self):
        commands = re.findall(r"(?m)^  ([a-z]+) ", self.output("--help"))
        self.assertIn("show", commands)
        for words in [[command] for command in commands] + [["cc", "sim"]]:
            with self.subTest(words=words):
                self.assertEqual(self.output("help", *words), self.output(*words, "--help"))

    def test_of_no_command(self):
        for words in [], ["help"], ["--help"]:
            self.assertEqual(self.output("help", *words), self.output("--help"))
        self.assert_refused("unknown command 'shwo'", "help", "shwo")

    def test_runs_nothing(self):
        self.assertIn("Usage: hwcnt stat", self.output("help", "stat", "touch", self.root / "ran"))
        self.assertFalse((self.root / "ran").exists())


class Completion(TreeTest):
    def complete(self, line):
        command = ["bash", "-c", COMPLETE, TOP / "tools/hwcnt.bash", HWCNT, *line.split(" ")]
        return subprocess.check_output(command, text=True, stderr=subprocess.STDOUT).split()

    def test_offers(self):
        for line, offers in {
            "cc ": "show set reset stats params sim",
            "cc --json st": "stats",
            "cc show ": "card0",
            "cc show -": "--json --sysfs",
            "cc stats -": "--clear --json --sysfs",
            "cc reset -": "--sysfs",
            "cc set ": "card0",
            "cc set card0 -": "--preset --sysfs",
            "cc set card0 rp_e": "rp_enable=",
            "cc set card0 rp_gd =": "",
            "cc params ": "",
            "cc params -": "--json",
            "cc sim --k": "--kmax --kmin",
            "cc sim --sy": "",
            "cc sim c": "",
            "cc sim rp_g": "rp_gd=",
            "cc sim rp_e": "",
            "cc sim --flows ": "",
            "cc sim -n ": "",
            "cc sim --unequal --sv": "--svg",
            "cc sim --svg ": "FILES",
            "hel": "help",
            "help sh": "show",
            "help show ": "",
            "help cc ": "sim",
            "check ": "card0",
            "check --since ": "FILES",
            "check --config ": "FILES",
        }.items():
            with self.subTest(line=line):
                self.assertEqual(self.complete(line), offers.split())

    def test_a_simulation_has_options_and_no_devices(self):
        offers = self.complete("cc sim ")
        self.assertIn("--flows", offers)
        self.assertNotIn("card0", offers)

    def test_the_presets_are_the_librarys(self):
        presets = json.loads(self.output("cc", "params", "--json"))["parameters"][0]["presets"]
        for line in "cc sim --preset ", "cc set card0 -p ":
            self.assertCountEqual(self.complete(line), presets)

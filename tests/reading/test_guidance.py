# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""How a user finds out what to type: hwcnt help, and completion in bash."""

import json
import re
import subprocess

from harness import HWCNT, TOP, TreeTest, hwcnt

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

    def test_commands_are_grouped_by_job(self):
        groups = re.findall(r"(?m)^(\w.*):\n((?:  .*\n)+)", self.output("--help"))
        groups = {heading: re.findall(r"(?m)^  (\w+)", lines) for heading, lines in groups}
        self.assertLessEqual({"check", "fabric", "replay"}, set(groups["Find what is wrong"]))
        self.assertIn("doctor", groups["Set up a host"])
        self.assertLessEqual(max(map(len, groups.values())), 7)

    def test_an_option_has_one_letter_everywhere(self):
        commands = re.findall(r"(?m)^  ([a-z]+) ", self.output("--help"))
        letters = {}
        for words in [[command] for command in commands] + [["cc", "sim"]]:
            options = re.findall(r"(?m)^ +(?:(-\w), )?(--[\w-]+)", self.output(*words, "--help"))
            for letter, name in options:
                with self.subTest(words=words, name=name):
                    self.assertEqual(letters.setdefault(name, letter), letter)
                    if letter:
                        self.assertNotIn("invalid option", hwcnt(*words, letter, "-h", "-h").stderr)
        self.assertEqual(letters["--json"], "-j")

    def test_j_is_json(self):
        self.add_port("a", out_of_buffer=1)
        tree = "--sysfs", self.root
        for words in (tree, ("check", "-i1ms", *tree), ("show", *tree), ("doctor", *tree),
                      ("watch", "-n1", "-i1ms", *tree), ("diff", self.save("a"), self.save("b")),
                      ("explain",), ("cc", "params"), ("cc", "sim", "--duration", "20ms")):
            with self.subTest(words=words):
                self.assertIsInstance(json.loads(hwcnt(*words, "-j").stdout), dict)
        self.assert_refused("invalid option", "export", "-j")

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
            "cc show -": "--device --exclude --json --sysfs",
            "cc stats -": "--clear --device --exclude --json --sysfs",
            "cc reset -": "--device --exclude --sysfs",
            "cc set ": "card0",
            "cc set card0 -": "--device --exclude --preset --sysfs",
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

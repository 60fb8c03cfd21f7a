# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""What is released stays as it is, and is documented."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

import facts
from facts import TOP, run

HWCNT = Path(os.environ["HWCNT"])
BUILD = HWCNT.parents[1]
RECORDED = set((TOP / "tests/release/abi.txt").read_text().splitlines())
PUBLIC_HEADERS = [f"-I{TOP}/libhwcnt/include", f"-I{TOP}/providers/hwcnt/include"]
SYMBOLS = {name: facts.exported(BUILD / "lib" / name) for name in facts.LIBRARIES}


class Abi(unittest.TestCase):
    def test_nothing_has_changed(self):
        current = set(facts.all_facts(BUILD))
        self.assertEqual(RECORDED - current, set(), "these break programs that are already built")
        self.assertEqual(current - RECORDED, set(), "these are new: record them with facts.py")

    def test_a_change_is_seen(self):
        changes = {
            "providers/hwcnt/include/infiniband/hwcntdv.h": ("uint32_t ncounters;", "uint32_t n[3], ncounters;"),
            "libhwcnt/include/libhwcnt/snapshot.h": ("uint32_t number);", "uint64_t number);"),
            "include/hwcnt/ioctl.h": ("HWCNT_METHOD_CMDQ_EXEC,", "HWCNT_NEW, HWCNT_METHOD_CMDQ_EXEC,"),
        }
        with tempfile.TemporaryDirectory() as directory:
            top = Path(directory)
            for part in "include", "libhwcnt", "providers":
                shutil.copytree(TOP / part, top / part)
            for name, change in changes.items():
                (top / name).write_text((top / name).read_text().replace(*change))
            broken = "\n".join(RECORDED - set(facts.header_facts(top)))
        for name in "sizeof hwcntdv_counters_read", "hwcnt_device_find_port:", "METHOD_CMDQ_EXEC =":
            self.assertIn(name, broken.replace("libhwcnt.so.1: hwcnt_", ""))

    def test_debians_symbols_files_are_whole(self):
        for library, symbols in SYMBOLS.items():
            text = (TOP / "debian" / f"{library.replace('.so.', '')}.symbols").read_text()
            for symbol in symbols:
                self.assertIn(f" {symbol.replace('@@', '@')} ", text)

    def test_headers_stand_alone(self):
        for header in "hwcnt.h", "infiniband/hwcntdv.h":
            for language in "c", "c++":
                run("clang", f"-x{language}", "-fsyntax-only", "-Wall", "-Werror", *PUBLIC_HEADERS,
                    "-", input=f"#include <{header}>\n")


class Pages(unittest.TestCase):
    def test_each_symbol_has_a_page_with_its_prototype(self):
        pages = [path.read_text() for path in (TOP / "man").glob("*.3.md")]
        named = {name: page for page in pages
                 for name in re.findall(r"\w+", re.search(r"# NAME([^-]*)", page)[1])}
        self.assertEqual(set(named), {s.split("@")[0] for found in SYMBOLS.values() for s in found})
        synopses = {name: re.search(r"```c\n(.*?)```", page, re.DOTALL)[1] for name, page in named.items()}
        for name, synopsis in synopses.items():
            self.assertIn(f"{name}(", synopsis)
        run("cc", "-xc", "-fsyntax-only", "-Werror", *PUBLIC_HEADERS, "-",
            input="".join(set(synopses.values())))

    def test_each_command_and_option_is_on_the_page(self):
        page = (TOP / "man/hwcnt.1.md").read_text()
        commands = re.findall(r"^  ([a-z]+) ", run(HWCNT, "--help"), re.MULTILINE)
        self.assertIn("doctor", commands)
        for command in commands:
            self.assertIn(f"\n**{command}**", page)
            for option in re.findall(r"--[a-z][a-z-]*", run(HWCNT, command, "--help")):
                self.assertIn(f"`{option}`", page, command)

#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: facts.py BUILD >tests/release/abi.txt

Prints what programs and providers that are already built rely on: symbols, prototypes, offsets and
constants. A line of abi.txt may be added, and never changed once it is released.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
LIBRARIES = "libhwcnt.so.1", "libhwcntdv.so.1"
HEADERS = (
    *sorted(path.relative_to(TOP) for path in (TOP / "libhwcnt/include").rglob("*.h")),
    "providers/hwcnt/include/infiniband/hwcntdv.h",
    *(f"include/hwcnt/{name}.h" for name in ("ioctl", "cmd", "qp", "ring", "rule", "cc", "counters",
                                             "stream")))
# The library owns these, or is told their size, so members may be added to their ends.
GROWING = re.compile(r"hwcnt_(definition|source|value|qp|cc_(parameter|statistic|flow)|cmd_(caps|counters))$"
                     r"|hwcnt_(explanation|hardware|kind|finding|coverage|workload|node|sweep|change)$|hwcntdv_(device_attr|cc_stats)$")
# These count something that grows.
VARYING = re.compile(r"HWCNT_(VERSION_|COUNTERS$|FIELDS$|LAYERS$|FRAME_KEY_WORDS$|EVERY_|CC_EVERY_|CC_\w+_COUNT$|CC_FAULTS$)")
# These never pass from one binary to another.
PRIVATE = re.compile(r"hwcnt_(fields|field_span|frame_key|rule)$")


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def exported(library):
    """Names with their versions."""
    return [line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()
            if line.split()[1] == "T" and "PRIVATE" not in line]


def members(record):
    for node in record.get("inner", []):
        if node["kind"] in ("FieldDecl", "IndirectFieldDecl") and "name" in node:
            yield node["name"], re.sub(r" ?\(unnamed.*\)", "", node.get("type", {}).get("qualType", ""))


def questions(nodes):
    """Yields a label, and an expression for its number or None."""
    for node in nodes:
        name = node.get("name", "")
        if node["kind"] == "EnumDecl":
            yield from questions(node.get("inner", []))
        elif not name.lower().startswith("hwcnt") or VARYING.match(name) or PRIVATE.match(name):
            continue
        elif node["kind"] == "EnumConstantDecl":
            yield name, name
        elif node["kind"] == "FunctionDecl" and not node.get("inline"):
            yield f"{name}: {node['type']['qualType']}", None
        elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
            tagged = f"{node['tagUsed']} {name}"
            if not GROWING.match(name):
                yield f"sizeof {name}", f"sizeof({tagged})"
            for member, kind in members(node):
                yield f"{name}.{member}: {kind}", f"offsetof({tagged}, {member})"
            yield from questions(n for n in node["inner"] if n["kind"] == "RecordDecl")


def header_facts(top=TOP):
    source = "#include <stdio.h>\n" + "".join(f'#include "{top / name}"\n' for name in HEADERS)
    paths = f"-I{top}/include", f"-I{top}/libhwcnt/include"
    tree = json.loads(run("clang", "-xc", *paths, "-fsyntax-only", "-Xclang", "-ast-dump=json",
                          "-", input=source))
    asked = list(questions(tree["inner"]))
    for name in HEADERS:
        macros = re.findall(r"^#define (HWCNT\w+) +[^\\\n]", (top / name).read_text(), re.MULTILINE)
        asked += [(macro, macro) for macro in macros if not VARYING.match(macro)]
    source += "int main(void) {\n" + "".join(
        f'printf("%s = %llu\\n", "{label}", (unsigned long long)({number}));\n' if number else f'puts("{label}");\n'
        for label, number in asked) + "}\n"
    with tempfile.TemporaryDirectory() as directory:
        run("cc", "-xc", *paths, "-o", f"{directory}/facts", "-", input=source)
        return run(f"{directory}/facts").splitlines()


def all_facts(build):
    symbols = [f"{name}: {symbol}" for name in LIBRARIES for symbol in exported(build / "lib" / name)]
    return symbols + header_facts()


if __name__ == "__main__":
    print(*all_facts(Path(sys.argv[1])), sep="\n")

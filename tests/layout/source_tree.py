# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The product's source, and its build."""

import json
import os
import shlex
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["HWCNT"]).parents[1]
PRODUCT = ("capture", "firmware", "include", "instrument", "kernel", "libhwcnt", "probe",
           "providers", "tools")


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def compilations(build):
    """Yields each source with its object and its include directories."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        yield (Path(entry["file"]), Path(entry["directory"], words[words.index("-o") + 1]),
               [Path(word[2:]) for word in words if word.startswith("-I")])


def build_module():
    """Returns the directory that it was built in."""
    module = output(TOP / "scripts/build-module", env={**os.environ, "HWCNT_BUILD": str(BUILD)})
    return Path(module.strip()).parent

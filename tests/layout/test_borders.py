# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""In a copy of the source, an #include across a border fails the build."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from source_tree import PRODUCT, TOP, compilations, output

# A file, and a header that it must not see, as those who may see it would name it.
CROSSINGS = [
    ("firmware/packet/icrc.c", "steering/rule.h"),
    ("firmware/port/port.c", "congestion/state.h"),
    ("firmware/counters/set.c", "device/state.h"),
    ("capture/tap.c", "packet/wire.h"),
    ("providers/hwcnt/verbs/receive.c", "hwcnt_fw.h"),
    ("providers/hwcnt/verbs/receive.c", "packet/wire.h"),
    ("providers/hwcnt/embedded/send.c", "core/util.h"),
    ("libhwcnt/model/snapshot.c", "hwcnt_fw.h"),
    ("libhwcnt/model/snapshot.c", "infiniband/hwcntdv.h"),
    ("tools/setup/doctor.c", "abi/private.h"),
    ("tools/setup/doctor.c", "model/snapshot.h"),
    ("tools/cc/incast.c", "congestion/state.h"),
]


class Copy(unittest.TestCase):
    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in *PRODUCT, "cmake", "examples", "kernel-boot", "man", "scripts":
            shutil.copytree(TOP / name, self.top / name)
        shutil.copy(TOP / "CMakeLists.txt", self.top)

    def assert_refused(self, command, source, header, cause, **options):
        path = self.top / source
        text = path.read_text()
        path.write_text(f'{text}#include "{header}"\n')
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                check=False, **options)
        path.write_text(text)
        self.assertNotEqual(result.returncode, 0, f"{source} can include {header}")
        self.assertRegex(result.stdout, cause)


class Borders(Copy):
    def test_a_crossing_fails_the_build(self):
        build = self.top / "build"
        output("cmake", "-S", self.top, "-B", build, "-G", "Ninja", "-DHWCNT_TESTS=OFF",
               "-DCMAKE_BUILD_TYPE=None")
        objects = {source: path.relative_to(build) for source, path, _ in compilations(build)}
        for source, header in CROSSINGS:
            self.assertTrue(list(self.top.glob(f"*/**/{header}")), f"there is no {header}")
            command = "ninja", "-C", build, objects[self.top / source]
            output(*command)
            self.assert_refused(command, source, header, f"{header}.*(No such file|not found)")
        for header in "../steering/rule.h", "core/../steering/rule.h", self.top / "firmware/steering/rule.h":
            self.assert_refused(("ninja", "-C", build, "fw_port"), "firmware/port/port.c", header,
                                r"crosses\s+a\s+border")


class Module(Copy):
    def test_the_driver_sees_only_the_firmwares_public_headers(self):
        output(TOP / "scripts/build-module")
        (self.top / "build").mkdir()
        (self.top / "build/kernels").symlink_to(TOP / "build/kernels")
        self.assert_refused([self.top / "scripts/build-module"], "kernel/cmdq.c", "core/util.h",
                            "core/util.h: No such file", env={**os.environ, "HWCNT_BUILD": ""})

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: run_suite.py DEVICE, in a directory that holds rdma-core's "tests"."""

import importlib
import re
import sys
import unittest

MODULES = ["flow", "device", "pd", "mr", "cq", "cqex", "qp"]
# What the device does not offer. The tests that look for a GID are about to make an RC or UD QP.
ABSENT = re.compile("Create (RC|UC|UD) QP|Device memory|dmabuf|memory window|(?i:gid)")

sys.path[:0] = [".", "tests"]
sys.argv[1:] = ["--dev", sys.argv[1]]
importlib.import_module("args_parser").parser.parse_args()

faults = []
for name in MODULES:
    module = importlib.import_module(f"tests.test_{name}")
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromModule(module).run(result)
    failed = result.errors + result.failures
    passed = result.testsRun - len(result.skipped) - len(failed)
    print(f"figure: test_{name}: {passed} passed, {len(result.skipped)} skipped")
    faults += failed + [skip for skip in result.skipped if not ABSENT.search(skip[1])]
    if name == "flow" and passed != 5:
        faults.append((name, "not all five passed"))
sys.exit("\n".join(f"{test}: {cause}" for test, cause in faults) or None)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: run_suite.py DEVICE [embedded], in a directory that holds rdma-core's "tests"."""

import collections
import importlib
import re
import sys
import unittest

MODULES = ["flow", "device", "pd", "mr", "cq", "cqex", "qp", "parent_domain", "rss_traffic"]
# What the device or the host does not offer, and how a skip or its test's name says so.
ABSENT = {
    "XRC": "Create XRCD",
    "an empty entry in the GID table": "All gid indices populated",
    "device memory": "Device memory",
    "dma-buf": "dmabuf",
    "memory windows": "memory window|Create MW|bind_mw",
    "a parent domain's allocators": "Parent Domain is not supported",
    "huge pages": "(?i:huge ?pages)",
}
if sys.argv[2:] == ["embedded"]:
    MODULES += ["addr", "atomic", "cq_events", "fork", "qpex", "rdmacm", "relaxed_ordering"]
    ABSENT["atomic writes"] = "rc_atomic_write"
else:
    ABSENT["RC, UC or UD QPs"] = "Create (RC|UC|UD) QP|Create QP.* type [234] "

sys.path[:0] = [".", "tests"]
sys.argv[1:] = ["--dev", sys.argv[1]]
importlib.import_module("args_parser").parser.parse_args()

faults = []
for name in MODULES:
    module = importlib.import_module(f"tests.test_{name}")
    result = unittest.TestResult()
    tests = [test for case in unittest.defaultTestLoader.loadTestsFromModule(module) for test in case]
    # These cannot tell that the groups which the device advertises are for raw packet QPs alone.
    left_out = [test for test in tests if re.search("rdmacm.*multicast", test.id())]
    unittest.TestSuite(test for test in tests if test not in left_out).run(result)
    failed = result.errors + result.failures
    passed = result.testsRun - len(result.skipped) - len(failed)
    outcomes = +collections.Counter({"left out for UD multicast": len(left_out)})
    for test, cause in result.skipped:
        said = f"{test.id()}: {cause}"
        need = next((need for need, text in ABSENT.items() if re.search(text, said)), None)
        if need:
            outcomes[f"skipped for {need}"] += 1
        else:
            faults.append((test, cause))
    faults += failed
    others = "".join(f", {count} {outcome}" for outcome, count in outcomes.items())
    print(f"figure: test_{name}: {passed} passed{others}")
    if name == "flow" and passed != 5:
        faults.append((name, "not all five passed"))
sys.exit("\n".join(f"{test}: {cause}" for test, cause in faults) or None)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: run_suite.py DEVICE, in a directory that holds rdma-core's "tests"."""

import collections
import importlib
import sys
import unittest

MODULES = ["flow", "device", "pd", "mr", "cq", "cqex", "qp"]

sys.path[:0] = [".", "tests"]
sys.argv[1:] = ["--dev", sys.argv[1]]
importlib.import_module("args_parser").parser.parse_args()

for name in MODULES:
    module = importlib.import_module(f"tests.test_{name}")
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromModule(module).run(result)
    print("figure:", name, result.testsRun, len(result.skipped))
    for reason, count in collections.Counter(r for _, r in result.skipped).items():
        print("figure:   skip", count, reason)
    for test, trace in result.errors + result.failures:
        print("figure:   FAIL", test.id(), " | ".join(trace.splitlines()[-4:]))

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: compare_work.py EXPECTED REPORT [FINDING]

Compares the JSON of "hwcnt stat --verbs" with known work. Each line of EXPECTED is one QP:

    NAME: KEY=VALUE...

A KEY is a counter, or a path in the QP's object. A VALUE is exact, or LOW..HIGH. Counters that a
line leaves out must be 0, and so must those of every other QP. FINDING is a regular expression for
the first finding that is no note, as "KIND: TEXT". Without it there must be none.
"""

import json
import re
import sys

COUNTERS = [f"{operation}_{unit}" for operation in ("send", "write", "read", "receive")
            for unit in ("messages", "bytes")] + ["atomic_messages", "errors", "flushed"]
IDLE = dict.fromkeys(COUNTERS, "0")


def look_up(qp, key):
    value = qp["counters"] if key in COUNTERS else qp
    for name in key.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def fits(value, wanted):
    if bounds := re.fullmatch(r"(\d+)\.\.(\d+)", wanted):
        return value is not None and int(bounds[1]) <= value <= int(bounds[2])
    return str(value) == wanted


def differences(qp, wanted):
    return [f"{key} is {look_up(qp, key)}, not {value}" for key, value in wanted.items()
            if not fits(look_up(qp, key), value)]


def compare_counts(expected, qps):
    """Returns what is wrong."""
    lines = [line for line in expected.splitlines() if line and not line.startswith("#")]
    left = list(qps)
    wrong = [] if lines else ["no QP is expected"]
    for line in lines:
        wanted = IDLE | dict(word.split("=") for word in line.split()[1:])
        nearest = min(left, key=lambda qp, wanted=wanted: len(differences(qp, wanted)),
                      default=None)
        if nearest is None:
            wrong.append(f"{line}\n  no QP is left")
        elif found := differences(nearest, wanted):
            wrong.append(f"{line}\n  in the nearest QP, {'; '.join(found)}")
        else:
            left.remove(nearest)
    return wrong + [f"not expected: {json.dumps(qp)}" for qp in left if differences(qp, IDLE)]


def compare_findings(pattern, findings):
    faults = [f"{each['kind']}: {each['text']}" for each in findings if each["severity"] != "note"]
    if pattern is None:
        return [f"not expected: {fault}" for fault in faults]
    if faults and re.search(pattern, faults[0]):
        return []
    return [f"the first of these does not match '{pattern}': {faults}"]


def compare(expected, report, pattern=None):
    return compare_counts(expected, report["verbs"]) + compare_findings(pattern, report["findings"])


def main(expected_path, report_path, pattern=None):
    with open(expected_path, encoding="utf-8") as expected, open(report_path, "rb") as report:
        sys.exit("\n".join(compare(expected.read(), json.load(report), pattern)) or 0)


if __name__ == "__main__":
    main(*sys.argv[1:])

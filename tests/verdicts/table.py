# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A row of the table of verdicts. Each file rows_*.py has a list ROWS of them."""

import json
import os
import subprocess
from typing import Callable, NamedTuple

HWCNT = os.environ["HWCNT"]


class Row(NamedTuple):
    """
    fault and look_alike each take an empty directory, and return the findings of hwcnt.

    The fault must give one finding, of this kind, severity and cause; other notes may be beside it.
    The look-alike is healthy. It must give no warning, and if this row is a note, not that note.
    """
    name: str
    kind: str
    severity: str
    cause: str
    fault: Callable
    look_alike: Callable
    says: str = ""  # a regular expression for the fault's finding, as JSON


def findings_of(*arguments, **options):
    command = [HWCNT, *map(str, arguments), "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.stdout.startswith("{"), result.stdout + result.stderr
    return json.loads(result.stdout)["findings"]

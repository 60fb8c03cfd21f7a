#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: run.py TARGET CORPUS SECONDS

Fuzzes from CORPUS. Leaves a fault in the current directory, or else a new corpus beside TARGET.
"""

import subprocess
import sys
from pathlib import Path

KEPT_BYTES = 16000

target, corpus, seconds = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
found, merged = Path(f"{target}.found"), Path(f"{target}.merged")
found.mkdir(exist_ok=True)
merged.mkdir(exist_ok=True)
for number, line in enumerate(corpus.read_text().split()):
    (found / f"seed{number}").write_bytes(bytes.fromhex(line))

# With so many features, the entropic schedule takes more time than the targets.
options = [target, "-max_len=2048", "-timeout=60", "-entropic=0",
           f"-artifact_prefix={target.name}-"]
subprocess.run([*options, f"-max_total_time={seconds}", "-verbosity=0", "-print_final_stats=1",
                "-print_funcs=0", found], check=True)
subprocess.run([*options, "-set_cover_merge=1", "-use_counters=0", merged, found], check=True,
               capture_output=True)

inputs = sorted((path.read_bytes() for path in merged.iterdir()), key=lambda data: (len(data), data))
step = 1 + sum(map(len, inputs)) // KEPT_BYTES
Path(f"{target}.hex").write_text("".join(f"{data.hex()}\n" for data in inputs[::step] if data))

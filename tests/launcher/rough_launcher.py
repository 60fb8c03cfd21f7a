#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Usage: rough_launcher.py STYLE HOSTS COMMAND...

Runs COMMAND once for each host, copies its input to all, and merges their output in a STYLE:
"split" in pieces that ignore the ends of lines, "tagged" the same with a tag on each piece, "twice"
with each line repeated, or "lossy" without each task's fifth line.
"""

import os
import random
import select
import subprocess
import sys
import threading

style, hosts, command = sys.argv[1], sys.argv[2].split(","), sys.argv[3:]
tasks = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          env=os.environ | {"HWCNT_HOST": host}) for host in hosts]


def copy_input():
    while data := os.read(0, 65536):
        for task in tasks:
            task.stdin.write(data)
            task.stdin.flush()


def pieces(data, lines_before):
    lines = data.splitlines(keepends=True)
    if style == "twice":
        return [line * 2 for line in lines]
    if style == "lossy":
        return [line for number, line in enumerate(lines, lines_before) if number != 4]
    # One cut in each read, so no line is cut twice.
    cut = chance.randrange(len(data))
    return [data[:cut], data[cut:]]


threading.Thread(target=copy_input, daemon=True).start()
chance = random.Random(1)
counts = {task.stdout.fileno(): 0 for task in tasks}
while counts:
    batches = []
    for fd in select.select(list(counts), [], [])[0]:
        # Whole lines of 514 bytes, and the empty line that comes first.
        data = os.read(fd, 514 * 3 if counts[fd] else 1)
        if not data:
            del counts[fd]
            continue
        batches.append(pieces(data, counts[fd]))
        counts[fd] += data.count(b"\n")
    while batches := [batch for batch in batches if batch]:
        tag = b"[1,2]<stdout>:" if style == "tagged" else b""
        os.write(1, b"".join(tag + batch.pop(0) for batch in batches))
os._exit(0)

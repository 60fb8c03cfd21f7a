# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Made-up records of a program's verbs calls on a card. "__" in a name stands for a dot."""

import json
import os
import subprocess

MS, SECOND = 10**6, 10**9
END = 10 * SECOND
SEND, WRITE = 0, 1
SEND_QUEUE, RECEIVE_QUEUE = 0, 1
INIT, RTR, RTS, SQD, ERR = 1, 2, 3, 4, 6
LOC_LEN, LOC_PROT, FLUSH, REM_INV_REQ, REM_ACCESS, RETRY_EXC, RNR_RETRY_EXC = 1, 4, 5, 9, 10, 12, 13
QP_ACCESS_ERR, DEVICE_FATAL, PORT_ERR = 3, 8, 10
SOFTWARE = {"identity__device": "rxe0", "identity__vendor_id": 0}


def lines(start, defaults, parts, members):
    for part in parts:
        defaults.update(part)
    defaults.update(members)
    return f"start {start}\n" + "".join(f"{name.replace('__', '.')} {value}\n"
                                        for name, value in defaults.items())


def qp(*parts, number=17, peer_qp=18, host=1, peer=2, **members):
    return lines("qp", dict(
        pid=host, created=1, end=END, state=RTS, identity__device="mlx5_0", identity__vendor_id=0x2c9,
        identity__number=number, identity__peer_qp=peer_qp, identity__address=f"::ffff:192.0.2.{host}",
        identity__peer_address=f"::ffff:192.0.2.{peer}", identity__timeout=14, identity__retry_count=7,
        usual_latency=5000), parts, members)


def other_end(*parts, **members):
    return qp(*parts, number=18, peer_qp=17, host=2, peer=1, **members)


def process(*parts, **members):
    return lines("process", {"pid": 1}, parts, members)


def port(**counters):
    return "".join(f"hw_counters/{name} {value}\n" for name, value in counters.items())


def within(prefix, **members):
    return {f"{prefix}__{name}": value for name, value in members.items()}


def request(prefix, posted, length=64, operation=SEND):
    return within(prefix, posted=posted, length=length, operation=operation, is_signalled=1)


def error(status, time=2 * SECOND, posted=1400 * MS, **members):
    return (within("first_error", status=status, time=time, is_request_known=1, **members) |
            request("first_error__request", posted))


def flush(time=2 * SECOND, queue=RECEIVE_QUEUE):
    return within("first_flush", status=FLUSH, time=time, queue=queue) | {"flushed": 500}


def destroyed(time):
    return {"destroyed": time, "end": time, "has_ended": 1}


def waited(ns, **members):
    return within("longest_wait", ticks=ns, **members) | request("longest_wait__request", SECOND)


def outstanding(posted=SECOND, **members):
    return within("send", posted=1, signalled_end=1) | request("send__next_signalled", posted, **members)


def polled(time):
    return within("send_cq", last_polled=time, last_empty=time)


def judge(*records):
    result = subprocess.run([os.environ["JUDGE_RECORDS"]], input="".join(records), text=True,
                            stdout=subprocess.PIPE, check=True)
    return json.loads(result.stdout)

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The verdicts of hwcnt stat --verbs."""

from errno import EFAULT, EINVAL, EIO, ENOMEM, ETIMEDOUT

from records import (DEVICE_FATAL, END, ERR, INIT, LOC_LEN, LOC_PROT, MS, PORT_ERR, QP_ACCESS_ERR,
                     RECEIVE_QUEUE, REM_ACCESS, REM_INV_REQ, RETRY_EXC, RNR_RETRY_EXC, RTR, SECOND,
                     SEND_QUEUE, SOFTWARE, SQD, WRITE, destroyed, error, flush, judge, other_end,
                     outstanding, polled, port, process, qp, waited, within)
from table import Row


def row(name, expected, fault, look_alike, says=""):
    severity, kind, cause = expected.split()
    return Row(name, kind, severity, cause, lambda _: judge(fault)["findings"],
               lambda _: judge(look_alike)["findings"], says)


def change(number, to=RTR, **members):
    return within("failed_change", time=SECOND, error=number, to=to, **{"from": INIT}, **members)


def registration(number, limit=65536, **members):
    return process(within("first_failed_registration", time=SECOND, error=number, length=1 << 20,
                          memlock_limit=limit, pinned=8192, **members), failed_registrations=1)


def full(posted, **members):
    return within("send", full=1, first_full=SECOND, depth=16, most_outstanding=16,
                  posted_when_full=16, posted=posted, retired=posted, **members)


def event(number):
    return process(within("first_device_event", time=1500 * MS, type=number))


def lost(sign, time=1500 * MS):
    return within("device_failure", time=time, sign=sign)


def idle(since=SECOND, **members):
    return {"activity__time": since, "process_active": since} | within("receive_cq", **members)


def emptied(times, depth, **members):
    return qp(ran_empty=times, receive__most_outstanding=depth, **members)


DISCONNECTED = qp(flush(), stopped=2 * SECOND - 1) + other_end(flush(), stopped=SECOND)
IWARP = {"identity__is_iwarp": 1}
REFUSED = within("send", refused=1, first_refused=SECOND, first_refusal=EINVAL)
ASLEEP = within("send_cq", last_armed=SECOND - 1)
RC = {"identity__type": 2}
RECEIVES = within("receive", posted=10)
UNSIGNALLED = RC | idle() | within("send", posted=5, sends=5)
EVENT, GIVES_EIO, REMOVED = range(3)

ROWS = [
    row("a request with no answer", "critical connections_failed unknown",
        qp(error(RETRY_EXC, vendor_error=0x81), flush(SECOND)), DISCONNECTED,
        r"QP 17 .* a send of 64 bytes .* to 192.0.2.2 QP 18 .* status 12, IBV_WC_RETRY_EXC_ERR "
        r"\(transport retry counter exceeded\).* code 0x81 usually means.* 500 other requests flushed"),
    row("a peer with no address", "critical connections_failed unknown",
        qp(error(RETRY_EXC), identity__peer_address="::"), qp(), "to QP 18 failed"),
    row("a status and a code that nobody knows", "critical connections_failed unknown",
        qp(error(99, vendor_error=0x7777)), qp(), "unknown status 99.* no public meaning"),
    row("a peer that went first", "critical connections_failed peer",
        qp(error(RETRY_EXC)) + other_end(destroyed(SECOND)), qp() + other_end(destroyed(SECOND)),
        "had been destroyed 1 s before"),
    row("a peer that went as the retries ran out", "critical connections_failed unknown",
        qp(error(RETRY_EXC)) + other_end(destroyed(1990 * MS)), qp()),
    row("an earlier QP with the peer's number", "critical connections_failed unknown",
        qp(error(RETRY_EXC), created=SECOND) + other_end(destroyed(MS)), qp()),
    row("a peer that was reset", "critical connections_failed peer",
        qp(error(RETRY_EXC)) + other_end(state=0, last_reset=SECOND),
        qp() + other_end(state=0, last_reset=SECOND), "had been reset 1 s before"),
    row("PSNs that differ", "critical connections_failed application",
        qp(error(RETRY_EXC), identity__sq_psn=5, send__last_completed=2 * SECOND) +
        other_end(identity__rq_psn=9),
        qp(identity__sq_psn=5) + other_end(identity__rq_psn=9), "sq_psn is 5, .* rq_psn is 9"),
    row("PSNs that have worked", "critical connections_failed unknown",
        qp(error(RETRY_EXC), identity__sq_psn=5, sent=1) + other_end(), qp()),
    row("PSNs of a later connection", "critical connections_failed unknown",
        qp(error(RETRY_EXC), identity__sq_psn=5, last_reset=3 * SECOND) + other_end(), qp()),
    row("a peer that is connected to another QP", "critical connections_failed application",
        qp(error(RETRY_EXC)) + qp(RC, number=18, peer_qp=40, host=2, peer=1), qp(),
        "connected to QP 40, not to this one"),
    row("a peer that was left in INIT", "critical connections_failed application",
        qp(error(RETRY_EXC), peer=1) + qp(RC, number=18, peer_qp=0, state=INIT), qp(),
        "never moved to RTR"),
    row("a spare QP here with the number of a peer elsewhere", "critical connections_failed unknown",
        qp(error(RETRY_EXC)) + qp(RC, number=18, peer_qp=0, state=INIT), qp()),
    row("a CQ that cannot be polled", "critical connections_failed unknown",
        qp(send__poll_failed=SECOND) + qp(send__poll_failed=SECOND, number=19, peer=3),
        qp(send__poll_failed=SECOND, send__last_completed=END) +
        qp(receive__poll_failed=SECOND, stopped=MS, number=19),
        "polling its CQ returned an error.* 1 more QP"),
    row("a responder whose CQ has overrun", "critical connections_failed unknown",
        qp(error(RETRY_EXC)) + other_end(receive__poll_failed=3 * SECOND), qp(),
        '"text": "on QP 18 .*polling its CQ'),
    row("receives for a process that has ended", "note connections_failed peer",
        qp(RECEIVES) + other_end(end=SECOND, has_ended=1), qp(RECEIVES) + other_end(destroyed(SECOND)),
        "10 receives stayed posted for 9 s"),
    row("a bad rkey, which the responder is the first to tell of", "critical access_errors application",
        qp(error(REM_ACCESS)) + other_end(flush(1500 * MS), first_event__time=1500 * MS,
                                          first_event__type=QP_ACCESS_ERR),
        DISCONNECTED, '"text": "on QP 17 .*IBV_WC_REM_ACCESS_ERR'),
    row("a short receive, which the requester is the first to tell of",
        "critical connections_failed application",
        qp(error(REM_INV_REQ)) + other_end(error(LOC_LEN, 3 * SECOND, 0, queue=RECEIVE_QUEUE)),
        DISCONNECTED, '"text": "on QP 18 .*IBV_WC_LOC_LEN_ERR.*IBV_WC_REM_INV_REQ_ERR'),
    row("a responder that fails, and is the last to tell of it", "critical connections_failed unknown",
        qp(error(RETRY_EXC)) + other_end(flush(3 * SECOND)), DISCONNECTED,
        '"text": "on QP 18 .*IBV_WC_WR_FLUSH_ERR.*IBV_WC_RETRY_EXC_ERR'),
    row("a local error in the other end's teardown", "critical connections_failed unknown",
        qp(error(RETRY_EXC)) + other_end(error(LOC_PROT, 4 * SECOND, 3 * SECOND)), qp(),
        '"text": "on QP 17 '),
    row("no receive, and few retries", "critical receiver_not_ready application",
        qp(error(RNR_RETRY_EXC)), qp() + port(rnr_nak_retry_err=3)),
    row("no receive, on a card whose QPs go on", "critical receiver_not_ready application",
        qp(error(RNR_RETRY_EXC), send__last_completed=END),
        qp(error(RNR_RETRY_EXC), send__last_completed=END, identity__device="efa_0",
           identity__vendor_id=0x1d0f)),
    row("flushes before the program disconnected", "critical connections_failed unknown",
        qp(flush(), stopped=3 * SECOND), qp(flush(), IWARP), "IBV_WC_WR_FLUSH_ERR"),
    row("an iWARP connection that closed under a send", "note connections_failed unknown",
        qp(flush(queue=SEND_QUEUE), IWARP), qp(flush(queue=SEND_QUEUE), IWARP, state=SQD)),
    row("the target of a bad write", "critical access_errors application",
        qp(first_event__time=SECOND, first_event__type=QP_ACCESS_ERR), qp(), "IBV_EVENT_QP_ACCESS_ERR"),
    row("one dead peer of many QPs", "critical connections_failed unknown",
        "".join(qp(error(RETRY_EXC, 3 * SECOND - n), number=100 + n) for n in range(200)), qp(),
        "on QP 299 .* the same on 199 more QPs to that peer"),
    row("a program that gives up while other QPs still retry", "critical connections_failed unknown",
        qp(error(RETRY_EXC)) + qp(outstanding(), polled(END), number=19), qp(), "1 more QP .* no answer yet"),
    row("a device that fails under its QPs", "critical device_failed host",
        qp(flush(), lost(EVENT)) + qp(flush(), lost(EVENT), number=19, peer=3) + event(DEVICE_FATAL),
        DISCONNECTED, "QP 1[79] .*IBV_EVENT_DEVICE_FATAL"),
    row("a device that is removed under a request", "critical device_failed host",
        qp(outstanding(), polled(END), lost(REMOVED)) + other_end(error(RETRY_EXC, 1400 * MS)), qp(),
        '"text": "on QP 17 .*the kernel removed it'),
    row("a device that fails under a change of state", "critical device_failed host",
        qp(change(EIO), lost(GIVES_EIO)), qp(), "EIO"),
    row("a device that fails long after its QP", "critical access_errors application",
        qp(error(REM_ACCESS), lost(REMOVED, END)), qp(), "the device failed later"),
    row("a device that fails long after the other end", "critical access_errors application",
        qp(error(REM_ACCESS)) + other_end(lost(REMOVED, END)), qp()),
    row("a port that goes down under a QP", "critical port_down unknown",
        qp(error(RETRY_EXC)) + event(PORT_ERR), qp(), "IBV_WC_RETRY_EXC_ERR.*IBV_EVENT_PORT_ERR"),
    row("a port that goes down under no request", "warning port_down unknown", qp() + event(PORT_ERR), qp()),

    row("a request that a card kept for long", "warning request_stalled unknown",
        qp(waited(SECOND)), qp(waited(SECOND), SOFTWARE), "waited 1 s"),
    row("a long wait on a software device", "note request_stalled unknown",
        qp(waited(SECOND), SOFTWARE), qp(waited(100 * MS), SOFTWARE), "stopped"),
    row("one timeout", "warning request_stalled unknown",
        qp(waited(70 * MS)) + port(local_ack_timeout_err=1), qp(waited(70 * MS)), "ack_timeouts 1"),
    row("a wait among slow requests", "warning request_stalled unknown",
        qp(waited(9 * SECOND), usual_latency=100 * MS), qp(waited(SECOND), usual_latency=900 * MS)),
    row("a wait behind small messages", "warning request_stalled unknown",
        qp(waited(SECOND), largest_message=4096, send__most_outstanding=8),
        qp(waited(SECOND), largest_message=1 << 30, send__most_outstanding=8)),
    row("a sleep through RNR NAKs", "warning request_stalled peer",
        qp(waited(SECOND, ended_in_event=1)) + port(rnr_nak_retry_err=900),
        qp(waited(SECOND, ended_in_event=1))),
    row("a hung request", "warning request_stalled unknown",
        qp(outstanding(), polled(END)), qp(outstanding(), polled(SECOND + MS)), "has waited 9 s"),
    row("a hung request, and unsignalled ones at the end", "warning request_stalled unknown",
        qp(outstanding(), polled(END), full(1), send__retired=0, send__posted_when_full=1),
        qp(polled(END), send__posted=5)),
    row("a hung request, and queues that are not seen", "warning request_stalled unknown",
        qp(outstanding(), polled(END)), qp(outstanding(), polled(END), gaps=1)),
    row("a hung request that the disconnection flushed", "warning request_stalled unknown",
        qp(waited(5 * SECOND, was_flushed=1), flush(7 * SECOND), stopped=6 * SECOND) +
        other_end(flush(7 * SECOND), stopped=6 * SECOND),
        qp(waited(300 * MS, was_flushed=1), flush(), stopped=1300 * MS), "a disconnection flushed it"),
    row("a sleeper whose send is not delivered", "warning request_stalled unknown",
        qp(outstanding(), ASLEEP) + other_end(RECEIVES), qp(outstanding(operation=WRITE), ASLEEP)),
    row("a sleeper that drained its CQ after arming it", "note request_stalled unknown",
        qp(outstanding(), within("send_cq", last_armed=SECOND + 1, last_drained=SECOND + 2)),
        qp(outstanding(), within("send_cq", last_armed=SECOND + 1, last_polled=SECOND + 2))),
    row("a send that nobody polls for, or receives", "warning request_stalled peer",
        qp(outstanding()) + other_end(RECEIVES) + port(rnr_nak_retry_err=900),
        qp(outstanding()) + other_end(RECEIVES, received=1) + port(rnr_nak_retry_err=900), "not polled"),
    row("a send that waits for a receive", "warning request_stalled application",
        qp(outstanding(), polled(END)) + other_end(ran_empty=1, was_left_empty=1) + port(out_of_buffer=900),
        qp(outstanding(END - MS), polled(END)) + other_end(), "the other end has no receive posted"),
    row("unsignalled sends that wait for a receive", "warning request_stalled application",
        qp(UNSIGNALLED) + other_end(idle(), received=3), qp(UNSIGNALLED) + other_end(idle(), received=5),
        "2 unsignalled sends .* after 9 s; the other end has no receive posted"),
    row("unsignalled sends, and a receiver that is only slow", "warning request_stalled application",
        qp(UNSIGNALLED) + other_end(idle()), qp(UNSIGNALLED) + other_end(idle(END - MS))),
    row("unsignalled sends that UC may have lost", "warning request_stalled application",
        qp(UNSIGNALLED) + other_end(idle()), qp(UNSIGNALLED, identity__type=3) + other_end(idle())),
    row("unsignalled sends that do not arrive", "note request_stalled unknown",
        qp(UNSIGNALLED) + other_end(RECEIVES, idle(last_empty=END)),
        qp(UNSIGNALLED) + other_end(RECEIVES, idle(last_empty=SECOND)), "5 unsignalled sends"),
    row("polling for unsignalled requests", "note program_waiting unknown",
        qp(UNSIGNALLED, polled(END)), qp(UNSIGNALLED, polled(END), process_active=END - MS),
        "nothing confirms 5 unsignalled requests.* 9 s"),
    row("unsignalled requests on a port with timeouts", "note program_waiting unknown",
        qp(UNSIGNALLED) + port(local_ack_timeout_err=7), qp(UNSIGNALLED), "ack_timeouts 7"),
    row("a rank that polls for a message", "note program_waiting unknown",
        qp(RECEIVES, idle(last_empty=END)), qp(RECEIVES, idle(last_empty=END), destroyed(END)),
        "for 9 s, but got no message from 192.0.2.2 QP 18"),
    row("a rank that sleeps until a message comes", "note program_waiting unknown",
        qp(RECEIVES, idle(last_armed=SECOND)) + other_end(idle()),
        qp(RECEIVES, idle(last_armed=SECOND)) + other_end(idle(END - MS))),
    row("ranks that wait for each other until they are killed", "note program_waiting unknown",
        qp(RECEIVES, idle(last_empty=END), has_ended=1) + other_end(idle(), end=END - MS, has_ended=1),
        qp(RECEIVES, idle(), has_ended=1) + other_end(idle(), end=END - MS, has_ended=1), "no progress either"),
    row("a rank that sleeps through messages", "note program_waiting application",
        qp(RC, RECEIVES, idle(last_armed=SECOND), received=2) + other_end(idle(), sent=5),
        qp(RC, RECEIVES, idle(), received=2) + other_end(idle(), sent=5), "3 messages from .* arrived"),
    row("a rank whose QP was never connected", "note program_waiting unknown",
        qp(RECEIVES, idle(last_armed=SECOND), state=INIT), qp(RECEIVES, state=INIT), "still in INIT"),
    row("a rank that waits while its peer is done", "note program_waiting peer",
        qp(RECEIVES, idle(last_empty=END), received=4) + other_end(destroyed(SECOND), send__sends=4),
        qp(RECEIVES, idle(last_empty=SECOND)) + other_end(destroyed(SECOND)),
        "received 4 messages.* posted 4 sends, and had been destroyed"),

    row("a receive queue that was empty when messages came", "warning receiver_not_ready application",
        emptied(5, 16) + port(out_of_buffer=100), emptied(5000, 1) + port(out_of_buffer=100),
        "ran empty 5 times"),
    row("a receive queue that is often empty", "warning receiver_not_ready application",
        emptied(50, 16, received=1000) + port(out_of_buffer=100),
        emptied(50, 1024, received=100000) + port(out_of_buffer=100)),
    row("a receive queue that ran empty", "note receiver_not_ready application",
        emptied(5, 16), emptied(1, 16, was_left_empty=1) + emptied(5000, 1)),
    row("a send queue that the program overfilled", "warning queue_full application",
        qp(full(16)), qp(full(5000)), "max_send_wr 16"),
    row("a send queue with no signalled request", "warning queue_full application",
        qp(full(16, unsignalled_when_full=16)), qp(full(16), end=SECOND + MS), "none of them is signalled"),
    row("a send queue as back-pressure", "note queue_full application", qp(full(5000)), qp()),
    row("a post that was refused", "warning post_refused application",
        qp(REFUSED), qp(REFUSED, stopped=MS), "Invalid argument"),
    row("a post to a QP that was left in RTR", "warning post_refused application",
        qp(REFUSED, state=RTR), qp(state=RTR), "only as far as RTR"),

    row("a wrong GID index", "critical setup_failed application",
        qp(change(EINVAL, attribute="sgid_index"), destroyed(2 * SECOND)),
        qp(change(EINVAL), destroyed(2 * SECOND)) + qp(created=3 * SECOND),
        "from INIT to RTR .* at fault is sgid_index"),
    row("a neighbour that does not answer", "critical setup_failed unknown",
        qp(change(ETIMEDOUT)), qp(change(ETIMEDOUT, has_recovered=1)) + qp(change(EINVAL, ERR))),
    row("a low memlock limit", "critical registration_failed host",
        registration(ENOMEM, exceeds_limit=1),
        registration(ENOMEM, exceeds_limit=1, has_recovered=1),
        "1048576 bytes.* memlock limit is 64 KiB"),
    row("no memory, and no limit", "warning registration_failed unknown",
        registration(ENOMEM, limit=2**64 - 1), registration(EFAULT) + qp(created=2 * SECOND),
        "no memlock limit"),
]

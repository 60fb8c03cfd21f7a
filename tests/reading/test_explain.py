# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt explain, with completion statuses and with the lines of logs."""

import ctypes
import json
import random
import re
import subprocess
import unittest
from pathlib import Path

from harness import HWCNT

NCCL = "gpu-1:984:1357 [4] transport/net_ib.cc:2244 NCCL WARN NET/IB: Got completion "
CURRENT = NCCL + ("from peer 192.0.2.5<53908> with status=12 opcode=32552 len=32549 vendor err 129 (Recv) "
                  "localGid ::ffff:198.51.100.3 remoteGids::ffff:198.51.100.5 hca mlx5_10")
FLUSH = NCCL + "from peer 192.0.2.9<1> with status=5 opcode=0 len=0 vendor err 249 (Send)"
UCX = "[n1:27251:0:27251] ib_mlx5_log.c:143  "
UCX_RETRY = UCX + "Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)\n"
VERBS = "[n2:1884 :0:1884] rc_verbs_iface.c:124  "
FIELDS = "status call error vendor_code host device gid qp operation peer peer_gid peer_qp".split()

# Each as a release prints it, with other hosts and addresses.
FORMATS = {
    CURRENT: dict(status=12, vendor_code=129, host="gpu-1", device="mlx5_10", gid="198.51.100.3",
                  operation="Recv", peer="192.0.2.5", peer_gid="198.51.100.5"),
    "transport/net_ib.cu:788 NCCL WARN NET/IB : Got completion with error 4, opcode 1, len 21938, vendor err 81":
        dict(status=4, vendor_code=81),
    NCCL + "from peer fe80::966d:1%ib0<33397> with error 4, opcode 32611, len 32611, vendor err 81 (Send)":
        dict(status=4, vendor_code=81, host="gpu-1", operation="Send", peer="fe80::966d:1%ib0"),
    "Got completion from peer with error 11, opcode 0, len 0, vendor err 137 (Send) localGid ::ffff: remoteGid ::ffff:":
        dict(status=11, vendor_code=137, operation="Send"),
    "NET/IB : Got completion from peer n20<1> with status=12 opcode=0 len=0 vendor err 129 (Flush) "
    "localGid fd00::22 remoteGidsfd00::1f":
        dict(status=12, vendor_code=129, operation="Flush", peer="n20", gid="fd00::22", peer_gid="fd00::1f"),
    NCCL + "from peer 192.0.2.5<9> with status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) vendor_err=10  hca bnxt_re3":
        dict(status=12, vendor_code=10, host="gpu-1", device="bnxt_re3", peer="192.0.2.5"),
    UCX_RETRY + UCX + "DCI QP 0x10f3a wqe[446]: SEND s-e [rqpn 0x32ca rlid 19352] [inl len 20]":
        dict(status=12, vendor_code=129, host="n1", device="mlx5_0", qp="0x10f3a", operation="SEND",
             peer="lid19352", peer_qp="0x32ca"),
    UCX + "Remote access on mlx5_1:1/RoCE (synd 0x13 vend 0x88 hw_synd 0/0)\n" + UCX +
    "RC QP 0xd1e wqe[1]: RDMA_READ --- [rva 0x0 rkey 0x0] [rqpn 0xd1d dlid=49152 sl=0 port=1 src_path_bits=0 "
    "dgid=::ffff:192.0.2.16 sgid_index=3 traffic_class=0]":
        dict(status=10, vendor_code=136, host="n1", device="mlx5_1", qp="0xd1e", operation="RDMA_READ",
             peer="192.0.2.16", peer_qp="0xd1d"),
    UCX + "FATAL: Error on mlx5_3:1 QP 0xe6d7 wqe[7821]: Transport retry count exceeded (synd 0x15 vend 0x81) opcode SEND":
        dict(status=12, vendor_code=129, host="n1", device="mlx5_3", qp="0xe6d7", operation="SEND"),
    VERBS + "send completion with error: local protection error [qpn 0xf9db wrid 0x149vendor_err 0x51]\n" +
    VERBS + "[rqpn 0xf9e9 dlid=10 sl=0 port=1 src_path_bits=0]":
        dict(status=4, vendor_code=81, host="n2", qp="0xf9db", peer="lid10", peer_qp="0xf9e9"),
    "[1496344648.548260] [n3:14879:0] dc_verbs.c:614  UCX  ERROR Send completion with error on qp 0x6214: "
    "remote access error syndrome 0x88": dict(status=10, vendor_code=136, host="n3", qp="0x6214"),
    "Fatal: receive completion[0] with error on mlx4_0/0x1c0: general error, vendor_err 0x0 wr_id 0x7f":
        dict(status=21, vendor_code=0, device="mlx4_0"),
    " Failed status 13: wr_id 0 syndrom 0x87": dict(status=13, vendor_code=135),
    "Failed status RNR retry counter exceeded (13) for wr_id 2": dict(status=13),
    "n4:1:2 [0] misc/ibvwrap.cc:262 NCCL WARN Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory":
        dict(call="ibv_reg_mr", error="Cannot allocate memory", host="n4"),
    "UCX  ERROR ibv_reg_mr(address=0x7f00, length=4096, access=0xf) failed: Bad address":
        dict(call="ibv_reg_mr", error="Bad address"),
    "NCCL WARN Call to ibv_modify_qp failed with 110 Connection timed out, on dev mlx5_2:1, curr state INIT, "
    "next state RTR, local GID index 3, local GID ::ffff:192.0.2.1, remote GID ::ffff:192.0.2.7":
        dict(call="ibv_modify_qp", error="Connection timed out", device="mlx5_2", peer="192.0.2.7"),
}


def run(*arguments, log=b""):
    log = log.encode() if isinstance(log, str) else log
    return subprocess.run([HWCNT, "explain", *arguments], input=log, capture_output=True, check=False)


class Explain(unittest.TestCase):
    def text(self, *arguments, log=b""):
        result = run(*arguments, log=log)
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        return result.stdout.decode()

    def errors(self, *arguments, log=b""):
        return json.loads(self.text("--json", *arguments, log=log))["errors"]

    def fields(self, *arguments, log=b""):
        error, = self.errors(*arguments, log=log)
        return {key: error[key] for key in FIELDS if key in error}

    def statuses(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))["statuses"]

    def assert_refused(self, cause, *arguments, log=b""):
        result = run(*arguments, log=log)
        self.assertEqual((result.returncode, result.stdout), (1, b""))
        self.assertIn(cause, result.stderr.decode())

    def test_statuses_are_those_of_libibverbs(self):
        header = Path("/usr/include/infiniband/verbs.h").read_text()
        names = re.findall(r"IBV_WC_\w+", re.search(r"enum ibv_wc_status {(.*?)}", header, re.S)[1])
        words_of = ctypes.CDLL("libibverbs.so.1").ibv_wc_status_str
        words_of.restype = ctypes.c_char_p
        words = [words_of(number).decode() for number in range(len(names))]
        for arguments in ["IBV_WC_*"], names, words, map(str, range(len(names))):
            found = self.statuses(*arguments)
            self.assertEqual([(each["status"], each["name"]) for each in found], list(enumerate(names)))
            # Old releases call it a memory bind operation error.
            self.assertLessEqual({each["name"] for each in found if each["words"] not in words},
                                 {"IBV_WC_MW_BIND_ERR"})

    def test_spellings(self):
        expected = self.text("12")
        self.assertRegex(expected, r"^IBV_WC_RETRY_EXC_ERR \(status 12, .*\n  Usual causes: .*\n  Next: ")
        for words in ("0xc", "012", " 12\r", "retry_exc_err", "ib_wc_retry_exc_err", "status=12", "status 12",
                      "Transport retry counter exceeded", "IBV_WC_RETRY_EXC_ERR(12)"):
            self.assertEqual(self.text(words), expected, words)
            self.assertEqual(self.text(*words.split()), expected, words)
            self.assertEqual(self.text("-", log=words + "\n"), expected, words)

    def test_beside_counters(self):
        document = json.loads(self.text("-j", "IBV_WC_RETRY_EXC_ERR", "port_down"))
        self.assertEqual((len(document["statuses"]), len(document["kinds"])), (1, 1))
        self.assertEqual(self.statuses("*"), [])

    def test_formats(self):
        for log, expected in FORMATS.items():
            with self.subTest(log):
                self.assertEqual(self.fields(log), expected)
                self.assertEqual(self.fields(*log.split()), expected)
                self.assertEqual(self.fields("-", log=log), expected)

    def test_as_logs_are_saved(self):
        for log, expected in FORMATS.items():
            lines = ["NCCL INFO proxy.cc:698 -> 6", *log.splitlines(), "==== backtrace ===="]
            for saved in ("".join(f" 7: \x1b[1;31m{line}\x1b[0m\r\n" for line in lines),
                          "".join(f"2026-01-02T10:11:12.5Z [1,3]<stdout>:{line}\n" for line in lines),
                          "\r\n".join(lines).encode("utf-16"),
                          "\n".join(lines).replace(" ", "\u00a0").replace("<", "&lt;")):
                with self.subTest(saved):
                    self.assertEqual(self.fields("-", log=saved), expected)

    def test_a_line_that_a_terminal_broke(self):
        for column in range(CURRENT.index("Got"), CURRENT.index("localGid")):
            with self.subTest(CURRENT[:column]):
                error = self.fields("-", log=f"{CURRENT[:column]}\n{CURRENT[column:]}\n")
                self.assertEqual((error["status"], error["vendor_code"]), (12, 129))

    def test_the_next_line_adds_no_digits(self):
        for end in "", ", opcode 0, len 0, vendor err 81":
            error = self.fields("-", log=f"Got completion with error 1{end}\n2: exit status 1\n")
            self.assertEqual((error["status"], error.get("vendor_code", 81)), (1, 81))

    def test_flushes_come_last_and_peers_are_counted(self):
        other = CURRENT.replace("192.0.2.5", "192.0.2.6")
        log = "\n".join([FLUSH, other, CURRENT, FLUSH, CURRENT + CURRENT.replace("53908", "1")])
        first, flushes = self.errors("-", log=log)
        self.assertEqual(list(first["peers"].items()), [("192.0.2.5", 3), ("192.0.2.6", 1)])
        self.assertEqual((first["count"], flushes["count"], flushes["status"]), (4, 2, 5))
        self.assertRegex(self.text("-", log=log), r"(?s)^IBV_WC_RETRY.*NCCL_IB_TIMEOUT.*\n2 flushed requests")
        self.assertIn("find the first completion with another error", self.text(FLUSH))

    def test_two_ranks_of_ucx_at_once(self):
        detail = UCX + "RC QP 0x1 wqe[0]: SEND s-e [rqpn 0x2 rlid 7]\n"
        other = (UCX_RETRY.replace("0x15", "0x16") + detail.replace("rlid 7", "rlid 8")).replace("27251", "9")
        errors = self.errors("-", log=UCX_RETRY + other.replace("\n", "\n" + detail, 1))
        self.assertEqual([(each["status"], each["peer"]) for each in errors], [(12, "lid7"), (13, "lid8")])

    def test_a_code_means_something_only_with_its_vendor_and_status(self):
        self.assertIn("129 (0x81); on mlx4 and mlx5, ", self.text(CURRENT))
        for old, new in ("mlx5_10", "bnxt_re0"), ("status=12", "status=4"), ("err 129", "err 10"):
            self.assertIn("no public meaning", self.text(CURRENT.replace(old, new)))

    def test_refusals(self):
        for number in "24", "129", str(2**32 + 12), "9" * 30:
            self.assert_refused("no completion status", number)
        for log in "", "a fatal error\n", CURRENT.replace("status=12", "status=0"), NCCL + "from peer x<1>":
            self.assert_refused("no error that hwcnt knows", "-", log=log)
        self.assert_refused("no error that hwcnt knows", "NCCL WARN socketProgress: Connection closed")
        self.assertIn("no such status", self.text(CURRENT.replace("status=12", "status=99")))

    def test_a_very_long_word(self):
        word = "x" * 500_000
        error, = self.errors("-", log=f"{word} {CURRENT}\n{word}\n{word} [rqpn 0x1]\n")
        self.assertEqual((error["status"], error["host"]), (12, "gpu-1"))

    def test_damaged_logs(self):
        generator = random.Random(1)
        lines = []
        for _ in range(1000):
            line = bytearray(generator.choice(list(FORMATS)).encode())
            start = generator.randrange(len(line))
            line[start:start + generator.randrange(9)] = generator.randbytes(3) * generator.choice((0, 1, 90))
            lines.append(bytes(line))
        self.assertRegex(self.text("-", log=b"\n".join(lines)), r"\A[ -~\n]+\Z")

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The page of "hwcnt replay --html", in a browser."""

import json
import resource
import struct
from pathlib import Path

from browser import InBrowser
from harness import CaptureTest
from packets import eth, ipv4, pcap, tcp, udp
from test_inputs import FRAMES, pfc
from test_replay import replay, send

LOSSY = Path(__file__).parents[2] / "examples/data/lossy.pcap"


def sends(qps_and_psns):
    """Between the same two hosts, a millisecond apart, and with no response."""
    request = send().data
    headers = eth(ipv4(udp(send()))).data[:-len(request)]
    length = len(headers + request)
    return pcap([]) + b"".join(
        struct.pack("<IIII", number // 1000, number % 1000 * 1000, length, length) +
        headers + send(qp, psn).data for number, (qp, psn) in enumerate(qps_and_psns))


class Page(InBrowser, CaptureTest):
    def open(self, capture, *options):
        self.page = self.directory / "page.html"
        result = replay(capture, "--html", self.page, *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.browser.open(self.page)
        return result.stdout

    def test_shows_what_json_has_and_sorts(self):
        report = json.loads(self.open(LOSSY, "--json"))
        connections = report["connections"]
        self.assertEqual(self.browser.texts("h1"), [report["summary"]])
        for shown, finding in zip(self.browser.texts("li"), report["findings"], strict=True):
            self.assertIn(finding["text"], shown)
        for series, key in ("goodput_bytes", "payload_bytes"), ("resent_packets",) * 2:
            self.assertEqual(sum(self.browser.evaluate(f"data.timeline.{series}")),
                             sum(each[key] for each in connections))
        self.assertNotIn("A sample", self.browser.texts("#traces")[0])

        messages = [each["messages"] for each in connections]
        self.assertEqual(list(map(int, self.column("Messages"))), messages)
        for descends in True, False:
            self.browser.click("th button", "Messages")
            self.assertEqual(list(map(int, self.column("Messages"))),
                             sorted(messages, reverse=descends))
        for _ in range(2):
            self.browser.click("th button", "Median RTT")
            self.assertEqual(self.column("Median RTT")[-1], "\u2013")

    def test_one_long_connection_is_a_sample_and_zooms(self):
        self.open(self.write("long.pcap", sends((7, psn) for psn in range(10000))))
        self.assertRegex(self.browser.texts(".trace p")[0], "A sample: [0-9,]+ of 10,000 request")

        def labels(anchor):
            return self.browser.texts(f".trace text[text-anchor={anchor}]")

        whole = labels("middle")
        self.browser.drag(".trace svg", 0.5, 0.6)
        # A packet is sent each millisecond.
        seconds = [float(label.removesuffix(" s")) for label in labels("middle")]
        psns = [int(label.replace(",", "")) for label in labels("end")]
        for values in [1000 * each for each in seconds], psns:
            self.assertTrue(4500 < min(values) < max(values) < 6500, values)
        self.browser.click(".trace button", "Reset")
        self.assertEqual(labels("middle"), whole)

    def test_many_connections_are_capped_with_the_worst_first(self):
        packets = [(qp, 0) for qp in range(2, 100002)] + [(77777, 1), (77777, 0), (77777, 1)]
        self.open(self.write("many.pcap", sends(packets)))
        self.assertIn("worst 500 of 100,000", self.browser.texts("#connections p")[0])
        responders = self.column("Responder")
        self.assertEqual((len(responders), responders[0].split("/")[1]), (500, "77777"))
        self.assertLess(self.page.stat().st_size, 1 << 20)

    def test_no_connection_and_a_name_that_looks_like_markup(self):
        (self.directory / "<!--<script><").mkdir()
        capture = self.write("<!--<script></script><img src=x onerror=a()>\"'&lt;\\\udcff",
                             pcap([eth(ipv4(tcp()))]))
        self.open(capture)
        name = str(capture).replace("\udcff", "\ufffd")
        self.assertEqual(self.browser.texts("header p"), [f"{name}: 1 frame"])
        self.assertEqual(self.browser.texts("img, table, svg"), [])

    def test_has_the_remarks_of_the_text(self):
        frames = [FRAMES[0]] * 2 + [pfc(9)] + [eth(ipv4(tcp()))] * 4
        text = self.open(self.write("in", pcap(frames, interval_us=1))).decode()
        remarks = text.split(" RDMA\n")[1].split("\n\n")[0].splitlines()
        self.assertEqual(len(remarks), 5)
        self.assertEqual([each.split() for each in self.browser.texts("#input p")],
                         [each.split() for each in remarks])

    def test_a_clock_that_jumps_is_not_drawn(self):
        capture = bytearray(sends((17, psn) for psn in range(3)))
        for first, remark in ((0, 20000), "go back in time"), ((1000, 0), "jump of the clock"):
            struct.pack_into("<II", capture, len(pcap([])), *first)
            self.open(self.write("in", capture))
            self.assertIn(remark, self.browser.texts("#input p")[0])
            self.assertEqual(self.browser.texts("svg"), [])
        self.assertEqual((self.column("Messages"), self.column("Stalled")), (["3"], self.column("Bit/s")))

    def test_resends_across_a_jump_are_marked(self):
        capture = bytearray(sends((17, psn) for psn in (0, 1, 1)))
        struct.pack_into("<I", capture, len(pcap([])), 1000)
        self.open(self.write("in", capture))
        self.assertEqual(self.column("Resent"), ["~1"])

    def test_the_policy_refuses_requests(self):
        self.open(LOSSY)
        self.assertEqual(self.browser.evaluate("fetch('data:,').then(() => 1, () => 0)"), 0)
        self.browser.open(self.page)


class File(CaptureTest):
    def assert_fails(self, capture, page, cause, **options):
        result = replay(capture, "--html", page, **options)
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"cannot write {page}: {cause}", result.stderr.decode())

    def test_no_such_directory(self):
        self.assert_fails(LOSSY, self.directory / "absent/page.html", "No such file")

    def test_the_capture_is_not_replaced(self):
        capture = self.write("capture", LOSSY.read_bytes())
        self.assert_fails(capture, capture, "it is the capture")
        with capture.open() as stream:
            self.assert_fails("-", capture, "it is the capture", stdin=stream)
        self.assertEqual(replay(LOSSY, capture, "--html", capture).returncode, 1)
        self.assertEqual(capture.read_bytes(), LOSSY.read_bytes())

    def test_a_failed_write_leaves_the_old_page(self):
        page = self.write("page.html", b"old")
        # Python ignores SIGXFSZ, and so the write returns an error.
        self.assert_fails(LOSSY, page, "File too large", restore_signals=False,
                          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
        self.assertEqual((list(self.directory.iterdir()), page.read_bytes()), ([page], b"old"))

    def test_a_link_is_followed(self):
        page, link = self.write("page.html", b"old"), self.directory / "link"
        link.symlink_to(page)
        self.assertEqual(replay(LOSSY, "--html", link).returncode, 0)
        self.assertTrue(page.read_bytes().endswith(b"</html>\n"))

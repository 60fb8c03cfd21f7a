# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The page of "hwcnt probe --html", in a browser."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from simulated import ANY, INBOUND_ADDRESS, Clos, loss

sys.path.append(str(Path(__file__).resolve().parents[1] / "captures"))
from browser import InBrowser

MARKUP = "</script><img src=x onerror=a()>&lt;<!--"
CLOS = Clos()
UPLINK = CLOS.leaf(2), CLOS.spine(1)


class Page(InBrowser, unittest.TestCase):
    def open(self, *faults, clos=CLOS, **settings):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.page = Path(directory.name, "page.html")
        findings = clos.probe(*faults, html=self.page, **settings)
        self.browser.open(self.page)
        return findings

    def marked(self, selector):
        return self.browser.texts(f"{selector} > title")

    def cells(self, shade):
        """The sender and the receiver of each."""
        path = self.browser.evaluate(f"document.querySelector('path.lost-{shade}').getAttribute('d')")
        return {(int(y) // (int(size) + 1), int(x) // (int(size) + 1))
                for x, y, size in re.findall(r"M(\d+) (\d+)h(\d+)", path)}

    def point_at(self, row, column, count):
        box = self.browser.evaluate("{ const node = document.querySelector('.matrix .frame');"
                                    "node.scrollIntoView(); node.getBoundingClientRect().toJSON() }")
        self.browser.call("Input.dispatchMouseEvent", type="mouseMoved",
                          x=box["x"] + (column + 0.5) / count * box["width"],
                          y=box["y"] + (row + 0.5) / count * box["height"])
        return self.browser.texts("#readout")[0]

    def test_a_sound_fabric_has_its_tiers_and_no_mark(self):
        self.open(clos=Clos(pods=2, leaves=3, spines=2, cores=2, hosts=2))
        tops = self.browser.evaluate("[...document.querySelectorAll('.switch rect')].map(r => r.y.baseVal.value)")
        self.assertEqual([tops.count(top) for top in sorted(set(tops))], [4, 4, 6])
        self.assertEqual(len(self.marked(".host.healthy")), 12)
        self.assertEqual(self.browser.texts(".fabric :is(.critical, .warning, .silent, .gone)"), [])
        self.assertIn("Covered 12 ports and ", self.browser.texts("header")[0])

    def test_faults_are_marked_with_their_direction(self):
        findings = self.open(loss(UPLINK, 0.05), loss((CLOS.leaf(0), 1), large=1))
        for shown, finding in zip(self.browser.texts("li"), findings, strict=True):
            self.assertIn(finding["text"], shown)
        self.assertEqual(self.marked(".bad"), ["leaf2 → spine1: packets_lost"])
        self.assertEqual(self.marked(".host:not(.healthy)"), ["leaf0 → gpu1 mlx5_0/1: large_packets_lost"])
        rise = self.browser.evaluate("document.querySelector('.arrow').getCTM().b")
        self.assertLess(rise, 0, "the arrow points up, to the spine")
        rows = dict(zip(zip(self.column("From"), self.column("To")), self.column("Its own loss")))
        self.assertAlmostEqual(float(rows["leaf2", "spine1"].rstrip("%")), 5, delta=1)
        self.assertEqual(rows["spine1", "leaf2"], "–")

        self.browser.evaluate("[...document.querySelectorAll('.switch')]"
                              ".find(node => node.lastChild.textContent === 'spine0')"
                              ".dispatchEvent(new Event('click'))")
        self.assertEqual(len(self.browser.texts("#cables tbody tr")), 2 * 4)

    def test_parallel_links_are_one_cable(self):
        self.open(loss(UPLINK, 0.1), lanes=2, answers=INBOUND_ADDRESS)
        self.assertEqual({line for title in self.marked(".bad") for line in title.split("\n")},
                         {"leaf2 → spine1: packets_lost"})

    def test_links_that_no_trace_took(self):
        self.open(unrouted=UPLINK)
        self.assertEqual(self.marked(".cable.bad.gone"), ["leaf2 → spine1: uplinks_missing"])
        self.open(loss(UPLINK, 1))
        self.assertEqual(self.marked(".bad"), ["leaf2 → spine1: packets_lost"])
        self.open(loss(UPLINK, 0.05), silent_router=UPLINK[1])
        self.assertEqual(self.marked(".bad"), ["leaf2 → an unknown router: packets_lost"])

    def test_the_matrix_has_senders_in_rows(self):
        self.open(loss((ANY, 7), 1), busy_host=2)
        self.assertEqual(self.cells("all"), {(sender, 7) for sender in range(12) if sender != 7})
        self.assertRegex(self.point_at(0, 7, 12), r"^gpu0 → gpu7: ([\d,]+) of \1 lost \(100%\)$")
        self.assertEqual(self.point_at(0, 2, 12), "gpu0 → gpu2: no valid probes")
        self.assertEqual(self.browser.texts("#pairs td:nth-child(2)")[0], "gpu7 mlx5_0/1")
        for selector, host in (".host.critical", "gpu7"), (".host.gone", "gpu2"):
            self.assertEqual({re.search(r"gpu\d+", title)[0] for title in self.marked(selector)}, {host})

    def test_one_host_has_a_matrix_of_ports(self):
        self.open(one_host=True, untraceable=True)
        self.assertRegex(self.point_at(1, 0, 12), "^mlx5_0/2 → mlx5_0/1: ")
        self.assertEqual((len(self.marked(".host")), self.marked(".switch")), (12, []))

    def test_many_hosts_are_grouped(self):
        self.open(loss((ANY, 299), 1), clos=Clos(leaves=15, hosts=20))
        self.assertIn("the sum of 3 hosts", self.browser.texts("#matrix")[0])
        self.assertEqual(len(self.browser.texts("#cables tbody tr")), 200)
        path = self.browser.evaluate("document.querySelector('path.lost-many').getAttribute('d')")
        self.assertEqual(set(re.findall(r"M(\d+)", path)), {str(99 * 7)})
        self.assertIn("gpu0 … gpu2 → gpu297 … gpu299: ", self.point_at(0, 99, 100))

    def test_a_name_stays_text(self):
        self.open(loss(UPLINK, 0.05), spine_name=MARKUP)
        self.assertIn(MARKUP, self.column("To"))
        self.assertEqual(self.marked(".bad"), [f"leaf2 → {MARKUP}: packets_lost"])
        self.assertEqual(self.browser.texts("img"), [])

    def test_with_no_ports_there_are_only_findings(self):
        self.open(no_ports=True)
        self.assertEqual(self.browser.texts("h2"), ["Findings"])

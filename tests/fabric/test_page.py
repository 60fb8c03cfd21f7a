# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The page of "hwcnt fabric --html", in a browser."""

import json
import sys

from topology import fat_tree
from views import HWCNT, TOP, ViewTest

sys.path.append(str(TOP / "tests/captures"))
from browser import InBrowser

MARKUP = "</script><img src=x onerror=a()>&lt;<!--"


class Page(InBrowser, ViewTest):
    def open(self, *options):
        self.page = self.directory / "page.html"
        result = self.fabric.run(HWCNT, "fabric", "--json", "--html", self.page, *options)
        self.assertIn(result.returncode, (0, 1, 2), result.stderr)
        self.browser.open(self.page)
        return json.loads(result.stdout)

    def marked(self, selector):
        return [title.split("\n")[0] for title in self.browser.texts(f"{selector} > title")]

    def tiers(self):
        """The kinds of switch in each row, from the top."""
        rows = {}
        for y, name in self.browser.evaluate(
                "[...document.querySelectorAll('.switch')].map(node => "
                "[node.querySelector('rect').y.baseVal.value, node.firstChild.textContent])"):
            rows.setdefault(y, set()).add(name.split("\n")[0].rstrip("0123456789"))
        return [rows[y] for y in sorted(rows)]

    def test_faults_are_marked_in_their_tiers(self):
        tree = fat_tree(45)
        tree.sizes["core0"] += 1
        tree.join(tree.add("hostmaster", 1, 1)[0], 1, "core0", "4xEDR")
        self.start_fabric(tree)
        saved = self.directory / "saved"
        saved.write_text(json.dumps(self.open()))
        self.assertEqual(self.marked(".bad") + self.marked(".silent") + self.marked(".gone"), [])

        self.fabric.rewire('Unlink "leaf2"[5]', 'Unlink "leaf3"[1]')
        self.fabric.set("leaf1", 6, SymbolErrorCounter=65535)
        self.fabric.set("leaf4", 2, PortRcvErrors=5000)
        self.fabric.console('Error "host30"[1] 100')
        report = self.open("--since", saved)
        for shown, finding in zip(self.browser.texts("li"), report["findings"], strict=True):
            self.assertIn(finding["text"], shown)
        self.assertEqual(self.tiers(), [{"core"}, {"spine"}, {"leaf"}])
        self.assertEqual(len(self.marked(".host")), 46)
        self.assertEqual(len(self.marked(".bad")), 2)
        self.assertIn("leaf2/5", self.marked(".cable.gone")[0])
        self.assertIn("leaf1/6", self.marked(".bad:not(.gone)")[0])
        self.assertEqual(self.marked(".host.gone"), ["leaf3/1 ↔ host12/1"])
        self.assertEqual(self.marked(".host.silent"), ["leaf7/3 ↔ host30/1"])
        self.assertEqual(self.marked(".host:not(.healthy, .gone, .silent)"), ["leaf4/2 ↔ host17/1"])

        self.assertIn("≥ 65.5k", self.column("Errors A") + self.column("Errors B"))
        self.browser.click("th button", "End B")
        self.assertRegex(self.column("End B")[0], "^(core|host)0/")
        self.browser.click("th button", "Errors B")
        self.assertEqual(self.column("Errors B")[-1], "–")

        self.browser.evaluate("[...document.querySelectorAll('.switch')]"
                              ".find(node => node.lastChild.textContent === 'leaf5')"
                              ".dispatchEvent(new Event('click'))")
        self.assertEqual(len(self.column("End A")), 8)

    def test_every_column_shows_with_long_names(self):
        self.start_fabric()
        self.fabric.set("host5", 1, SymbolErrorCounter=500, PortXmitConstraintErrors=50)
        options = self.rename("host5", "MF0;ib-leaf-row12-rack07.cluster.example:MQM8700/U1")
        self.browser.call("Emulation.setDeviceMetricsOverride", width=1400, height=900,
                          deviceScaleFactor=1, mobile=False)
        self.open(*options)
        self.assertEqual(self.browser.evaluate(
            "{ const box = document.querySelector('#cables .scrolls'); box.scrollWidth - box.clientWidth }"), 0)

    def test_a_name_stays_text_and_a_stranger_shows(self):
        self.start_fabric()
        options = self.rename("host5", MARKUP)
        self.fabric.set("host5", 1, SymbolErrorCounter=500)
        self.fabric.console('Error "host9"[1] 100')
        self.open(*options)
        self.assertIn(f"{MARKUP}/1", self.column("End B"))
        self.assertIn(MARKUP, self.browser.texts("#findings")[0])
        self.assertEqual(self.browser.texts("img"), [])
        self.assertEqual(self.marked(".host.silent"), ["leaf2/2 ↔ ?"])

    def test_only_the_cables_of_some_hosts(self):
        self.start_fabric()
        saved = self.directory / "saved"
        saved.write_text(self.fabric.run(HWCNT, "fabric", "--json").stdout)
        self.fabric.rewire('Unlink "leaf1"[2]', 'Unlink "leaf1"[3]')
        self.open("--since", saved, "--hosts", "host[4-5,8,99]")
        self.assertEqual(self.tiers(), [{"spine"}, {"leaf"}])
        self.assertEqual(len(self.column("End A")), 3 + 8)
        self.assertEqual(self.marked(".gone"), ["leaf1/2 ↔ host5/1"])
        self.assertIn("host99: no adapter", self.browser.texts("#findings")[0])

# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The benchmark of scrapes must not time an exporter that does only a part of the work."""

import sys
from unittest import mock

from harness import TOP, Exporter, TreeTest

sys.path.append(str(TOP / "bench"))
import scrape


@mock.patch.object(scrape, "PORTS", 2)
class Completeness(TreeTest):
    def test_each_series_is_needed(self):
        scrape.make_tree(self.root, {"counters": scrape.PMA, "hw_counters": scrape.HW_COUNTERS})
        text = Exporter(self).request()[1]
        expected = scrape.PMA + scrape.HW_COUNTERS, scrape.OUR_STATES
        self.assertEqual(scrape.find_missing(text, *expected), [])
        lines = text.splitlines(keepends=True)
        missed = [name for line in lines
                  for name in scrape.find_missing(text.replace(line, ""), *expected)]
        self.assertCountEqual(missed, [f"{name} of mlx5_{number}" for number in (0, 1)
                                       for name in sum(expected, [])])

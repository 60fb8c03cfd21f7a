# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Runs simulate_probe: the real planner and inference on the fabric of clos.c."""

import json
import os
import subprocess

ANY = -1
INBOUND_ADDRESS = 1


class Clos:
    """Has leaves and spines in each pod, cores above each spine of a pod, and hosts on each leaf."""

    def __init__(self, pods=1, leaves=4, spines=3, cores=0, hosts=3):
        self.shape = {"pods": pods, "leaves": leaves, "spines": spines, "cores": cores, "hosts": hosts}
        self.first_leaf = pods * leaves * hosts
        self.first_spine = self.first_leaf + pods * leaves

    def leaf(self, index):
        return self.first_leaf + index

    def spine(self, index):
        return self.first_spine + index

    def probe(self, *faults, **settings):
        """Returns the findings."""
        command = [os.environ["SIMULATE_PROBE"]]
        for key, value in [*self.shape.items(), *settings.items(), *(("fault", each) for each in faults)]:
            command += [key, ",".join(map(str, value)) if isinstance(value, tuple) else str(value)]
        return json.loads(subprocess.check_output(command))


def loss(link, share=0, **kinds):
    """The link loses that share of the probes, but of the kinds small, large and other as they say."""
    return (*link, *(kinds.get(kind, share) for kind in ("small", "large", "other")))

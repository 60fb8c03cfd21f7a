# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Fat trees, as ibsim reads them."""

from math import ceil


class Topology:
    """Nodes are host0, leaf0, spine0 and core0 onwards. Clients attach at host0."""

    def __init__(self):
        self.sizes = {}
        self.cables = {}
        self.rates = {}
        self.models = {}  # device ids, by node

    def add(self, kind, count, ports):
        names = [f"{kind}{number}" for number in range(count)]
        self.sizes.update(dict.fromkeys(names, ports))
        self.cables.update({name: {} for name in names})
        return names

    def join(self, lower, port, upper, rate):
        """Plugs into the next free port of `upper`."""
        free = next(n for n in range(1, self.sizes[upper] + 1) if n not in self.cables[upper])
        self.cables[lower][port] = upper, free
        self.cables[upper][free] = lower, port
        self.set_rate(lower, port, rate)

    def set_rate(self, node, port, rate):
        """`rate` is like 4xEDR."""
        self.rates[node, port] = self.rates[self.cables[node][port]] = rate

    def unplug(self, node, port):
        peer, far = self.cables[node].pop(port)
        del self.cables[peer][far]

    def rename(self, names):
        def new(node):
            return names.get(node, node)
        self.sizes = {new(node): size for node, size in self.sizes.items()}
        self.rates = {(new(node), port): rate for (node, port), rate in self.rates.items()}
        self.cables = {new(node): {port: (new(peer), far) for port, (peer, far) in ports.items()}
                       for node, ports in self.cables.items()}

    def __str__(self):
        lines = []
        for node, size in self.sizes.items():
            lines.append(f"devid={self.models.get(node, 0):#x}")
            lines.append(f'{"Hca" if node.startswith("host") else "Switch"} {size} "{node}"')
            lines += [f'[{port}] "{peer}"[{far}] # lid 0 {self.rates[node, port]}'
                      for port, (peer, far) in sorted(self.cables[node].items())]
            lines.append("")
        return "\n".join(lines) + "\n"


def leaves_and_spines(shapes, spines=2, rate="4xEDR"):
    """Each shape is a leaf's hosts and uplinks. The uplinks start at port 17."""
    tree = Topology()
    adapters = iter(tree.add("host", sum(hosts for hosts, _ in shapes), 1))
    leaves, upper = tree.add("leaf", len(shapes), 32), tree.add("spine", spines, 36)
    for leaf, (hosts, uplinks) in zip(leaves, shapes):
        for _ in range(hosts):
            tree.join(next(adapters), 1, leaf, rate)
        for n in range(uplinks):
            tree.join(leaf, 17 + n, upper[n % spines], rate)
    return tree


def fdr10_pair():
    """Two SwitchX with a host each, and four cables between them at ports 5 to 8."""
    tree = Topology()
    adapters, leaves = tree.add("host", 2, 1), tree.add("leaf", 2, 8)
    tree.models = {**dict.fromkeys(adapters, 0x1003), **dict.fromkeys(leaves, 0xc738)}
    for host, leaf in zip(adapters, leaves):
        tree.join(host, 1, leaf, "4xQDR")
    for port in range(5, 9):
        tree.join("leaf0", port, "leaf1", "4xFDR10")
    return tree


def fat_tree(hosts, radix=8, host_rate="4xEDR", trunk_rate="4xEDR"):
    """The lower half of a leaf's ports go to hosts. A third level is added if two cannot do."""
    tree, half = Topology(), radix // 2

    def stack(lower, upper):
        uplinks = [(switch, half + 1 + n) for switch in lower for n in range(half)]
        for turn, (switch, port) in enumerate(uplinks):
            tree.join(switch, port, upper[turn % len(upper)], trunk_rate)

    adapters = tree.add("host", hosts, 1)
    leaves = tree.add("leaf", ceil(hosts / half), radix)
    for number, host in enumerate(adapters):
        tree.join(host, 1, leaves[number // half], host_rate)
    if len(leaves) <= radix:
        stack(leaves, tree.add("spine", ceil(len(leaves) / 2), radix))
        return tree

    pods = ceil(len(leaves) / half)
    spines = tree.add("spine", pods * half, radix)
    cores = tree.add("core", ceil(pods / 2) * half, radix)
    for start in range(0, len(spines), half):
        stack(leaves[start:start + half], spines[start:start + half])
    for plane in range(half):
        stack(spines[plane::half], cores[plane::half])
    return tree

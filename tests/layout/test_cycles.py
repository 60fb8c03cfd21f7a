# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""No files of the product include or call each other in a circle. x.c and x.h count as one."""

import ctypes
import graphlib
import re
import unittest
from collections import defaultdict

from source_tree import BUILD, PRODUCT, TOP, build_module, compilations, output

INCLUDE = re.compile(r'^#include ["<](.*)[">]', re.MULTILINE)
LIBC = ctypes.CDLL("libc.so.6")


def unit(path):
    return str(path.resolve().relative_to(TOP).with_suffix(""))


def find_cycle(graph):
    try:
        graphlib.TopologicalSorter({node: uses - {node} for node, uses in graph.items()}).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def add_includes(graph, path, directories, seen):
    for name in INCLUDE.findall(path.read_text()):
        found = [(d / name).resolve() for d in (path.parent, *directories) if (d / name).exists()]
        if found and found[0].is_relative_to(TOP):
            graph[unit(path)].add(unit(found[0]))
            if found[0] not in seen:
                seen.add(found[0])
                add_includes(graph, found[0], directories, seen)


def add_calls(graph, objects):
    """`objects` maps each source to its object. A name may be defined in several programs."""
    homes, imports = defaultdict(set), defaultdict(set)
    for source, path in objects.items():
        for name, kind, *_ in map(str.split, output("nm", "-gP", path).splitlines()):
            (imports[unit(source)].add(name) if kind == "U" else homes[name].add(unit(source)))
    for user, names in imports.items():
        # A call of open() is one of libc, though the preload library has a stand-in for it.
        graph[user].update(*(homes[name] for name in names if not hasattr(LIBC, name)))


class Cycles(unittest.TestCase):
    def test_there_is_none(self):
        graph, objects, seen = defaultdict(set), {}, set()
        for source, path, directories in compilations(BUILD):
            if source.relative_to(TOP).parts[0] in PRODUCT:
                add_includes(graph, source, directories, seen)
                objects[source] = path
        add_calls(graph, objects)
        self.assertIsNone(find_cycle(graph))

        # The first uses the second by an include, and the third the fourth only by a call.
        for user, used in (("firmware/counters/set", "firmware/core/util"),
                           ("providers/hwcnt/verbs/cq", "providers/hwcnt/verbs/receive")):
            self.assertIsNotNone(find_cycle({**graph, used: graph[used] | {user}}))


class Module(unittest.TestCase):
    def test_the_driver_has_none(self):
        directory, graph = build_module(), defaultdict(set)
        sources = [path for path in (TOP / "kernel").glob("*.c") if path.name != "probes.c"]
        for source in sources:
            add_includes(graph, source, [], set())
        add_calls(graph, {source: directory / "kernel" / f"{source.stem}.o" for source in sources})
        self.assertIn("kernel/context", graph["kernel/cmdq"])
        self.assertIsNone(find_cycle(graph))

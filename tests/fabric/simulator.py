# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Runs ibsim and opensm. ibsim's sockets have fixed names, so each has a network namespace."""

import glob
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

PATIENCE_S = 120
HERE = Path(__file__).resolve().parent
# scripts/test unpacks opensm there.
UNPACKED = HERE.parents[1] / "build/opensm/usr/sbin"
PATH = f"{os.environ['PATH']}:/usr/sbin:{UNPACKED}"


class Simulator:
    """A context manager. The subnet is up once it has been entered."""

    def __init__(self, topology):
        self.topology = topology
        self.directory = Path(tempfile.mkdtemp(prefix="hwcnt-fabric-"))
        self.simulator = self.manager = None
        self.marks = 0

    def __enter__(self):
        try:
            self._start_simulator()
            self.start_manager()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        for process in self.manager, self.simulator:
            if process:
                process.kill()
                process.communicate()
        shutil.rmtree(self.directory)

    def _read(self, name):
        path = self.directory / name
        return path.read_text(errors="replace") if path.exists() else ""

    def _await(self, name, text, count=1):
        deadline = time.monotonic() + PATIENCE_S
        while self._read(name).count(text) < count:
            has_died = any(p and p.poll() is not None for p in (self.simulator, self.manager))
            if has_died or time.monotonic() > deadline:
                raise TimeoutError(f"no '{text}' in {name}:\n{self._read(name)[-1000:]}")
            time.sleep(0.02)

    def _start_simulator(self):
        sizes = self.topology.sizes
        (self.directory / "topology").write_text(str(self.topology))
        room = ["-N", len(sizes) + 1, "-S", sum(size > 1 for size in sizes.values()) + 1,
                "-P", sum(sizes.values()) + len(sizes) + 1]
        with open(self.directory / "ibsim.log", "w") as log:
            self.simulator = subprocess.Popen(
                ["unshare", "-Urn", "ibsim", "-s", *map(str, room), "topology"], text=True,
                cwd=self.directory, env={"PATH": PATH}, stdin=subprocess.PIPE, stdout=log,
                stderr=subprocess.DEVNULL)
        self._await("ibsim.log", "simulator ready")

    def popen(self, *command, env=None, **options):
        """Starts a client of the fabric, in `directory`."""
        preload, = glob.glob("/usr/lib/*/umad2sim/libumad2sim.so") or \
            glob.glob("/usr/lib*/umad2sim/libumad2sim.so")
        env = {**os.environ, "PATH": PATH, **(env or {})}
        # The preload comes ahead of the sanitizer's library.
        env["ASAN_OPTIONS"] = ":".join([env.get("ASAN_OPTIONS", ""), "verify_asan_link_order=0",
                                        f"suppressions={HERE}/asan.supp"])
        return subprocess.Popen(
            ["nsenter", f"--target={self.simulator.pid}", "--user", "--net",
             "--preserve-credentials", "env", f"LD_PRELOAD={preload}", *map(str, command)],
            cwd=self.directory, env=env, text=True, **options)

    def run(self, *command, env=None):
        with self.popen(*command, env=env, stdout=subprocess.PIPE,
                        stderr=subprocess.PIPE) as process:
            try:
                output = process.communicate(timeout=PATIENCE_S)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, *output)

    def stop_manager(self):
        """In order, so that it writes its cache and gives its place in the simulator up."""
        self.manager.terminate()
        self.manager.wait(PATIENCE_S)
        self.manager = None
        (self.directory / "opensm.log").unlink()

    def start_manager(self, *options):
        private = dict.fromkeys(["OSM_CACHE_DIR", "OSM_TMP_DIR"], str(self.directory))
        self.manager = self.popen("opensm", "-F", "/dev/null", "-d2", "-f", "opensm.log", *options,
                                  env=private, stdin=subprocess.DEVNULL,
                                  stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._await("opensm.log", "SUBNET UP")

    def console(self, *lines):
        """Returns once ibsim has done them, which it shows by echoing a comment."""
        self.marks += 1
        mark = f"#mark{self.marks}."
        self.simulator.stdin.write("".join(f"{line}\n" for line in (*lines, mark)))
        self.simulator.stdin.flush()
        self._await("ibsim.log", mark)

    def set(self, node, port, attribute="PortCounters", **counters):
        self.console(*(f'PerformanceSet "{node}"[{port}] {attribute}.{name}={value}'
                       for name, value in counters.items()))

    def rewire(self, *lines):
        """Like console(), and waits for the subnet manager to route around the change."""
        self.console(*lines)
        # The first sweep to end may have begun before the change.
        for _ in range(2):
            sweeps = self._read("opensm.log").count("SUBNET UP")
            self.manager.send_signal(signal.SIGHUP)
            self._await("opensm.log", "SUBNET UP", sweeps + 1)

"""Runs retap under the shim, in a scratch folder, against toy phones, with one fault planned."""

import heapq
import itertools
import os
import select
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import plan
from mcp_client import Client
from toy_model import ModelLink
from toy_server import FAULTS, Link, Server

HERE = Path(__file__).resolve().parent
RETAP = HERE.parents[1] / "build/retap"
HANG_SECONDS, SURVEY_SECONDS = 120, 3600
HANG_TOY_MS = 20 * 60 * 1000


@dataclass
class Ending:
    status: int | None  # None if it hung
    out: str
    err: str
    calls: dict  # how many calls each fault could have struck
    struck: int  # at which of them the fault did; 0 if it never came
    allocations: list = field(repr=False)  # of a run without a fault


def build_preload(name):
    source, shim = HERE / f"{name}.c", RETAP.with_name(f"{name}.so")
    changed = max(path.stat().st_mtime for path in HERE.glob("*.[ch]"))
    if not shim.exists() or shim.stat().st_mtime < changed:
        draft = shim.with_suffix(f".{os.getpid()}")
        flags = ["-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", draft, "-ldl"], check=True)
        draft.rename(shim)
    return shim


def pid_of(connection):
    return struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]


def read(path):
    with open(path, "rb", buffering=0) as file:
        return file.read()


class Rig(ExitStack):
    def __init__(self):
        super().__init__()
        memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        self.base = Path(self.enter_context(tempfile.TemporaryDirectory(dir=memory)))
        self.folder = self.base / "work"
        self.services = {self.listen("adb"): Link, self.listen("model"): ModelLink}
        self.clock = self.listen("clock")
        self.is_up = True
        self.model_port = self.closed_port()
        self.env = {
            "LD_PRELOAD": str(build_preload("shim")),
            "FAULTS_FOLDER": str(self.base),
            "ADB_SERVER_SOCKET": f"tcp:{self.closed_port()}",
            "RETAP_HOME": str(self.folder / "home"),
            "XDG_CONFIG_HOME": str(self.base / "config"),
            "LLM_PROVIDER": "openai",
            "OPENAI_MODEL": "toy",
            "OPENAI_API_KEY": "made-up-key",
            "OPENAI_BASE_URL": f"http://127.0.0.1:{self.model_port}/openai",
        }

    def closed_port(self):
        """The shim leads every connection to a listener here. Without it, none would be made."""
        closed = self.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        return closed.getsockname()[1]

    def listen(self, name):
        listener = self.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(self.base / name))
        listener.listen(128)
        listener.setblocking(False)
        return listener

    def admit(self, is_up):
        """Whether the adb server's address takes connections."""
        if is_up != self.is_up:
            names = self.base / "adb", self.base / "adb.down"
            names[is_up].rename(names[not is_up])
        self.is_up = is_up

    def files(self):
        """By relative path: a file's bytes, or where a link leads."""
        found = {}
        for folder, _, names in os.walk(self.folder):
            for path in (f"{folder}/{name}" for name in names):
                name = path[len(str(self.folder)) + 1 :]
                found[name] = os.readlink(path) if os.path.islink(path) else read(path)
        return found

    def lay_out(self, files):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            (path.symlink_to if isinstance(content, str) else path.write_bytes)(content)

    def run(self, command, phones, fault=None, finger=(), tools=()):
        """With no `phones`, time is real. `tools` are the calls of an MCP client."""
        name, number = fault or ("", 0)
        start = max((phone.time + 50 for phone in phones.values()), default=0)
        plan.write(self.base / "plan", fault, start, self.model_port)
        pipe = subprocess.PIPE
        lifeline, inherited = os.pipe()  # a worker has an output of its own, but keeps this
        with subprocess.Popen(
            [RETAP, *command.split()],
            env=self.env,
            cwd=self.folder,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            bufsize=0,
            start_new_session=True,
            pass_fds=[inherited],
        ) as process:
            os.close(inherited)
            server = Server(phones, name, number if name in FAULTS else 0, finger, quitter(process))
            client = Client(tools, process.stdin) if tools else None
            loop = Loop(self, server, process, lifeline, start, client)
            has_ended = False
            try:
                has_ended = loop.run(SURVEY_SECONDS if fault == plan.SURVEY else HANG_SECONDS)
            finally:
                if not has_ended:
                    with suppress(ProcessLookupError):  # only a worker is left
                        os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                loop.close()
                os.close(lifeline)
        calls, struck, allocations = plan.read(self.base / "plan", fault in (None, plan.SURVEY))
        calls |= dict.fromkeys(FAULTS, server.calls)
        if name in FAULTS and server.calls >= number:
            struck = number
        out, err, _ = (text.decode(errors="replace") for text in loop.output.values())
        status = process.returncode if has_ended else None
        ending = Ending(status, out, err, calls, struck, allocations)
        return client.as_command(ending) if client else ending


def quitter(process):
    def press():
        with suppress(BrokenPipeError):
            process.stdin.write(b"q")

    return press


class Loop:
    """Serves one run until all of its processes have ended."""

    def __init__(self, rig, server, process, lifeline, start, client):
        self.rig, self.server, self.client = rig, server, client
        self.stdout = process.stdout.fileno()
        self.output = dict.fromkeys([self.stdout, process.stderr.fileno(), lifeline], b"")
        self.open = set(self.output)
        self.links, self.clocks = {}, {}
        self.now = defaultdict(lambda: start)  # this and the next by process id
        self.timers = defaultdict(list)
        self.order = itertools.count()
        self.last_moment = start + HANG_TOY_MS
        self.poller = select.poll()
        for fd in *self.output, rig.clock:
            self.poller.register(fd, select.POLLIN)

    def run(self, seconds):
        deadline = time.monotonic() + seconds
        while self.open:
            if time.monotonic() > deadline or max(self.now.values(), default=0) > self.last_moment:
                return False
            for fd, _ in self.poller.poll(1000):
                (self.collect if fd in self.output else self.serve_clock)(fd)
        return True

    def collect(self, fd):
        data = os.read(fd, 1 << 16)
        self.output[fd] += data
        if self.client and fd == self.stdout:
            self.client.hear(self.output[fd])
        if not data:
            self.open.remove(fd)
            self.poller.unregister(fd)

    def serve_clock(self, fd):
        if fd not in self.clocks:
            line = self.rig.clock.accept()[0]
            self.clocks[line.fileno()] = line, pid_of(line)
            return self.poller.register(line, select.POLLIN)
        line, pid = self.clocks[fd]
        with suppress(ConnectionError):
            if span := line.recv(16):
                return line.send(struct.pack("q", self.pass_time(pid, *struct.unpack("2q", span))))
        self.poller.unregister(fd)

    def pass_time(self, pid, now, until):
        self.now[pid] = now
        self.server.tick(now)
        self.hear()
        timers = self.timers[pid]
        self.now[pid] = max(now, min(until, timers[0][0])) if timers else until
        self.server.tick(self.now[pid])
        while timers and timers[0][0] <= self.now[pid]:
            heapq.heappop(timers)[2]()
        self.server.tick(self.now[pid])
        self.rig.admit(not self.server.is_down)
        return self.now[pid]

    def hear(self):
        services = self.rig.services
        while (ready := select.select([*services, *self.links], [], [], 0)[0]) and (
            ready[0] in services
        ):
            connection = ready[0].accept()[0]
            later = self.timer(pid_of(connection))
            self.links[connection] = services[ready[0]](self.server, connection, later)
        for connection in ready:
            data = b""
            with suppress(ConnectionError):
                data = connection.recv(1 << 20)
            if data:
                self.links[connection].hear(data)
            else:
                self.links[connection].release_guard()
                self.server.links.remove(self.links.pop(connection))
                connection.close()

    def timer(self, pid):
        def later(delay, action):
            heapq.heappush(self.timers[pid], (self.now[pid] + delay, next(self.order), action))

        return later

    def close(self):
        self.rig.admit(True)
        self.hear()
        for link in self.links.values():
            link.release_guard()
        for connection in [*self.links, *(line for line, _ in self.clocks.values())]:
            connection.close()

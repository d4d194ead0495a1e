"""The adb server in front of toy phones, with the helper's socket, and the faults of both.

Each connection is a generator that yields how many bytes it needs. Every request is a call, and a
call can go wrong in each of the ways in FAULTS.
"""

import re
import struct
from contextlib import suppress
from functools import cache

from toy_phone import HEIGHT, PANEL, REFUSAL, ROW, VISIBLE_ENABLED, WIDTH, class_of
from toy_settings import GUARD_MS, GUARD_WAITS

HELLO, STATUS, STOP, READ, TOUCH, KEY, TEXT, ERASE, SCREENSHOT, FINGERPRINT = range(1, 11)
OK, DENIED = b"\0", b"\4"
READ_MS, DUMP_MS, RESTART_MS, FINGER_MS = 120, 700, 1000, 900


def pack(*values):
    """In the helper's encoding. A tuple holds signed numbers, none of them negative."""
    out = b""
    for value in values:
        if isinstance(value, str):
            out += pack(len(value.encode()) + 1) + value.encode()
        elif isinstance(value, tuple):
            out += pack(*(2 * number for number in value))
        else:
            out += bytes([value]) if value < 128 else bytes([value & 127 | 128]) + pack(value >> 7)
    return out


def numbers(data):
    return [
        sum((byte & 127) << 7 * place for place, byte in enumerate(number))
        for number in re.findall(b"[\x80-\xff]*[\0-\x7f]", data)
    ]


@cache
def tree(package, *rows):
    def node(name, depth, flags, text, kind, top, bottom):
        identity = struct.pack("<Q", int.from_bytes(f"{package}{name}".encode()[-8:], "little"))
        state = pack(depth, VISIBLE_ENABLED | flags, (len(text),) * 2, 0, text, "", "", "")
        names = pack(0, f"{package}:id/{name}", 0, f"android.widget.{kind}", 0, package)
        return b"\2" + identity + state + names + pack((0, top, WIDTH, bottom, 0))

    window = pack(1, WIDTH, HEIGHT, 0, 1, 0, 3, (1, 1, 0, 0, WIDTH, HEIGHT), "", len(rows) + 1)
    return b"".join(
        [window, node("root", 0, 0, "", "FrameLayout", 0, HEIGHT)]
        + [
            node(row.id, 1, row.flags, row.text, class_of(row), index * ROW, (index + 1) * ROW)
            for index, row in enumerate(rows)
        ]
    )


def block(text):
    return b"%04x%s" % (len(text), text.encode())


def packet(kind, data):
    return struct.pack("<BI", kind, len(data)) + data


class Ended(Exception):
    """The call is not served."""


class Link:
    """One connection from retap. `later(ms, action)` is on the clock of its process."""

    is_adb = True

    def __init__(self, server, socket, later):
        self.server, self.socket, self.later = server, socket, later
        self.phone = self.service = self.mangle = self.guard = None
        self.is_stalled = False
        self.unread = b""
        self.since = self.logged = 0
        self.talk = self.serve()
        self.needs = next(self.talk)
        server.links.append(self)

    def hear(self, data):
        self.unread += data
        while self.needs is not None and len(self.unread) >= self.needs:
            part, self.unread = self.unread[: self.needs], self.unread[self.needs :]
            try:
                self.needs = self.talk.send(part)
            except (Ended, StopIteration):
                self.needs = None

    def write(self, data):
        mangle, self.mangle = self.mangle, None
        if mangle:
            mangle(data)
        elif not self.is_stalled:
            with suppress(OSError):
                self.socket.sendall(data)

    def hang_up(self):
        self.release_guard()
        if not self.is_stalled:
            self.is_stalled = True
            with suppress(OSError):
                self.socket.shutdown(2)

    def call(self):
        self.server.count_call(self)
        if self.is_stalled:
            raise Ended

    def refuse(self, why):
        self.write(b"FAIL" + block(why))
        self.hang_up()

    def request(self):
        text = (yield int((yield 4), 16)).decode()
        self.call()
        return text

    def serve(self):
        request = yield from self.request()
        phones = self.server.reachable()
        if request.startswith("host:devices"):
            self.write(b"OKAY" + block("".join(f"{serial} device\n" for serial in phones)))
            return self.hang_up()
        self.phone = phones.get(request.removeprefix("host:transport:"))
        if not self.phone:
            return self.refuse("device not found")
        self.write(b"OKAY")
        service, _, argument = (yield from self.request()).partition(":")
        if service == "localabstract":
            yield from self.helper()
        elif service == "sync":
            yield from self.push()
        elif argument.startswith("getevent -t"):
            self.follow_finger()
        elif "exec logcat" in argument:
            self.follow_log(argument)
        elif GUARD_WAITS in argument:
            self.start_guard(argument)
        else:
            self.shell(argument)

    def shell(self, script):
        text, status = self.phone.shell(script)
        data = text if isinstance(text, bytes) else text.encode()

        def answer():
            self.write(b"OKAY" + packet(2 if status else 1, data) + packet(3, bytes([status])))
            self.hang_up()

        self.later(DUMP_MS if "uiautomator" in script else 0, answer)

    def start_guard(self, script):
        """The shell is run as two, with a process id of its own and the same functions."""
        self.server.guards += 1
        start, rest = script.replace("$$", str(self.server.guards)).split(GUARD_WAITS)
        text, status = self.phone.shell(start)
        if status:
            return self.shell(start)
        self.guard = start.rpartition("\n")[0] + "\n" + rest
        self.write(b"OKAY" + packet(1, text.encode()))

    def release_guard(self):
        if self.guard:
            self.phone.guards.append((self.phone.time + GUARD_MS, self.guard))
        self.guard = None

    def follow_log(self, script):
        given = re.match(r"t=(\d+)\.(\d+)", script)
        self.since = int(given[1] + given[2]) if given else self.phone.time
        self.service = "log"
        self.write(b"OKAY" + packet(1, b"%.3f\n" % (self.since / 1000)))

    def tell_log(self):
        for time, line in self.phone.log[self.logged :]:
            if time > self.since:
                self.write(packet(1, line.encode()))
        self.logged = len(self.phone.log)

    def follow_finger(self):
        self.write(b"OKAY" + f"add device 1: {PANEL}\n".encode())
        for turn, row in enumerate(self.server.finger, 1):
            self.later(turn * FINGER_MS, lambda y=row * ROW + ROW // 2: self.touch(y))
        self.later((len(self.server.finger) + 1) * FINGER_MS, self.server.on_finger_done)

    def touch(self, y):
        down = [(3, 0x39, 1), (3, 0x35, WIDTH // 2), (3, 0x36, y), (0, 0, 0)]
        for ago, events in (40, down), (0, [(3, 0x39, 0xFFFFFFFF), (0, 0, 0)]):
            stamp = f"[{(self.phone.time - ago) / 1000:15.6f}] {PANEL}:"
            self.write("".join(f"{stamp} {t:04x} {c:04x} {v:08x}\n" for t, c, v in events).encode())
        self.phone.tap(y)

    def push(self):
        self.write(b"OKAY")
        while (header := (yield 8))[:4] != b"DONE":
            yield int.from_bytes(header[4:], "little")
        self.call()
        why = b"write failed: No space left on device"
        is_full = "phone's disk full" in self.phone.troubles
        self.write(b"FAIL" + struct.pack("<I", len(why)) + why if is_full else b"OKAY\0\0\0\0")

    def helper(self):
        if not self.phone.helper_runs:
            return self.refuse("closed")
        self.service = "helper"
        self.write(b"OKAY")
        while True:
            request = yield int.from_bytes((yield 4), "little")
            self.call()
            if request[0] == READ:
                self.later(max(READ_MS, min(numbers(request)[1], 4 * READ_MS)), self.read)
            else:
                self.reply(self.perform(request[0], request[1:]))
            if request[0] == STOP:
                self.server.kill_helper(self.phone)

    def reply(self, body):
        self.write(struct.pack("<I", len(body)) + body)

    def read(self):
        package, rows = self.phone.screen()
        self.reply(OK + pack(4 * READ_MS) + tree(package, *rows))

    def perform(self, op, fields):
        if op in (HELLO, STATUS):
            return OK + pack("0", 35, 99, 1, 1)
        if op in (TOUCH, TEXT) and "injection refused" in self.phone.troubles:
            return DENIED + pack(REFUSAL)
        if op == TOUCH:
            self.phone.tap(numbers(fields)[6] // 2)
        elif op == TEXT:
            self.phone.type(fields[1 : fields[0]].decode())
        elif op == SCREENSHOT:
            return OK + self.phone.picture()
        return OK + (bytes(8) if op == FINGERPRINT else b"")


class Server:
    """`fault` comes at call number `due`. `finger` lists the rows that a person will tap."""

    def __init__(self, phones, fault=None, due=0, finger=(), on_finger_done=None):
        self.phones, self.fault, self.due = phones, fault, due
        self.finger, self.on_finger_done = finger, on_finger_done
        self.links = []
        self.calls = self.guards = 0
        self.is_down = False

    def reachable(self):
        return {s: phone for s, phone in self.phones.items() if "unplugged" not in phone.troubles}

    def count_call(self, link):
        self.calls += 1
        if self.calls == self.due:
            FAULTS[self.fault](self, link, link.phone or next(iter(self.phones.values())))

    def tick(self, time):
        for phone in self.phones.values():
            phone.time = max(phone.time, time)
            phone.wake_guards(phone.time)
        for link in self.links:
            if link.service == "log":
                link.tell_log()

    def each(self, phone, service=None):
        return [k for k in self.links if k.phone is phone and service in (None, k.service)]

    def kill_helper(self, phone):
        phone.helper_runs = False
        for link in self.each(phone, "helper"):
            link.hang_up()


def drop(_, link, __):
    link.hang_up()


def stall(_, link, __):
    link.is_stalled = True


def cut(_, link, __):
    def half(data):
        link.write(data[: len(data) // 2])
        link.hang_up()

    link.mangle = half


def kill_helper(server, _, phone):
    server.kill_helper(phone)


def unplug(server, _, phone):
    phone.troubles.add("unplugged")
    for link in server.each(phone):
        link.hang_up()


def stop_server(server, _, __):
    server.is_down = True
    for link in server.links:
        if link.is_adb:
            link.hang_up()


def restart_server(server, link, phone):
    stop_server(server, link, phone)
    link.later(RESTART_MS, lambda: setattr(server, "is_down", False))


def of_log(fault):
    return lambda server, _, phone: [fault(server, k, phone) for k in server.each(phone, "log")]


def once_done(fault):
    """The call takes effect, and the fault comes before its reply."""

    def arm(server, link, phone):
        link.mangle = lambda reply: (fault(server, link, phone), link.write(reply))

    return arm


def trouble(name, kills_helper=False):
    def begin(server, _, phone):
        phone.troubles.add(name)
        if kills_helper:
            phone.has_dex = False
            server.kill_helper(phone)

    return begin


FAULTS = {
    "call_dropped": drop,
    "call_stalled": stall,
    "reply_dropped": once_done(drop),
    "reply_stalled": once_done(stall),
    "reply_cut": cut,
    "helper_killed": kill_helper,
    "helper_killed_mid_call": once_done(kill_helper),
    "cable_pulled": unplug,
    "cable_pulled_mid_call": once_done(unplug),
    "server_stopped": stop_server,
    "server_restarted": restart_server,
    "log_ended": of_log(drop),
    "log_stalled": of_log(stall),
    "screen_locked": trouble("locked"),
    "injection_refused": trouble("injection refused"),
    "automation_taken": trouble("automation taken", kills_helper=True),
    "phone_disk_full": trouble("phone's disk full", kills_helper=True),
}

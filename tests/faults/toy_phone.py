"""A phone with one tiny app, as its shell and the helper see it. It journals all input."""

import hashlib
import re
import shlex
import struct
import zlib
from dataclasses import dataclass, field
from typing import NamedTuple

import toy_settings

APP = "dev.retap.till"
WIDTH, HEIGHT, ROW = 1080, 2400, 200
VISIBLE_ENABLED, CLICKABLE, FOCUSED, EDITABLE = 3, 4, 1 << 7, 1 << 11
PANEL = "/dev/input/event1"
REFUSAL = "java.lang.SecurityException: Injecting input events requires INJECT_EVENTS permission"
SURVEY = f"""add device 1: {PANEL}
  events:
    ABS (0003): 0035  : value 0, min 0, max {WIDTH - 1}, fuzz 0, flat 0, resolution 0
                0036  : value 0, min 0, max {HEIGHT - 1}, fuzz 0, flat 0, resolution 0
  input props:
    INPUT_PROP_DIRECT
retap-settings
"""
CRASH = [
    "E AndroidRuntime: FATAL EXCEPTION: main",
    f"E AndroidRuntime: Process: {APP}, PID: 7",
    "E AndroidRuntime: java.lang.IllegalStateException: no card",
    f"E AndroidRuntime: \tat {APP}.Pay.click(Pay.java:1)",
    f"I am_crash: [7,0,{APP},0,java.lang.IllegalStateException,no card,Pay.java,1]",
]


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def picture_of(text, width=8, height=8):
    """Grey stripes that no other text gives."""
    shades = hashlib.shake_128(text.encode()).digest(height)
    lines = b"".join(b"\0" + bytes([shade]) * width for shade in shades)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
        + chunk(b"IDAT", zlib.compress(lines))
        + chunk(b"IEND", b"")
    )


class Row(NamedTuple):
    id: str
    text: str
    flags: int = 0


@dataclass
class ToyPhone:
    """Pay leads to `outcome`: `paid`, or in a broken app `declined` or `crash`."""

    outcome: str = "paid"
    page: str = "home"
    items: int = 0
    name: str | None = None  # until the field has the focus
    journal: list = field(default_factory=list)
    log: list = field(default_factory=list)  # of (time, line)
    time: int = 1_000_000
    has_dex: bool = False
    helper_runs: bool = False
    troubles: set = field(default_factory=set)
    is_renamed: bool = False  # the app's next build has other words on its buttons
    settings: dict = field(default_factory=lambda: toy_settings.USERS)
    guards: list = field(default_factory=list)  # of (time, script), once their connections closed

    def screen(self):
        """The package in front, and its rows."""
        if "locked" in self.troubles:
            return "com.android.systemui", [Row("keyguard_status_view", "12:00")]
        if self.page == "home":
            return "com.android.launcher3", [Row("clock", "Monday")]
        if self.page != "till":
            return APP, [Row("title", "Receipt"), Row("verdict", f"Card {self.page}")]
        focus = 0 if self.name is None else FOCUSED
        return APP, [
            Row("count", f"Items: {self.items}"),
            Row("add", "Add one" if self.is_renamed else "Add", CLICKABLE),
            Row("name", self.name or "", CLICKABLE | EDITABLE | focus),
            Row("pay", "Pay now" if self.is_renamed else "Pay", CLICKABLE),
        ]

    def tap(self, y):
        if "locked" in self.troubles:
            return self.journal.append("tap on the lock")
        rows = self.screen()[1]
        hit = rows[y // ROW].id if y // ROW < len(rows) else "nothing"
        self.journal.append(f"tap {hit}")
        if hit == "add":
            self.items += 1
        elif hit == "name":
            self.name = self.name or ""
        elif hit == "pay" and self.outcome == "crash":
            self.page = "home"
            for line in CRASH:
                self.say(line)
        elif hit == "pay":
            self.page = self.outcome

    def type(self, text):
        self.journal.append(f"type {text}")
        if self.name is not None:
            self.name += text

    def say(self, line):
        self.log.append((self.time, f"{self.time / 1000:.3f}     7     7 {line}\n"))

    def picture(self, _=None):
        return picture_of(str(sorted(toy_settings.shown(self.settings).items())))

    def dump(self):
        package, rows = self.screen()
        nodes = "".join(
            f'<node text="{row.text}" resource-id="{package}:id/{row.id}" package="{package}"'
            f' class="android.widget.{class_of(row)}" enabled="true"'
            f' clickable="{truth(row.flags & CLICKABLE)}" focused="{truth(row.flags & FOCUSED)}"'
            f' bounds="[0,{index * ROW}][{WIDTH},{(index + 1) * ROW}]"/>'
            for index, row in enumerate(rows)
        )
        return (
            f'<hierarchy rotation="0"><node package="{package}" class="android.view.View"'
            f' enabled="true" bounds="[0,0][{WIDTH},{HEIGHT}]">{nodes}</node></hierarchy>'
        )

    def shell(self, script):
        """The output and status of a script. What is not listed succeeds in silence."""
        if toy_settings.SIGNS.search(script):
            return self.change_settings(script)
        for sign, command in COMMANDS.items():
            if sign in script:
                answer = command(self, script) if callable(command) else command
                return answer if isinstance(answer, tuple) else (answer or "", 0)
        return "", 0

    def change_settings(self, script):
        is_full = "phone's disk full" in self.troubles
        text, status, self.settings = toy_settings.perform(script, self.settings, is_full)
        return text, status

    def wake_guards(self, time):
        while self.guards and self.guards[0][0] <= time:
            self.change_settings(self.guards.pop(0)[1])

    def reboot(self):
        self.guards, self.troubles, self.helper_runs = [], set(), False

    def launch(self, _):
        self.journal.append("launch")
        self.page, self.items, self.name = "till", 0, None
        return "\nStatus: ok\n"

    def start_helper(self, script):
        self.has_dex |= "mv -f" in script
        self.helper_runs = self.has_dex and "automation taken" not in self.troubles
        return "99\n" if self.has_dex else ("", 44)

    def read_helper_log(self, _):
        self.has_dex = False
        taken = "automation taken" in self.troubles
        return "fatal: UiAutomationService already registered!\n" if taken else ""

    def uiautomator(self, _):
        is_taken = self.helper_runs or "automation taken" in self.troubles
        return ("Killed", 137) if is_taken else self.dump()

    def input(self, script):
        if "injection refused" in self.troubles:
            return REFUSAL, 255
        verb, *words = shlex.split(re.search(r"^input (.*)", script, re.MULTILINE)[1])
        return self.tap(int(words[1])) if verb == "tap" else self.type(words[0])


def class_of(row):
    return "EditText" if row.flags & EDITABLE else "Button" if row.flags else "TextView"


def truth(value):
    return "true" if value else "false"


COMMANDS = {
    "resolve-activity": f"{APP}/.Main\n",
    "am start": ToyPhone.launch,
    "app_process": ToyPhone.start_helper,
    "kill -0": lambda phone, _: ("", int(not phone.helper_runs)),
    "retap-helper.log": ToyPhone.read_helper_log,
    "uiautomator dump": ToyPhone.uiautomator,
    "\ninput ": ToyPhone.input,
    "md5sum": lambda phone, _: phone.dump(),
    "screencap -p": ToyPhone.picture,
    "getevent -p": SURVEY,
    "list packages": f"package:/data/app/base.apk={APP}\nlisted\n",
    "wm size": f"Physical size: {WIDTH}x{HEIGHT}\n",
    "log -p w": lambda phone, script: phone.say(f"W retap: {script.split()[-1]}"),
    "ro.build.version.sdk": "35\n",
}

"""Whether a run that met a fault ended rightly, judged against the same run without one."""

import json
import re
import sqlite3
import tempfile
import zlib
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

from rig import Ending
from toy_settings import USERS

MEMORY = {10: "memory"}
# glibc's loader ends the process by itself, and no program can come between.
LOADER = (127, "cannot allocate memory for thread-local data: ABORT")
DISK = {10: "space"}
# A flow that does not open is exit 2, whatever the reason.
DESCRIPTORS = {10: "open files", 2: "cannot (open|list).*open files"}
LOST = {8: "."}
STALLED = LOST | {5: "E_TIMEOUT"}  # which only live verbs and `record` say
CABLE = {8: "cable", 3: "no device"}
# The exit codes that each fault may bring, and what the error must then speak of.
EXITS = {
    "allocation_once": MEMORY,
    "memory_exhausted": MEMORY,
    "write_once": DISK,
    "disk_full": DISK,
    "read_once": {
        10: "Input/output|readonly database|a disk fails",
        2: "cannot (open|read|list).*Input/output",
    },
    "descriptor_once": DESCRIPTORS,
    "descriptors_exhausted": DESCRIPTORS,
    "sigkill": {10: "worker|was killed"},
    "call_stalled": STALLED,
    "reply_stalled": STALLED,
    "cable_pulled": CABLE,
    "cable_pulled_mid_call": CABLE,
    "server_stopped": {8: "adb server"},
    "server_restarted": {8: "adb server"},
    "log_ended": {},
    "log_stalled": {},
    "screen_locked": {4: "locked", 6: "E_NOT_FOUND"},
    "injection_refused": {4: "Security settings"},
    "automation_taken": {8: "UiAutomation|connection to the device"},
}
# A process that ends at once cannot remove the file that it was about to rename.
ABRUPT = {"sigkill", "allocation_once", "memory_exhausted"}
DRAFT = re.compile(r"\.(tmp|part)(-journal)?$")
STEP_LOST = "session.tape: cannot write the tape"  # a verb's warning
LOCK_TAP = "tap on the lock"
DEEDS = ("gesture", "control", "check")


class Wrong(Exception):
    pass


def demand(condition, complaint):
    if not condition:
        raise Wrong(complaint)


@dataclass
class Scene:
    """What there is to see after a run."""

    ending: Ending
    files: dict
    journals: list
    settings: list  # of each phone as retap ended
    settled: list  # and once the shells that guard them have ended too


def rows(database, journal, query):
    """From a copy, so that it is still for retap to roll back what a killed writer left."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "copy").write_bytes(database)
        Path(folder, "copy-journal").write_bytes(journal)
        with closing(sqlite3.connect(f"{folder}/copy")) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            demand(copy.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "integrity")
            has_tables = copy.execute("PRAGMA page_count").fetchone()[0]
            return copy.execute(query).fetchall() if has_tables else None


def tape_deeds(content, journal):
    events = rows(content, journal, "SELECT id, kind, data, checksum FROM events ORDER BY id")
    demand(events is not None, "it is empty")
    for place, (number, kind, data, checksum) in enumerate(events, 1):
        demand(number == place and zlib.crc32((kind + data).encode(), place) == checksum, "events")
    deeds = [(kind, json.loads(data)) for _, kind, data, _ in events if kind in DEEDS]
    return [(kind, deed.get("y")) for kind, deed in deeds]


def meaning(name, files):
    """What a file says, without the times in it. Raises if it is damaged."""
    content, journal = files.get(name), files.get(f"{name}-journal", b"")
    return parsed(Path(name).suffix, content, journal) if isinstance(content, bytes) else content


def json_meaning(value):
    if "flows" in value:
        return [(flow["name"], flow["status"]) for flow in value["flows"]]
    return value.get("outcome", value)


@lru_cache(256)
def parsed(suffix, content, journal):
    if suffix == ".tape":
        return tape_deeds(content, journal)
    if suffix == ".db":
        steps = "SELECT count(*) FROM steps WHERE run = id"
        return sorted(rows(content, journal, f"SELECT name, status, ({steps}) FROM runs") or [])
    if suffix == ".json":
        return json_meaning(json.loads(content))
    if suffix == ".html":
        demand(content.rstrip().endswith(b"</html>"), "it is cut short")
        return re.findall(rb'class="totals">([^<]*)', content), re.findall(rb"<(\w+)", content)
    if suffix == ".md":
        return re.sub(rb"[\d.]+ m?s\b", b"", content)
    if suffix == ".xml":
        return [element.tag for element in ElementTree.fromstring(content).iter()]
    return content


def checked_meaning(name, files):
    try:
        return meaning(name, files)
    except (Wrong, sqlite3.Error, ValueError, KeyError, ElementTree.ParseError) as error:
        raise Wrong(f"{name} is damaged: {error}") from error


def starts(whole, part):
    return whole[: len(part)] == part


def acts(deeds):
    return [deed for deed in deeds if deed[0] != "check"]


def is_within(whole, part):
    rest = iter(whole)
    return all(item in rest for item in part)


def check_exit(workload, fault, ending):
    demand(ending.status is not None, "it hung")
    if fault == "sigkill" and ending.status == -9:
        return
    demand(ending.status >= 0, f"it died of signal {-ending.status}")
    if ending.status == workload.status:
        return demand(workload.says in ending.err, "it failed for another reason")
    if EXITS.get(fault) is MEMORY and ending.status == LOADER[0] and LOADER[1] in ending.err:
        return
    demand(ending.status != 0, "it passed falsely")
    exits = EXITS.get(fault, LOST)
    if workload.has_workers and 4 in exits:  # the last device is out, for whatever reason
        exits = exits | {8: exits[4]}
    words = exits.get(ending.status)
    demand(words, f"it exited with {ending.status}")
    demand(re.search(words, ending.err), f"its error does not speak of {words}")
    demand("hint: " in ending.err, "its error has no hint")


def check_journals(clean, scene, is_complete):
    for wanted, journal in zip(clean.journals, scene.journals, strict=True):
        # No runner can see a lock that falls between its last read and its touch.
        if journal[-1:] == [LOCK_TAP]:
            journal = journal[:-1] + wanted[len(journal) - 1 : len(journal)]
        demand(starts(wanted, journal), f"the phone got {journal}")
        demand(journal == wanted or not is_complete, f"the phone got only {journal}")


def check_shared_journals(clean, scene, is_complete):
    """Any phone may take any of the flows, which are alike. One that is cut off starts afresh."""

    def attempts(journals):
        texts = [text for journal in journals for text in ",".join(journal).split("launch")[1:]]
        return [text.replace(LOCK_TAP, "").rstrip(",") for text in texts]

    wanted, made = attempts(clean.journals), attempts(scene.journals)
    demand(all(starts(wanted[0], attempt) for attempt in made), f"the phones got {made}")
    has_told = re.search("queue|warning: the worker", scene.ending.err)
    demand(len(made) <= len(wanted) or has_told, "a flow was repeated in silence")
    demand(made.count(wanted[0]) >= len(wanted) or not is_complete, f"the phones got only {made}")


def check_history(old, new, now):
    """Each flow is in it whole and with its true verdict, or not at all."""
    demand(all(row in now for row in old or []), "the history lost a run")
    demand(all(now.count(row) <= (new or []).count(row) for row in now), f"the history has {now}")


def is_partial_recording(workload, name, new, now):
    """A recording is saved after each touch, so its start is whole too."""
    return workload.finger and now and name.startswith("saved.") and starts(new, now)


def has_warned(clean, scene, sign="warning: "):
    return scene.ending.err.count(sign) > clean.ending.err.count(sign)


def is_page_excused(clean, scene):
    """It also shows the steps' warnings, and a note in place of a picture that it cannot have."""
    notes = [each.files.get("report.html", b"").count(b'class="note"') for each in (clean, scene)]
    return notes[0] < notes[1] or has_warned(clean, scene, "warn")


def check_settings(clean, scene, is_complete):
    demand(all(each == USERS for each in scene.settled), f"the settings stay {scene.settled}")
    if is_complete and not has_warned(clean, scene):
        demand(scene.settings == scene.settled, "it left the settings to their guard in silence")


def check_files(workload, fault, before, clean, scene, is_complete):
    is_silent = is_complete and not has_warned(clean, scene)
    for name in {*before, *scene.files, *(n for n in clean.files if not n.startswith("home/runs"))}:
        if DRAFT.search(name):
            demand(fault in ABRUPT or name not in scene.files, f"{name} was left behind")
            continue
        now = checked_meaning(name, scene.files)
        is_users = not name.startswith("home/")
        if not is_users and not name.endswith((".db", "/session.tape")):
            continue
        old, new = meaning(name, before), meaning(name, clean.files)
        if name == "report.html" and is_complete and is_page_excused(clean, scene):
            demand(now and now[0] == new[0], f"{name} has another verdict")
        elif workload.tools and name.startswith("saved.") and STEP_LOST in scene.ending.err:
            is_tape = name.endswith(".tape")
            demand(now == old or (is_within(new, acts(now)) if is_tape else now), f"{name} is odd")
        elif is_complete and (is_users or is_silent):
            demand(now == new, f"{name} is not as a run without faults leaves it")
        elif name.endswith(".db"):
            check_history(old, new, now or [])
        elif name == "report.xml":
            demand(now == old or now[0] == "testsuites", f"{name} is no report")
        elif name in ("report.html", "report.md") or name.endswith("/failed.txt"):
            demand(now != b"", f"{name} is empty")
        elif name.endswith("/session.tape") and old is new is None:  # it was to be saved
            whole = acts(meaning("saved.tape", clean.files))
            demand(is_within(whole, now or []), f"{name} is not of this session")
        elif name.endswith(".tape") and now is not None and "--save-tape" in workload.command:
            demand(now == old or starts(new, now), f"{name} is not of this run")
        else:
            is_whole = (now or None) in (old or None, new)
            demand(
                (is_whole and now != b"") or is_partial_recording(workload, name, new, now),
                f"{name} is neither old nor new",
            )


def judge(workload, fault, before, clean, scene):
    """Raises Wrong, with the reason."""
    check_exit(workload, fault, scene.ending)
    is_complete = scene.ending.status == workload.status
    (check_shared_journals if workload.has_workers else check_journals)(clean, scene, is_complete)
    check_files(workload, fault, before, clean, scene, is_complete)
    check_settings(clean, scene, is_complete)
    if is_complete and workload.prints:
        demand(scene.ending.out == clean.ending.out, f"it printed {scene.ending.out}")

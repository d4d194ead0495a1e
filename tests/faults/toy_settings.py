"""The toy phone's settings. retap's own scripts read, change and restore them, in a real shell.

A state is a dict of small files: the settings, and what retap keeps in /data/local/tmp.
"""

import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

USERS = {"night": "auto\n", "system.font_scale": "1.15\n", "global.animator_duration_scale": "2\n"}
SIGNS = re.compile(r"retap-undo-|\} >/dev/null \|\| exit")
# The guard of the settings stands here until its connection closes.
GUARD_WAITS = "; read line\n"
GUARD_MS = 1000
TOOLS = """
settings() {
    case $1 in
    get) cat $2.$3 2>/dev/null || echo null ;;
    put) echo "$4" >$2.$3 ;;
    delete) rm -f $2.$3 ;;
    esac
}
cmd() { [ -z "$3" ] || echo $3 >night; echo "Night mode: $(cat night)"; }
am() { case $6 in enter) echo on >demo ;; exit) rm -f demo ;; esac; }
sleep() { :; }
"""


def shown(state):
    """What the phone's owner would notice."""
    return {name: value for name, value in state.items() if not name.startswith("retap-")}


@cache
def outcome(script, files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files:
            Path(folder, name).write_text(content, encoding="utf-8")
        done = subprocess.run(
            ["sh", "-c", TOOLS + script],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        left = {path.name: path.read_text(encoding="utf-8") for path in Path(folder).iterdir()}
    return done.stderr if done.returncode else done.stdout, done.returncode, left


def perform(script, state, is_disk_full):
    """The output, the status and the new state."""
    if is_disk_full:
        script = re.sub(r">/data/local/tmp/[\w-]+", ">/dev/full", script)
    return outcome(script.replace("/data/local/tmp/", ""), frozenset(state.items()))

"""Fuzzes each parser with libFuzzer, under ASan and UBSan; docs/fuzzing.md says how.

`--runs` is the processor seconds that each target is to have had. Time, executions and corpus are
kept in build-fuzz/work, so an interrupted run goes on where it was.
"""

import json
import os
import re
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hostile import RETAP
from phones import note

ROOT = Path(__file__).resolve().parents[2]
SEEDS = ROOT / "tests/fuzz/seeds"
SHARED = Path(os.environ.get("RETAP_SHARED", ROOT.parent / "shared")).resolve()
WORK = ROOT / "build-fuzz/work"
PROGRAM = "tests/fuzz/fuzz"
SLICE, PROCESSES = 60, 2
# tests/fuzz/main.c judges slowness, by processor time.
ALWAYS = ["-timeout=0", "-report_slow_units=100000", "-max_len=4096"]
# clang 14 does not define the macro by which arenas know to give each allocation its own block.
FLAGS = {
    "build-fuzz": "-O1 -gline-tables-only -fno-omit-frame-pointer "
    "-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D__SANITIZE_ADDRESS__",
    "build-fuzz-coverage": "-fprofile-instr-generate -fcoverage-mapping",
}
# The files whose coverage counts, and real-world seeds.
TARGETS = {
    "flow": (
        r"compiler/(?!check|glob|reference|revise|schema|workspace)",
        ["corpus/mobile-dev-inc+Maestro"],
    ),
    "bytecode": (r"bytecode/|vm/", []),
    "wire": (r"device/helper/tree|screen/builder", []),
    "adb": (
        r"device/adb/(server|shell|sync)|device/helper/(link|launch|driver)|device/stock/stock"
        r"|device/log/(log|history)",
        [],
    ),
    "dump": (r"screen/(dump|windows|builder)", []),
    "tape": (r"tape/(record|reader|player|gesture)|screen/pack|recorder/(save|steps)", []),
    "results": (r"report/(merge|junit|github|html|fields)", []),
    "touch": (r"recorder/finger/(getevent|decoder|recognise)", ["captures/getevent"]),
    "log": (r"device/log/(line|crashes|digest)", ["captures/logcat"]),
    "dumpsys": (r"device/dumpsys/", ["captures/dumpsys"]),
    "mcp": (r"agent/mcp/(server|protocol|schema|tools)", []),
    "view": (r"web/(api|aim|studio)", []),
    "devtools": (r"device/devtools/", []),
    "model": (r"agent/model/(?!aws/|schema)", []),
    "decision": (r"agent/goal/decision|agent/model/extract", []),
    "workflow": (r"agent/workflow/(workflow|convert)", []),
}


def tool(name):
    """Debian and Ubuntu install some of LLVM's programs only with its version in their names."""
    found = sorted(Path("/usr/bin").glob(f"{name}-[0-9]*"))
    return shutil.which(name) or str(found[-1] if found else name)


def build(folder):
    # Meson runs a trial program, which would leave a profile in the project's root.
    env = os.environ | {
        "CC": tool("clang"),
        "CFLAGS": FLAGS[folder],
        "LLVM_PROFILE_FILE": os.devnull,
    }
    if not (ROOT / folder / "build.ninja").exists():
        options = ["-Dtests=true", "-Dbuildtype=plain", "-Db_lundef=false"]
        subprocess.run(["meson", "setup", folder, *options], env=env, check=True, stdout=2)
    subprocess.run(["ninja", "--quiet", "-C", folder, PROGRAM], env=env, check=True, stdout=2)


class Target:
    def __init__(self, name):
        self.name, self.folder = name, WORK / name
        self.corpus, self.findings = self.folder / "corpus", self.folder / "findings"
        self.corpus.mkdir(parents=True, exist_ok=True)
        self.findings.mkdir(exist_ok=True)
        self.ledger = self.folder / "ledger.json"
        self.seconds, self.executions = 0, 0
        if self.ledger.exists():
            self.seconds, self.executions = json.loads(self.ledger.read_text())
        if name == "bytecode" and not self.ledger.exists():
            self.compile_seeds()

    def compile_seeds(self):
        for seed in (SEEDS / "flow").iterdir():
            parts = seed.read_text().split("\n%%\n")
            for name, text in zip(["flow.yaml", "sub.yaml", "script.js"], parts, strict=False):
                (self.folder / name).write_text(text)
            file = self.corpus / seed.stem
            subprocess.run(
                [RETAP, "compile", "flow.yaml", "-o", file],
                cwd=self.folder,
                check=True,
                capture_output=True,
            )
            file.write_bytes(file.read_bytes()[:-4])

    def sources(self):
        pattern = TARGETS[self.name][0]
        tops = set(re.findall(r"(?:^|\|)(\w+)/", pattern))
        files = (path for top in tops for path in (ROOT / top).rglob("*.c"))
        return [path for path in files if re.match(pattern, str(path.relative_to(ROOT)))]

    def dictionary(self):
        """The short strings in the parser's own source, and some awkward numbers."""
        words = {r"\x0a%%\x0a", "2147483647", "-2147483648", "9223372036854775807", "1e308"}
        for source in self.sources():
            words.update(
                re.findall(r'(?<!include )"([\w.:=/@#\[\]-]{2,40} ?)"', source.read_text())
            )
        path = self.folder / "words.dict"
        path.write_text("".join(f'"{word}"\n' for word in sorted(words)))
        return path

    def inputs(self):
        folders = [SEEDS / self.name, *(SHARED / path for path in TARGETS[self.name][1])]
        return [self.corpus, *(folder for folder in folders if folder.is_dir())]

    def run(self, arguments, folder="build-fuzz", **variables):
        """Returns the exit status, the processor seconds and the output."""
        scratch, log = self.folder / "scratch", self.folder / "log.txt"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        env = os.environ | {"FUZZ_TARGET": self.name, "FUZZ_SCRATCH": str(scratch)} | variables
        env["ASAN_SYMBOLIZER_PATH"] = tool("llvm-symbolizer")
        command = ["nice", "-n", "19", ROOT / folder / PROGRAM, *ALWAYS]
        with open(log, "wb") as output:
            child = subprocess.Popen([*command, *arguments], env=env, stdout=output, stderr=output)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        return child.returncode, usage.ru_utime + usage.ru_stime, log.read_text(errors="replace")

    def fuzz(self, seconds):
        """One slice. False at a finding, whose input and report are kept."""
        options = [f"-artifact_prefix={self.findings}/", "-print_final_stats=1", "-len_control=100"]
        options.append(f"-dict={self.dictionary()}")
        status, spent, output = self.run([*options, *self.inputs()], FUZZ_SECONDS=str(seconds))
        done = re.search(r"number_of_executed_units: (\d+)", output)
        self.seconds += spent
        self.executions += int(done[1]) if done else 0
        self.ledger.write_text(json.dumps([self.seconds, self.executions]))
        if status:
            (self.folder / "report.txt").write_text(output)
            note(f"{self.name}: a finding; see {self.folder / 'report.txt'}")
        return not status

    def findings_left(self):
        return sum(self.run([finding])[0] != 0 for finding in self.findings.iterdir())

    def coverage(self):
        raw, merged = self.folder / "coverage.raw", self.folder / "coverage.data"
        self.run(["-runs=0", *self.inputs()], "build-fuzz-coverage", LLVM_PROFILE_FILE=str(raw))
        subprocess.run([tool("llvm-profdata"), "merge", raw, "-o", merged], check=True)
        export = [tool("llvm-cov"), "export", "-summary-only", f"-instr-profile={merged}"]
        report = subprocess.check_output([*export, ROOT / "build-fuzz-coverage" / PROGRAM])
        counted = set(self.sources())
        files = json.loads(report)["data"][0]["files"]
        lines = [
            file["summary"]["lines"]
            for file in files
            if Path(file["filename"]).resolve() in counted
        ]
        return sum(part["covered"] for part in lines), sum(part["count"] for part in lines)

    def figures(self):
        covered, lines = self.coverage()
        figures = {
            "cpu_s": round(self.seconds),
            "executions": self.executions,
            "findings": len(list(self.findings.iterdir())),
            "findings_left": self.findings_left(),
            "lines": lines,
            "coverage_percent": round(100 * covered / lines, 1),
        }
        return {f"fuzz_{self.name}_{name}": value for name, value in figures.items()}


def fuzz_all(targets, seconds):
    """Always goes on with the target that has had the least time."""
    waiting, lock = list(targets), threading.Lock()

    def work(_):
        while True:
            with lock:
                target = min(waiting, key=lambda target: target.seconds, default=None)
                if not target or target.seconds >= seconds:
                    return
                waiting.remove(target)
            if target.fuzz(min(SLICE, int(seconds - target.seconds) + 1)):
                waiting.append(target)

    with ThreadPoolExecutor(PROCESSES) as pool:
        list(pool.map(work, range(PROCESSES)))


def measure(options):
    subprocess.run(["bash", "-c", "source tools/prerequisites.sh && need fuzz"], check=True)
    for folder in FLAGS:
        build(folder)
    targets = [Target(name) for name in TARGETS]
    fuzz_all(targets, 600 if options.runs is None else options.runs)
    return {name: value for target in targets for name, value in target.figures().items()}

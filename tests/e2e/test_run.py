"""`retap run`: flags, suites, evidence and scripts. A one-screen tape is its device."""

import json
import signal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from stand_ins import running

SCREEN = """<hierarchy rotation="0"><node class="android.widget.FrameLayout" package="a.b"
 enabled="true" bounds="[0,0][100,200]"><node text="Hello" class="android.widget.TextView"
 package="a.b" enabled="true" bounds="[0,0][100,50]"/></node></hierarchy>"""
PASSES, FAILS = "- assertVisible: Hello", "- assertVisible: Helo"


def flow(steps, header=""):
    return f"appId: a.b\n{header}\n---\n{steps}\n"


@pytest.fixture
def on_tape(retap):
    retap.write("journey/01.xml", SCREEN)
    retap.write("journey/actions.tsv", "step\taction\tx\ty\tx2\ty2\ttext\n01\tend\t\t\t\t\t\n")
    retap("import", "journey", "-o", "one.tape", status=0)
    return lambda *words, **more: retap("run", "--tape", "one.tape", *words, **more)


def verdicts(done):
    return [" ".join(line.split()[:2]) for line in done.stdout.splitlines()[:-1]]


def test_the_pace_has_the_same_names_as_a_flag_and_in_a_header(retap, on_tape):
    for pace in "fast", "maestro":
        on_tape(retap.write("f.yaml", flow(PASSES, f"pace: {pace}")), "--pace", pace, status=0)
    on_tape("f.yaml", "--pace", "app", status=0)
    on_tape("f.yaml", "--pace", "slow", status=2)


def test_a_failure_has_its_place_story_and_evidence(retap, on_tape):
    retap.write("f.yaml", flow(f"{PASSES}\n{FAILS}"))
    done = on_tape("f.yaml", "--test-output-dir", "out", "--flatten-debug-output", status=1)
    assert "f.yaml:5:" in done.stderr and FAILS in done.stderr and '"Hello"' in done.stderr
    assert done.stdout.startswith("FAIL f (2 steps") and "on a tape" in done.stdout
    folder = retap.folder / "out/f"
    assert (folder / "failure.txt").read_text() in done.stderr
    assert '"Hello"' in retap("ui", "--from", folder / "screen.xml", status=0).stdout
    retap("run", "f.yaml", "--tape", folder / "run.tape", status=1)


def test_a_workspace_keeps_its_order_tags_and_goes_on_after_a_failure(retap, on_tape):
    order = "executionOrder: {flowsOrder: [d, c, b], continueOnFailure: false}"
    retap.write("w/config.yaml", f"{order}\nexcludeTags: [slow]\ntestOutputDir: kept")
    for name, steps in {"a": PASSES, "b": PASSES, "c": FAILS, "d": PASSES}.items():
        retap.write(f"w/{name}.yaml", flow(steps))
    retap.write("w/e.yaml", flow(FAILS, "tags: [slow]"))
    done = on_tape("w", status=1)
    assert verdicts(done) == ["PASS d", "FAIL c", "SKIP b", "PASS a"]
    assert done.stdout.endswith("2 passed, 1 failed, 1 skipped\n")
    assert len(list(retap.folder.glob("kept/*/*/run.tape"))) == 3


def test_variables_come_in_layers_and_secrets_stay_out_of_sight(retap, on_tape):
    steps = """
- evalScript: ${console.log([MAESTRO_A, MAESTRO_B, C, MAESTRO_FILENAME, KEY].join('|'))}
- assertVisible: ${KEY}"""
    retap.write("f.yaml", flow(steps, "env: {C: flow}\nsecrets: [KEY]"))
    given = ["-e", "MAESTRO_B=flag", "-eC=flag", "--env=KEY=s3cr=t"]
    outer = {"MAESTRO_A": "process", "MAESTRO_B": "process"}
    done = on_tape("f.yaml", "--json", *given, env=outer, status=1)
    assert "process|flag|flow|f|${KEY}" in done.stderr
    assert json.loads(done.stdout)["flows"][0]["error"]["line"] == 7
    kept = [path.read_bytes() for path in retap.home.glob("**/*") if path.is_file()]
    assert not any(b"s3cr" in part for part in [*kept, (done.stdout + done.stderr).encode()])


@pytest.mark.parametrize(
    "words, said",
    [
        (["--format", "pdf"], "--format cannot be `pdf`"),
        (["--format", "junit,junit-strict"], "two reports would go to report.xml"),
        (["--format", "junit", "--output", "f.yaml/report.xml"], "f.yaml"),
        (["--shard", "0/3"], "I counts from 1"),
        (["--shard-split", "2", "--shard-all", "2"], "cannot go together"),
        (["-s", "0"], "--shards"),
        (["-s", "emulator-5554"], "--device takes a serial"),
        (["--device", "a,b", "--from-step", "1"], "--from-step takes one device"),
        (["--server", "rack"], "HOST:PORT"),
        (["-p", "ios"], "only Android"),
        (["--profiel"], "did you mean --profile?"),
        (["-e", "oops"], "NAME=VALUE"),
        (["--window", "soon"], "whole number"),
        (["web.yaml"], "web flow"),
        (["bad.yaml"], "bad.yaml:4:3"),
        (["--tape", "f.yaml"], "tape"),
    ],
)
def test_bad_input_is_refused_before_a_device_is_sought(retap, words, said):
    retap.write("f.yaml", flow(PASSES))
    retap.write("web.yaml", "url: https://example.com\n---\n- back")
    retap.write("bad.yaml", flow("- tapon: x"))
    assert said in retap("run", "f.yaml", *words, status=2).stderr


def test_old_runs_are_pruned_only_in_retaps_own_folder(retap, on_tape):
    retap.write("f.yaml", flow(PASSES))
    ours, theirs = (retap.write(f"{top}/2020-01-01_000000/x", "") for top in ("home/runs", "out"))
    on_tape("f.yaml", "--test-output-dir", "out", status=0)
    on_tape("f.yaml", status=0)
    assert theirs.exists() and not ours.parent.exists()


def test_continuous_runs_again_when_a_subflow_changes(retap, on_tape):
    retap.write("f.yaml", flow("- runFlow: sub.yaml"))
    retap.write("sub.yaml", flow(FAILS))
    with retap.start("test", "-c", "f.yaml", "--tape", "one.tape") as process:
        try:
            assert process.stdout.readline().startswith("FAIL f")
            retap.write("next", flow(PASSES)).rename(retap.folder / "sub.yaml")
            assert process.stdout.readline().startswith("PASS f")
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130


class Echo(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {"method": self.command, "body": body, "token": self.headers.get("X-Token")}
        self.send_response(404 if self.path == "/missing" else 200)
        self.send_header("X-Twice", "a")
        self.send_header("X-Twice", "b")
        self.end_headers()
        self.wfile.write(json.dumps(seen).encode())

    do_GET = do_POST = do_PUT = do_DELETE = do_PATCH = answer


REQUESTS = """
function check(got, wanted) { if (got !== wanted) throw new Error(got + " is not " + wanted); }
let reply = http.post(URL, { headers: { "X-Token": 7 }, body: "é" });
check(reply.body, '{"method": "POST", "body": "\\\\u00e9", "token": "7"}');
check(reply.headers["x-twice"], "a,b");
for (const name of ["get", "put", "delete"])
    check(json(http[name](URL).body).method, name.toUpperCase());
check(json(http.request(URL, { method: "PATCH", body: "x" }).body).method, "PATCH");
reply = http.get(URL + "/missing");
check(reply.ok + " " + reply.status, "false 404");
reply = http.post(URL, { multipartForm: { a: "b", f: { filePath: "upload.txt" } } });
check(/name="a"\\s+b\\s.*filename="upload.txt".*the upload/s.test(json(reply.body).body), true);
"""


def test_scripts_make_requests_and_a_tape_replays_them(retap, phone):
    retap.write("js/requests.js", REQUESTS)
    retap.write("js/upload.txt", "the upload")
    retap.write("f.yaml", flow("- runScript: js/requests.js"))
    retap.write("split.js", "http.get(URL, { headers: { A: 'b\\r\\nC: d' } })")
    retap.write("split.yaml", flow("- runScript: split.js"))
    with running(HTTPServer(("127.0.0.1", 0), Echo)) as port:
        url = ["-e", f"URL=http://127.0.0.1:{port}"]
        retap("run", "f.yaml", *url, "--save-tape", "f.tape", status=0)
        assert "line break" in retap("run", "split.yaml", *url, status=1).stderr
    retap("run", "f.yaml", *url, "--tape", "f.tape", status=0)


def test_a_secret_that_is_used_and_not_set_gets_a_warning(retap, on_tape):
    asks = "- runFlow: {when: {true: '${KEY}'}, commands: [back]}"
    retap.write("asks.yaml", flow(asks, "secrets: [KEY]"))
    retap.write("uses.yaml", flow("- assertNotVisible: ${KEY}", "secrets: [KEY]"))
    assert "give -e KEY=..." in on_tape("uses.yaml", status=0).stderr
    assert "warn" not in on_tape("uses.yaml", "-e", "KEY=s3cret", status=0).stderr
    assert "warn" not in on_tape("asks.yaml", status=0).stderr

"""Reports, retries, the history, shards and the CI examples. A one-screen tape is the device."""

import json
import signal
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import junitparser
import yaml
from conftest import ROOT
from test_run import FAILS, PASSES, SCREEN, flow, on_tape

__all__ = ["on_tape"]

HOSTILE = "<script>\"a\" & 'b'</script> ]]> ``` | %0A\n::error::日本語"
IN_OUT = ["--test-output-dir", "out", "--flatten-debug-output"]


def write_suite(retap):
    retap.write("w/config.yaml", "executionOrder: {flowsOrder: [f, e]}")
    for name in "acdef":
        retap.write(f"w/{name}.yaml", flow(PASSES))
    retap.write("w/b.yaml", flow(f"{PASSES}\n{FAILS}", f"name: {json.dumps(HOSTILE)}"))


def cases(path):
    (suite,) = junitparser.JUnitXml.fromfile(str(path))
    return [(case.name, *(type(result).__name__ for result in case.result)) for case in suite]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_junit_is_maestros_and_its_strict_form_has_only_the_schemas_attributes(retap, on_tape):
    retap.write("w/a.yaml", flow(PASSES, "tags: [x, y]\nproperties: {junitId: T-1, owner: me}"))
    retap.write("w/b.yaml", flow(FAILS, f"name: {json.dumps(HOSTILE + chr(1))}"))
    formats = ["--format", "JUNIT,junit-strict", "--output", "r/m.xml", "--output", "r/s.xml"]
    on_tape("w", *formats, "--test-suite-name", "S & T", status=1)
    for name in "m.xml", "s.xml":
        assert cases(retap.folder / "r" / name) == [("a",), (HOSTILE + "\ufffd", "Failure")]

    (suite,) = ElementTree.parse(retap.folder / "r/m.xml").getroot()
    assert list(suite.attrib) == ["name", "device", "tests", "failures", "time", "timestamp"]
    assert [suite.get(key) for key in ("name", "tests", "failures")] == ["S & T", "2", "1"]
    a, b = suite
    assert list(a.attrib) == ["id", "name", "classname", "file", "time", "timestamp", "status"]
    assert [a.get(key) for key in ("id", "file", "status")] == ["T-1", "w/a.yaml", "SUCCESS"]
    assert [tuple(p.attrib.values()) for p in a[0]] == [("owner", "me"), ("tags", "x, y")]
    assert b.get("status") == "ERROR" and '"Helo"' in b.findtext("failure")

    (suite,) = ElementTree.parse(retap.folder / "r/s.xml").getroot()
    assert set(suite.attrib) == {
        "name",
        "hostname",
        "tests",
        "failures",
        "errors",
        "time",
        "timestamp",
    }
    assert all(set(case.attrib) == {"name", "classname", "time"} for case in suite)


def test_the_page_stands_alone_and_holds_no_markup_or_secret_of_the_flow(retap, on_tape):
    steps = "- evalScript: ${console.log('<b>' + KEY)}\n- assertVisible: Helo # s3cret"
    retap.write("f.yaml", flow(steps, f"name: {json.dumps(HOSTILE)}\nsecrets: [KEY]"))
    on_tape("f.yaml", "-e", "KEY=s3cret", "--format", "html,json,markdown", *IN_OUT, status=1)
    page = Page(retap.folder / "report.html")
    assert HOSTILE in page.text and "<b>${KEY}" in page.text
    assert "f.yaml:6  - assertVisible: Helo # ${KEY}" in page.text
    assert "text" in page.tags and "script" not in page.tags
    assert page.links and all(link.startswith(("#", "data:")) for link in page.links)
    assert not any("s3cret" in path.read_text() for path in retap.folder.glob("report.*"))

    (tape,) = retap.folder.glob("out/*/run.tape")
    tape.write_bytes(tape.read_bytes()[: tape.stat().st_size // 2])
    retap("merge", "out", "--format", "html", status=1)
    assert "No pictures of the steps" in Page(retap.folder / "report.html").text


def test_a_password_stays_out_of_the_source_lines_in_any_spelling(retap):
    field = 'text="" password="true" focused="true" class="android.widget.EditText"'
    screen = SCREEN.replace('text="Hello" class="android.widget.TextView"', field)
    for name in "01", "02":
        retap.write(f"journey/{name}.xml", screen)
    rows = ["step\taction\tx\ty\tx2\ty2\ttext", "01\ttext\t\t\t\t\ts3cr'et", "02\tend\t\t\t\t\t"]
    retap.write("journey/actions.tsv", "\n".join(rows) + "\n")
    retap("import", "journey", "-o", "one.tape", status=0)
    retap.write("f.yaml", flow("- inputText: 's3cr''et'"))
    done = retap("run", "f.yaml", "--tape", "one.tape", "--json", status=0)
    assert '"inputText"' in done.stdout and "s3cr" not in done.stdout


def test_a_suite_that_cannot_start_is_not_green(retap):
    retap.write("f.yaml", flow("- tapon: x"))
    retap("run", "f.yaml", "--format", "junit", status=2)
    assert cases(retap.folder / "report.xml") == [("retap", "Error")]


def test_a_flow_may_be_named_like_the_results(retap, on_tape):
    retap.write("f.yaml", flow(PASSES, "name: results.json"))
    on_tape("f.yaml", "--test-output-dir", "out", status=0)
    retap("merge", "out", "--format", "junit", status=0)
    assert cases(retap.folder / "report.xml") == [("results.json",)]


def test_an_interrupted_suite_writes_its_report(retap, on_tape):
    for name, steps in {"a": PASSES, "b": f"- repeat: {{commands: [{PASSES[2:]}]}}"}.items():
        retap.write(f"w/{name}.yaml", flow(steps))
    retap.write("w/c.yaml", flow(PASSES))
    with retap.start("run", "w", "--tape", "one.tape", "--format", "junit") as process:
        next(line for line in process.stderr if line == "w/b.yaml\n")
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130
    expected = [("a",), ("b", "Failure"), ("c", "Skipped"), ("retap", "Error")]
    assert cases(retap.folder / "report.xml") == expected


def test_a_late_pass_is_flaky_everywhere(retap, on_tape):
    # The first attempt's hook leaves the picture that the second one needs.
    step = "- assertScreenshot: out/f/takeScreenshot/seen"
    retap.write("w/f.yaml", flow(step, "onFlowComplete: [takeScreenshot: seen]"))
    retap.write("w/g.yaml", flow(FAILS))
    done = on_tape("w", "--retries", "2", "--format", "junit", *IN_OUT, status=1)
    said = [line.split(" (")[0] for line in done.stdout.splitlines()]
    assert said[:-1] == ["RETRY f", "FLAKY f", "RETRY g", "RETRY g", "FAIL g"]
    assert said[-1] == "0 passed, 1 failed, 1 flaky"
    f, g = ElementTree.parse(retap.folder / "report.xml").iter("testcase")
    assert len(f.findall("flakyFailure")) == 1 and f.find("failure") is None
    assert len(g.findall("rerunFailure")) == 2
    assert "w/f.yaml: of 1 runs, 0 failed and 1 passed late" in retap("history", "--tapes").stdout
    assert json.loads(retap("history", "--json", status=0).stdout)["runs"] == 0


def test_runs_share_the_history_and_outlive_its_damage(retap, on_tape):
    retap.write("f.yaml", flow(PASSES))
    for process in [retap.start("run", "f.yaml", "--tape", "one.tape") for _ in range(6)]:
        assert "warning" not in process.communicate()[1] and process.returncode == 0
    assert json.loads(retap("history", "--tapes", "--json").stdout)["runs"] == 6
    retap.write("home/history/runs.db", "not a database" * 100)
    assert "cannot use the history" in on_tape("f.yaml", status=0).stderr
    assert "remove it" in retap("history", status=2).stderr


def timeless(results):
    """Without what must differ between two runs."""
    for each in results["flows"]:
        del each["started_ms"], each["folder"]
    return results


def test_three_shards_merged_equal_one_whole_run(retap, on_tape):
    write_suite(retap)
    whole = json.loads(on_tape("w", "--json", status=1).stdout)
    parts = [
        json.loads(on_tape("w", "--shard", f"{i}/3", "--json", "--test-output-dir", "s").stdout)
        for i in (3, 1, 2)
    ]
    names = [[each["name"] for each in part["flows"]] for part in parts]
    assert names == [[HOSTILE], ["f", "e", "c"], ["a", "d"]]
    (retap.folder / "s").rename(retap.folder / "moved")
    merged = retap("merge", "moved", "--json", "--format", "html", status=1)
    assert timeless(json.loads(merged.stdout)) == timeless(whole)
    assert "No pictures" not in Page(retap.folder / "report.html").text


def test_merge_refuses_what_is_not_one_whole_suite(retap, on_tape):
    retap.write("f.yaml", flow(PASSES))
    retap.write("g.yaml", flow(PASSES))
    for name, path, shard in ("a", "f", "1/2"), ("empty", "f", "2/2"), ("other", "g", "2/2"):
        on_tape(f"{path}.yaml", "--shard", shard, "--test-output-dir", name, status=0)
    assert retap("merge", "a", "empty", status=0).stdout == "1 passed, 0 failed\n"
    assert "shard 2/2" in retap("merge", "a", "--format", "junit", status=2).stderr
    assert cases(retap.folder / "report.xml") == [("f",), ("retap", "Error")]
    retap("merge", "a", "--partial", status=0)
    retap.write("cut.json", '{"version": 1,\n"flows": [')
    retap.write("alien.json", '{"flows": 3}')
    refusals = {
        "a": "both shard 1/2",
        "other": "not shards of one suite",
        "cut.json": "cut.json:2",
        "alien.json": "does not hold results",
        "journey": "no results.json",
    }
    for path, said in refusals.items():
        assert said in retap("merge", "a", path, status=2).stderr


def shell(retap, script, env):
    env = retap.env | env | {"PATH": f"{retap.folder}/bin:{retap.env['PATH']}"}
    command = ["bash", "-ec", script]
    return subprocess.run(command, env=env, cwd=retap.folder, capture_output=True, text=True)


def action(retap, **given):
    """Runs the action's step as a runner would."""
    spec = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: each["default"] for name, each in spec["inputs"].items()}
    inputs |= {"flows": "w", "args": "--tape\none.tape\n", "retap": str(retap.path)} | given
    (step,) = spec["runs"]["steps"]
    env = {name: inputs[value.split()[1].split(".")[1]] for name, value in step["env"].items()}
    env |= {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_STEP_SUMMARY": "summary.md"}
    return shell(retap, step["run"], env)


def test_the_action_annotates_and_sums_up_whole_or_in_shards(retap, on_tape):
    write_suite(retap)
    whole = action(retap)
    stop, *lines = whole.stdout.splitlines()
    annotation, _ = lines[lines.index(f"::{stop.removeprefix('::stop-commands::')}::") + 1 :]
    assert whole.returncode == 1 and annotation.startswith("::error file=w/b.yaml,line=5,title=")
    assert "%250A%0A%3A%3Aerror%3A%3A日本語 failed::" in annotation
    summary = (retap.folder / "summary.md").read_text()
    assert "5 passed, 1 failed" in summary and "- **failed** ```` <script>" in summary

    codes = [action(retap, shard=f"{i}/2", output=f"shards/{i}").returncode for i in (1, 2)]
    merged = action(retap, merge="shards", output="joined")
    assert codes == [1, 0] and merged.returncode == 1 and annotation in merged.stdout
    assert (retap.folder / "summary.md").read_text() == summary * 2
    assert cases(retap.folder / "joined/report.xml") == cases(
        retap.folder / "retap-output/report.xml"
    )


def test_the_gitlab_example_runs(retap, on_tape):
    retap.write("flows/a.yaml", flow(PASSES))
    retap.write("flows/b.yaml", flow(FAILS))
    tape = '[ "$1" != run ] || set -- "$@" --tape one.tape'
    retap.write("bin/retap", f'#!/bin/sh\n{tape}\nexec "$RETAP" "$@"\n').chmod(0o755)
    jobs = yaml.safe_load((ROOT / "ci/gitlab-ci.yml").read_text())
    env = {"RETAP": str(retap.path), "CI_NODE_TOTAL": str(jobs["flows"]["parallel"])}
    for index, status in ("1", 0), ("2", 1), ("3", 0):
        done = shell(retap, *jobs["flows"]["script"], env | {"CI_NODE_INDEX": index})
        assert done.returncode == status, done.stderr
    assert shell(retap, *jobs["report"]["script"], env).returncode == 1
    report = retap.folder / jobs["report"]["artifacts"]["reports"]["junit"]
    assert cases(report) == [("a",), ("b", "Failure")]


def test_the_action_takes_a_flag_and_its_value_on_one_line(retap, on_tape):
    retap.write("w/a.yaml", flow("- assertTrue: ${WHO == 'a  b'}"))
    assert action(retap, args="--tape one.tape\n-e WHO=a  b").returncode == 0


def test_the_page_tells_of_a_move_to_another_device(retap, on_tape):
    results = json.loads(on_tape(retap.write("f.yaml", flow(PASSES)), "--json", status=0).stdout)
    results["flows"][0] |= {"device": "B", "moves": [{"device": "A", "message": HOSTILE}]}
    retap("merge", retap.write("r.json", json.dumps(results)), "--format", "html", status=0)
    text = Page(retap.folder / "report.html").text
    assert f"cut short on A, and began again: {HOSTILE}" in text and "It ended on B." in text

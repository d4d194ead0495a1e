"""Recorded journeys as tapes: import, save, compile and replay, with no device."""

import csv
import json
import re

import pytest
import yaml

LOGIN = """<hierarchy rotation="0"><node package="com.shop" bounds="[0,0][1000,2000]">
<node class="android.widget.EditText" resource-id="com.shop:id/password" password="true"
  clickable="true" focused="{focused}" bounds="[0,200][1000,300]"/>
<node class="android.widget.Button" text="Sign in" clickable="true" bounds="[0,400][1000,500]"/>
<node class="android.widget.Button" text="Help" clickable="true" bounds="[0,600][1000,700]"/>
</node></hierarchy>"""
HOME = """<hierarchy rotation="0"><node package="com.shop" bounds="[0,0][1000,2000]">
<node text="Your orders" bounds="[0,0][1000,100]"/></node></hierarchy>"""
ACTIONS = """step\taction\tx\ty\tx2\ty2\ttext
01\ttap\t500\t250
02\ttext\t\t\t\t\thunter2
03\ttap\t500\t450
04\tend
"""


@pytest.fixture
def login(retap):
    retap.write("login/01.xml", LOGIN.format(focused="false"))
    retap.write("login/02.xml", LOGIN.format(focused="true"))
    retap.write("login/03.xml", LOGIN.format(focused="true"))
    retap.write("login/04.xml", HOME)
    (retap.folder / "login/actions.tsv").write_text(ACTIONS, encoding="utf-16", newline="\r\n")
    retap("import", "login", "-o", "login.tape", status=0)
    return "login.tape"


def test_real_journeys_import_save_compile_and_replay(retap, shared):
    journeys = sorted((shared / "captures/journeys").iterdir())
    assert len(journeys) >= 20
    taps = []
    for journey in journeys:
        tape, flow, program = (journey.name + suffix for suffix in (".tape", ".yaml", ".rtb"))
        retap("import", journey, "-o", tape, status=0)
        retap("save", flow, "--tape", tape, status=0)
        retap("compile", flow, "-o", program, status=0)
        retap("run", program, "--tape", tape, status=0)
        saved = re.findall(r"^- tapOn:.*(?:\n .*)*", (retap.folder / flow).read_text(), re.M)
        assert len(saved) == (journey / "actions.tsv").read_text().count("\ttap\t")
        taps += saved
    assert sum("point:" not in tap for tap in taps) >= 0.8 * len(taps)


def test_a_saved_login_has_selectors_an_assertion_and_no_password(retap, login):
    saved = retap("save", "login.yaml", "--tape", login, status=0)
    assert "-e PASSWORD=" in saved.stdout
    lines = (retap.folder / "login.yaml").read_text().splitlines()
    assert [line for line in lines if not line.startswith("#")] == [
        "appId: com.shop",
        "secrets: [PASSWORD]",
        "---",
        "- tapOn:",
        '    id: "password"',
        "- inputText: ${PASSWORD}",
        '- tapOn: "Sign in"',
        '- assertVisible: "Your orders"',
    ]
    assert b"hunter2" not in (retap.folder / login).read_bytes()
    retap("run", "login.yaml", "--tape", login, "-e", "PASSWORD=other", status=0)
    assert "--force" in retap("save", "login.yaml", "--tape", login, status=2).stderr
    retap("save", "login.yaml", "--tape", login, "--force", status=0)


@pytest.mark.parametrize("step", ["tapOn: Help", "tapOn: {text: Help, optional: true}"])
def test_a_flow_that_taps_something_else_fails(retap, login, step):
    flow = retap.write("other.yaml", f"appId: any.app\n---\n- launchApp\n- {step}\n")
    result = retap("run", flow, "--tape", login, status=1)
    assert 'Button "Help"' in result.stderr
    assert "id=password" in result.stderr


def test_a_damaged_tape_is_refused(retap, login):
    tape = retap.folder / login
    tape.write_bytes(tape.read_bytes().replace(b'"y":450', b'"y":650'))
    flow = retap.write("flow.yaml", "appId: any.app\n---\n- assertVisible: Help\n")
    assert "damaged" in retap("run", flow, "--tape", login, status=2).stderr
    assert "damaged" in retap("save", "saved.yaml", "--tape", login, status=2).stderr


def test_find_and_selector_read_a_dump(retap):
    dump = ["--from", retap.write("screen.xml", LOGIN.format(focused="false"))]

    def answer(*words):
        return json.loads(retap(*words, *dump, "--json", status=0).stdout)

    assert answer("selector", "10,410")["selector"] == {"text": "Sign in"}
    assert answer("find", "sign.*")["bounds"] == [0, 400, 1000, 500]
    assert answer("find", '{"text": "Help", "point": "10%,50%"}')["point"] == [100, 650]
    assert answer("find", '{point: "50%,50%"}', "--size", "1000x900")["text"] == "Sign in"
    assert 'Button "Sign in"' in retap("find", "Sing in", *dump, status=6).stderr
    assert "outside" in retap("selector", "5000,1", *dump, status=2).stderr


def test_find_reads_the_oracles_selectors(retap, shared):
    """The unit tests hold the engine to every case; this adds the selector's parser."""
    for line in (shared / "oracle/selectors.jsonl").read_text().splitlines()[::5]:
        case = json.loads(line)
        result = retap(
            *("find", json.dumps(case["selector"]), "--json"),
            *("--from", shared / "captures" / case["screen"]),
            *("--size", "{}x{}".format(*case["size"])),
            status=0 if case["bounds"] else 6,
        )
        found = json.loads(result.stdout)
        assert (found["bounds"], found["point"]) == (case["bounds"], case["point"]), line


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_table_that_a_spreadsheet_saved_types_the_same_text(retap, login, quoting):
    text = '24" \t"wide"'
    with (retap.folder / "login/actions.tsv").open("w", newline="") as table:
        csv.writer(table, delimiter="\t", quoting=quoting).writerows(
            [
                ["step", "action", "x", "y", "text"],
                [1, "tap", 500.0, 650.0],
                [4, "text", "", "", text],
            ]
        )
    retap("import", "login", "-o", login, status=0)
    retap("save", "f.yaml", "--tape", login, status=0)
    _, steps = yaml.safe_load_all((retap.folder / "f.yaml").read_text())
    assert {"tapOn": "Help"} in steps and {"inputText": text} in steps

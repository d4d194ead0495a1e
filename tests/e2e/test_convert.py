"""DroidClaw's YAML flows become ours, and do what they did."""

import os
from pathlib import Path

import pytest
import yaml

RESUME = {"stopApp": False, "permissions": {}}
UP = {"start": "50%,63%", "end": "50%,21%", "duration": 300}
LEFT = {"start": "74%,50%", "end": "19%,50%", "duration": 300}

STEPS = [
    ("launchApp", [{"launchApp": RESUME}]),
    ("launch: com.mail", [{"launchApp": {"appId": "com.mail"} | RESUME}]),
    ("back", ["back"]),
    ("home", [{"pressKey": "Home"}]),
    ("enter", [{"pressKey": "Enter"}]),
    ("clear", [{"pressKey": 123}, {"eraseText": 500}]),
    ("tap: Yes", [{"tapOn": {"like": "Yes"}}]),
    ("tap: [10, 20.6]", [{"tapOn": {"point": "10,21"}}]),
    ("longpress: (a+)", [{"longPressOn": {"like": "(a+)", "duration": 1000}}]),
    ("type: 007", [{"inputText": "007"}]),
    ("type: ${1+1} 日本", [{"inputText": "\\${1+1} 日本"}]),
    ("swipe: up", [{"swipe": UP}]),
    ("scroll: down", [{"swipe": UP}]),
    ("scroll: right", [{"swipe": LEFT}]),
    ("wait: 2", []),
    ("done: not the end", []),
    ("wait: 130", [{"shell": "sleep 100"}, {"shell": "sleep 30"}]),
    ("openUrl: shop://a?b&c", [{"openLink": "shop://a?b&c"}]),
    ("paste", [{"pressKey": 279}]),
    ("clipboard: SPRING", [{"setClipboard": "SPRING"}]),
    ("paste: [1, 2]", [{"tapOn": {"point": "1,2"}}, "pasteText"]),
    ("tap: Copy link", [{"tapOn": {"like": "Copy link"}}]),
    ("paste", [{"pressKey": 279}]),
    ("shell: ls /x", [{"shell": {"run": "ls /x", "optional": True}}]),
    ("keyevent: 24", [{"pressKey": 24}]),
    ("settings: wifi", [{"shell": "am start -a android.settings.WIFI_SETTINGS"}]),
    ("done", []),
]


def convert(retap, source):
    """The converted flow, which is sound and laid out."""
    retap("convert", source, "-o", "ours.yaml", "--force", status=0)
    retap("check", "ours.yaml", status=0)
    retap("fmt", "--check", "ours.yaml", status=0)
    return (retap.folder / "ours.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_kind_of_step(retap, encoding):
    text = "appId: com.shop\nname: All\n---\n# Why\n" + "".join(f"- {s}\n" for s, _ in STEPS)
    (retap.folder / "all.yaml").write_text(text, encoding=encoding, newline="\r\n")
    flow = convert(retap, "all.yaml")
    header, steps = yaml.safe_load_all(flow)
    assert header == {"appId": "com.shop", "name": "All"}
    assert steps == [step for _, ours in STEPS for step in ours]
    assert "---\n# Why\n" in flow
    assert retap("convert", "all.yaml", status=0).stdout == flow


def test_every_mistake_is_reported_at_its_place(retap):
    mistakes = [
        ("launchApp", "1:3", "needs an `appId`"),
        ("tpa: Go", "2:3", "did you mean `tap`"),
        ("tap: [1]", "3:8", "[x, y]"),
        ("type:", "4:3", "takes a text"),
        ("swipe: dwon", "5:10", "did you mean `down`"),
        ("wait: soon", "6:9", "seconds"),
        ("keyevent: 1.5", "7:13", "Android key"),
        ("back: 2", "8:9", "no value"),
        ("tapOn: Go", "9:3", "retap run"),
        ("[a]", "10:3", "not a list"),
        ("tap: a\n  type: b", "12:3", "one key"),
    ]
    retap.write("bad.yaml", "".join(f"- {step}\n" for step, _, _ in mistakes))
    reports = retap("convert", "bad.yaml", "-o", "out.yaml", status=2).stderr.split("error[")[1:]
    for report, (_, place, words) in zip(reports, mistakes, strict=True):
        assert f"bad.yaml:{place}" in report
        assert words in report
    assert not (retap.folder / "out.yaml").exists()


@pytest.mark.parametrize("command", ["convert", "check", "run", "agent --flow", "merge"])
def test_a_file_that_is_no_flow_is_not_quoted(retap, command):
    files = {
        "w.json": '{"steps": [{"goal": "Sign in", "formData": {"Password": "hunter2"}}]}',
        "bad.json": '{"token" "hunter2"}',
        ".env": "KEY=hunter2\n",
    }
    for name, text in files.items():
        done = retap(*command.split(), retap.write(name, text), status=2)
        said = done.stdout + done.stderr
        assert name in said and "hunter2" not in said


def test_a_file_is_replaced_only_by_force(retap):
    source = retap.write("home.yaml", "- home\n")
    assert "--force" in retap("convert", source, "-o", source, status=2).stderr
    assert source.read_text() == "- home\n"


def test_droidclaws_own_flows(retap):
    if not (examples := os.environ.get("DROIDCLAW_EXAMPLES")):
        pytest.skip("DROIDCLAW_EXAMPLES does not name the examples/ of a DroidClaw checkout")
    flows = list(Path(examples).rglob("*.yaml"))
    assert flows
    for flow in flows:
        assert convert(retap, flow).count("tapOn:") == flow.read_text().count("- tap:")

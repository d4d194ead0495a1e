"""check, compile, explain and schema, as a user meets them."""

import json

import jsonschema
import pytest

HEADER = "appId: shop\n---\n"


def test_json_follows_the_contract(retap):
    retap.write("a.yaml", HEADER + "- runFlow: b.yaml\n- tapOn: Yes\n")
    retap.write("b.yaml", HEADER + "- tapon: A\n")
    a, b = json.loads(retap("check", "a.yaml", "--format", "json", status=2).stdout)["files"]
    assert (a["path"], a["ok"], b["path"], b["ok"]) == ("a.yaml", False, "b.yaml", False)
    assert [d["code"] for d in a["diagnostics"]] == ["bad-subflow", "coerced-scalar"]
    assert b["diagnostics"] == [
        {
            "severity": "error",
            "code": "unknown-command",
            "message": "there is no command `tapon`",
            "line": 3,
            "column": 3,
            "hint": "did you mean `tapOn`?",
        }
    ]


def test_warnings_fail_only_when_strict_and_can_be_silenced(retap):
    retap.write("a.yaml", HEADER + "- inputText: ${NAME}\n")
    assert "warning[unset-variable]" in retap("check", "a.yaml", status=0).stdout
    retap("check", "a.yaml", "--strict", status=1)
    retap("check", "a.yaml", "--strict", "-e", "NAME=x", status=0)
    retap("check", "a.yaml", "--strict", "--ignore", "coordinates,unset-variable", status=0)
    assert "`coordinates`" in retap("check", "a.yaml", "--ignore", "cordinates", status=2).stderr


@pytest.mark.parametrize("form", ["text", "json", "github", "sarif"])
def test_a_password_is_reported_but_not_repeated(retap, form):
    retap.write("a.yaml", HEADER + "- tapOn: Password\n- inputText: hunter2\n")
    output = retap("check", "a.yaml", "--format", form, status=0).stdout
    assert "this password is in the flow" in output
    assert "hunter2" not in output


def test_text_cannot_forge_an_annotation(retap):
    retap.write("a,b:c.yaml", HEADER + '- "x\\n::error::100%"\n')
    line, _ = retap("check", "a,b:c.yaml", "--format", "github", status=2).stdout.splitlines()
    assert line.startswith("::error file=a%2Cb%3Ac.yaml,line=3,col=3,")
    assert "x%0A::error::100%25" in line


def test_encodings_compile_alike(retap):
    flow = HEADER + "- tapOn: Grüße 日本\n- inputText: |\n    a\n    b\n"
    crlf = flow.replace("\n", "\r\n")
    outputs = set()
    for data in flow.encode(), crlf.encode("utf-8-sig"), crlf.encode("utf-16"):
        (retap.folder / "a.yaml").write_bytes(data)
        retap("compile", "a.yaml", status=0)
        outputs.add((retap.folder / "a.rtb").read_bytes())
    assert len(outputs) == 1


def test_bytecode_explains_itself_without_its_sources(retap):
    flow = retap.write(
        "cart.yaml",
        HEADER
        + "- launchApp: {clearState: true}\n"
        + "- runFlow: {when: {visible: Sign in}, file: login.yaml}\n"
        + "- repeat: {times: 2, commands: [tapOn: {text: Add, optional: true}]}\n",
    )
    subflow = retap.write("login.yaml", HEADER + "- inputText: ${USER}\n")
    retap("compile", flow, "-o", "out/cart.rtb", status=0)
    retap("compile", flow, "-o", flow, status=2)
    flow.unlink()
    subflow.unlink()
    assert retap("explain", "out/cart.rtb", status=0).stdout.splitlines() == [
        "cart, on shop:",
        "  1. Launch shop with its data cleared",
        '  2. Run login.yaml if "Sign in" is visible',
        "  3. Repeat 2 times",
        '      1. Tap on "Add" (optional)',
        "",
        "login.yaml:",
        '  1. Type "${USER}"',
    ]
    assert "jump_unless" in retap("explain", "out/cart.rtb", "--ops", status=0).stdout


def test_damaged_and_missing_files_are_refused(retap):
    retap("compile", retap.write("a.yaml", HEADER + "- back\n"), status=0)
    bytecode = retap.folder / "a.rtb"
    bytecode.write_bytes(bytecode.read_bytes().replace(b"back", b"hack"))
    assert "checksum" in retap("explain", bytecode, status=2).stderr
    assert "gone.yaml" in retap("check", "gone.yaml", status=2).stdout


def test_the_schema_refuses_mistakes(retap):
    validator = jsonschema.Draft7Validator(json.loads(retap("schema", status=0).stdout))
    assert validator.is_valid(["back", {"tapOn": {"id": "a"}}, {"pressKey": "enter"}])
    for wrong in (
        {"name": "no app"},
        ["tapOn"],
        [{"tapon": "A"}],
        [{"tapOn": {"timout": 1}}],
        [{"pressKey": "Entr"}],
        [{"repeat": {"times": 1}}],
        [{"runFlow": {"commands": [{"swipe": {"direction": "SIDEWAYS"}}]}}],
    ):
        assert not validator.is_valid(wrong), wrong


def test_fmt_leaves_other_tools_yaml_alone_unless_it_is_named(retap):
    for name in "pnpm-lock.yaml", ".circleci/config.yml", "electron-builder.yml":
        retap.write(f"app/{name}", "appId:   a.b\njobs:\n    - x\n")
    retap.write("app/chart.yaml", "a: {{ .Values.a }}: [\n")
    retap.write("app/config.yaml", "flows:   [a]\n")
    retap.write("app/a.yaml", HEADER + "-   back\n")
    assert retap("fmt", "app", status=0).stdout == "app/a.yaml\napp/config.yaml\n"
    retap("fmt", "--check", "app/pnpm-lock.yaml", status=1)


def test_fmt_checks_without_writing_and_spares_a_broken_file(retap):
    untidy, broken = HEADER + "-   back  # go\n", HEADER + "- tapOn:\n\tid: a\n"
    flow = retap.write("flows/a.yaml", untidy)
    assert retap("fmt", "--check", "flows", status=1).stdout == "flows/a.yaml\n"
    assert flow.read_text() == untidy
    other = retap.write("flows/0.yaml", broken)
    assert "error[tab]" in retap("fmt", "flows", status=2).stderr
    assert (flow.read_text(), other.read_text()) == (HEADER + "- back # go\n", broken)

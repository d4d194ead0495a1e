"""An agent drives the phone with live verbs, and saves the session as a flow."""

import re
import sqlite3
import zlib

import pytest

APP = "dev.retap.shop"
PASSWORD = "tea&pot-${42}"


@pytest.fixture
def verb(retap, phone):
    return lambda *words, status=0: retap(*words, "--driver", "helper", status=status)


def number_of(view, label):
    (number,) = re.findall(rf'^(\d+) \w+ "{re.escape(label)}[" ]', view, re.MULTILINE)
    return number


def tapped(phone):
    return [touch["id"].split("/")[-1] for touch in phone.journal("touch", gesture="tap")]


def open_page(verb, phone, page):
    phone.shell(f"am start -W -a android.intent.action.VIEW -d shop://{page}")
    phone.wait_for("app", text=f"shown {page}")
    return verb("wait-for", "--id", {"lab": "status"}.get(page, "title")).stdout


def contents(path):
    """A file's bytes, and for a tape also whatever it holds compressed."""
    yield path.read_bytes()
    if path.suffix != ".tape":
        return
    database = sqlite3.connect(path)
    for (table,) in database.execute("select name from sqlite_master where type = 'table'"):
        for row in database.execute(f"select * from {table}"):
            for value in row:
                if isinstance(value, bytes) and value[:1] == b"\x78":
                    yield zlib.decompress(value)
    database.close()


def test_a_login_is_saved_and_replays_without_its_password(verb, retap, phone):
    view = verb("launch", APP, "--ui").stdout
    assert re.match(rf"screen \d+x\d+ app={APP} rot=0 snap=1\n", view)
    verb("tap", number_of(view, "Email"))
    verb("type", "ada@example.com")
    verb("tap", "--id", "password")
    said = [verb("type", PASSWORD, "--no-ui"), verb("ui")]
    assert '"Amber Mug | €12.00"' in verb("tap", "--text", "sign IN").stdout
    assert verb("tap", "--text", "Acount", status=6).stderr.count("Account") == 1
    verb("tap", "--text", "Account")
    verb("wait-for", "--text", "Signed in as")
    recorded = tapped(phone)
    assert recorded == ["email", "password", "sign_in", "open_account"]

    (retap.folder / "taken.tape").mkdir()
    assert "tape beside it" in retap("save", "taken.yaml", "--force", status=2).stderr
    assert not (retap.folder / "taken.yaml").exists()
    retap("save", "login.yaml", status=0)
    assert (retap.folder / "login.tape").is_file()
    flow = (retap.folder / "login.yaml").read_text()
    assert "${PASSWORD}" in flow and "point" not in flow and "Acount" not in flow
    phone.reset()
    said.append(verb("run", "login.yaml", "-e", f"PASSWORD={PASSWORD}", "--verbose"))
    assert tapped(phone) == recorded
    assert phone.journal("app", text="signed in ada@example.com")

    assert not any("pot-" in done.stdout + done.stderr for done in said)
    files = [path for path in retap.folder.glob("**/*") if path.is_file()]
    assert sum(path.suffix == ".tape" for path in files) >= 1
    assert [path for path in files if any(b"pot-" in part for part in contents(path))] == []


def test_stop_does_not_claim_to_have_stopped_an_app_that_is_not_there(retap, phone):
    assert retap("stop", "shop", status=0).stdout == "no installed app has the name shop\n"
    assert retap("stop", "dev.retap.shop", status=0).stdout == "stopped dev.retap.shop\n"


def test_a_verb_never_guesses(verb, phone):
    view = open_page(verb, phone, "products")
    several = verb("tap", "--text", "Amber", status=6).stderr
    assert several.startswith("error: E_AMBIGUOUS") and "Amber Lamp" in several
    verb("tap", "999", status=6)
    verb("tap", "1", "--snap", "77", status=6)
    verb("tap", "99999,5", status=2)
    assert "E_TIMEOUT" in verb("wait-for", "--text", "Absent", "--timeout", "0.2", status=5).stderr
    verb("swipe", "up", "--no-ui")
    assert "no longer" in verb("tap", number_of(view, "Amber Mug"), status=6).stderr
    assert tapped(phone) == []


def test_text_keys_swipes_and_holds_arrive_as_given(verb, phone):
    open_page(verb, phone, "lab")
    assert "Swiped left" in verb("swipe", "left").stdout
    assert "Long pressed" in verb("tap", "--text", "Tap pad", "--hold", "1200").stdout
    assert "Double tapped" in verb("tap", "Tap pad", "--double").stdout
    assert re.search(
        r'^\+ \d+ switch "Alerts".*checked', verb("tap", "Alerts", "--diff").stdout, re.MULTILINE
    )
    assert verb("key", "87", "--no-ui").stdout == "ok key 87 (87)\n"
    verb("tap", "--id", "note")
    verb("type", "old")
    text = "${A} '%s' \"ü\"\n9 button"
    view = verb("type", "--clear", text).stdout
    assert phone.journal("field")[-1]["text"] == text
    assert '\n9 button"' not in view
    assert phone.journal("app", text="lab Key 87")


def test_a_crash_is_reported_at_once_and_saved_as_a_failing_flow(verb, retap, phone):
    verb("launch", APP)
    for label in ["Browse as guest", "Account", "Trouble"]:
        verb("tap", "--text", label)
    report = verb("tap", "--text", "Crash", "--no-ui", status=9).stderr
    assert report.startswith("error: E_CRASH") and "the coupon has no price" in report
    retap("save", "bug.yaml", status=0)
    phone.reset()
    verb("run", "bug.yaml", status=9)
    assert phone.journal("crash", package=APP)


def test_a_closing_check_that_failed_is_saved(verb, retap, phone):
    verb("launch", APP)
    verb("tap", "--text", "Sign in")
    verb("wait-for", "--text", "Products", "--timeout", "0.2", status=5)
    assert "was not cleared" in retap("save", "bug.yaml", status=0).stderr
    assert "Products" in (retap.folder / "bug.yaml").read_text()
    phone.reset()
    assert "Products" in verb("run", "bug.yaml", "--lookup-timeout", "3000", status=1).stderr


def test_a_tap_in_a_row_is_checked_by_its_counter(verb, phone):
    open_page(verb, phone, "reviews")
    assert '1 "Sturdy, 12 likes" likes=12 [' in verb("rows").stdout
    verb("tap-row", "1", "-x", "0.9", "--counter", "shares", status=6)
    liked = verb("tap-row", "1", "-x", "0.9", "--counter", "likes", "--timeout", "30").stdout
    assert liked.endswith("verified likes 12 -> 13\n")
    wrong = verb("tap-row", "1", "-x", "0.9", "--counter", "likes", "--timeout", "0", status=1)
    assert "not 14" in wrong.stderr
    phone.wait_for("app", text="like Sturdy false")
    assert "has changed" in verb("tap-row", "1", status=6).stderr
    assert len(phone.journal("touch", gesture="tap")) == 2


def test_a_log_is_followed(retap, phone):
    retap("mark", status=0)
    with retap.start("log", "--since-mark", "--tag", "T", "--follow", "200", "-n", "2") as log:
        phone.shell("log -t Other no; log -t T one")
        assert log.stdout.readline().endswith(" I T: one\n")
        phone.shell("log -t T two")
        assert log.stdout.read().endswith(" I T: two\n")
    assert log.returncode == 0


def test_a_session_is_edited_before_it_is_saved(verb, retap, phone):
    verb("session", "start", "note")
    steps = ["launch shop --clear", "tap guest", "tap Cart", "key back", "tap --id search"]
    verb("batch", *steps, "type Mug")
    listed = verb("session").stdout
    first, last = (
        re.search(rf"^(\d+) .*{part}", listed, re.MULTILINE)[1] for part in ["open_cart", "back"]
    )
    assert "open_cart" not in verb("session", "drop", f"{first}-{last}").stdout
    verb("session", "param", "THING")
    verb("batch", "clear-field", "type tok.en-77")
    verb("session", "secret", "TOKEN")
    assert '"${TOKEN}"' in verb("ui").stdout
    verb("assert", "tok.en-77")
    saved = retap("save", status=0)
    assert "-e TOKEN=" in saved.stdout and "was not cleared" not in saved.stderr
    files = [path for path in retap.folder.glob("**/*") if path.is_file()]
    assert [path for path in files if any(b"en-77" in part for part in contents(path))] == []

    phone.reset()
    verb("run", "note.yaml", "-e", "TOKEN=other", "-e", "THING=Cup")
    assert tapped(phone) == ["guest", "search"]
    typed = [record["text"] for record in phone.journal("field")]
    assert "Cup" in typed and "Mug" not in typed and typed[-1] == "other"


def test_adbs_commands_go_to_adb_as_typed(retap):
    adb = retap.write("adb", '#!/bin/sh\necho "$ANDROID_SERIAL"; printf "<%s>" "$@"; exit 7\n')
    adb.chmod(0o755)
    env = {"LLMADB_ADB": str(adb), "LLMADB_SERIAL": "first", "ANDROID_SERIAL": "second"}
    done = retap("-s", "X", "shell", "input", "tap", "a b", "-h", env=env, status=7)
    assert done.stdout == "first\n<-s><X><shell><input><tap><a b><-h>"
    assert retap("--", "devices", "-l", env=env, status=7).stdout.endswith("<devices><-l>")
    assert "did you mean `swipe`" in retap("swpie", env=env, status=2).stderr
    retap("shell", env={"LLMADB_ADB": str(retap.folder / "none")}, status=8)


def test_android_studios_adb_is_found_off_the_path(retap):
    env = {"PATH": str(retap.folder / "nothing"), "HOME": str(retap.folder), "LLMADB_ADB": ""}
    retap.write("Android/Sdk/platform-tools/adb", '#!/bin/sh\necho "sdk $1"\n').chmod(0o755)
    assert retap("version", env=env, status=0).stdout == "sdk version\n"
    assert "LLMADB_ADB" in retap("version", env=env | {"LLMADB_ADB": "none"}, status=8).stderr

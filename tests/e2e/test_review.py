"""`retap review` and `retap storyboard`, in scratch git repositories and on imported tapes."""

import base64
import os
import re
import shutil
import signal
import subprocess
from xml.etree import ElementTree

import pytest
from test_heal import CART, DELIVERY, page, record

SVG = "{http://www.w3.org/2000/svg}"
PAY = "- launchApp\n- assertVisible: Cart\n- tapOn: Checkout\n- assertVisible: Delivery\n"


def flow(steps, header=""):
    return f"appId: com.shop\n{header}---\n{steps}\n"


class Repository:
    def __init__(self, retap):
        self.retap = retap
        retap.env = {k: v for k, v in retap.env.items() if not k.startswith("GIT_")}
        retap.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        retap.write(".gitignore", "home\npages\nignored*\n")
        self.git("init", "-q", "--template=", "-b", "main")

    def git(self, *words):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *words]
        subprocess.run(command, cwd=self.retap.folder, env=self.retap.env, check=True)

    def write(self, files):
        """A text of None removes the file."""
        for name, text in files.items():
            if text is None:
                (self.retap.folder / name).unlink()
            else:
                self.retap.write(name, text)

    def commit(self, files):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "-m", "Change flows")

    def review(self, files, *words, status):
        self.write(files)
        return self.retap("review", "main", "--fail", *words, status=status).stdout


@pytest.fixture
def repo(retap):
    return Repository(retap)


def test_a_removed_assertion_is_flagged(repo):
    repo.commit({"pay.yaml": flow(PAY)})
    steps = PAY.replace("- assertVisible: Cart\n", "- back\n").replace("Checkout", "Pay")
    out = repo.review({"pay.yaml": flow(steps)}, status=1)
    assert '- `pay.yaml:4`: `Check that "Cart" is visible` **was dropped**\n' in out
    assert out.split("```diff\n")[1].splitlines() == [
        '-   4  Check that "Cart" is visible',
        "+   4  Press Back",
        '!   5  Tap on "Pay"',
        "           text: Checkout → Pay",
        "```",
    ]
    assert repo.retap("review", "main", status=0).stdout == out


def test_a_reformatted_file_says_nothing(repo):
    record(repo.retap, "pay.tape", CART, 2, DELIVERY)
    before = PAY + "- scrollUntilVisible: {element: Send, timeout: 9_000}\n- runFlow: sub.yaml"
    after = """\ufeff# Pays.
tags: [b, a]
appId: "com.shop"
---
-   launchApp: {appId: com.shop, stopApp: true}
-   assertVisible:
        optional: false  # as ever
        text: 'Cart'

-   tapOn: {"text": "Checkout"}
-   assertVisible: "Delivery"
-   scrollUntilVisible: {timeout: 9000, direction: down, element: {text: Send}}
-   runFlow: {file: ./sub.yaml}
""".replace("\n", "\r\n")
    sides = {"sub.yaml": flow("- back"), "broken.yaml": flow("- jump")}
    repo.commit({"pay.yaml": flow(before, "tags: [a, b]\n")} | sides)
    others = {"k8s.yaml": "url: x\n---\nkind: Pod\n", "config.yaml": "colour: red\n"}
    others["broken.yaml"] = flow("\n  - jump")
    assert repo.review({"pay.yaml": after} | others, status=0) == ""


SEE = "assertVisible: Cart"
CHANGES = [
    (SEE, "assertVisible: {text: Cart, optional: true}", "is now optional"),
    (SEE, f"runFlow: {{optional: true, commands: [{SEE}]}}", "is now optional"),
    (SEE, f"runFlow: {{when: {{visible: X}}, commands: [{SEE}]}}", "now runs only when"),
    (SEE, f"runFlow: {{when: {{platform: iOS}}, commands: [{SEE}]}}", "now runs only when"),
    (SEE, f"runFlow: {{when: {{platform: android}}, commands: [{SEE}]}}", None),
    (SEE, f"retry: {{commands: [{SEE}]}}", "is now retried"),
    (f"retry: {{maxRetries: 3, commands: [{SEE}]}}", f"retry: {{commands: [{SEE}]}}", None),
    (SEE, f"repeat: {{times: 0, commands: [{SEE}]}}", "may now never run"),
    (SEE, f"repeat: {{times: 2, commands: [{SEE}]}}", None),
    (SEE, "assertVisible: Car.*", "has a wider pattern"),
    (SEE, "assertVisible: Cart|Error", "has a wider pattern"),
    (SEE, "assertVisible: Basket", "checks something else"),
    (SEE, "assertNotVisible: Cart", "was dropped"),
    (SEE, "assertVisible: {text: Cart, id: title, label: The title}", None),
    ("assertVisible: Car.*", SEE, None),
    ("assertVisible: Car.*", "assertVisible: Cart|Error", "checks something else"),
    ("assertVisible: {text: Cart, enabled: true}", SEE, "asks for less"),
    ("assertNotVisible: Err.*", "assertNotVisible: Error", "rules out less"),
    ("assertNotVisible: Error", "assertNotVisible: {text: Error, id: a}", "rules out less"),
    ("assertNotVisible: Error", "assertNotVisible: Err.*", None),
    (SEE, "assertVisible: {text: Cart, timeout: 60000}", "has a longer timeout"),
    (SEE, "extendedWaitUntil: {visible: Cart, timeout: 60000}", "has a longer timeout"),
    (SEE, "extendedWaitUntil: {visible: Cart, notVisible: X, timeout: 5000}", None),
    (
        "assertScreenshot: a",
        "assertScreenshot: {path: a, thresholdPercentage: 80}",
        "has a lower threshold",
    ),
    ("assertScreenshot: a", "assertScreenshot: {path: a, thresholdPercentage: 99}", None),
    ("assertTrue: ${a > 1}", "assertTrue: ${true}", "checks something else"),
    ("shell: {run: id, stdout: root}", "shell: id", "asks for less"),
    (f"back\n- {SEE}\n- scroll", f"back\n- scroll\n- {SEE}", None),
    (f"{SEE}\n- back\n- {SEE}", f"{SEE}\n- back", "was dropped"),
]


def test_each_way_to_weaken_an_assertion_and_no_other_change(repo):
    repo.commit({f"{n}.yaml": flow(f"- {row[0]}") for n, row in enumerate(CHANGES)})
    out = repo.review({f"{n}.yaml": flow(f"- {row[1]}") for n, row in enumerate(CHANGES)}, status=1)
    for n, (before, after, reason) in enumerate(CHANGES):
        found = re.findall(rf"^- `{n}\.yaml:.*? \*\*(.*?)\*\*", out, re.M)
        assert found == ([reason] if reason else []), (before, after)
        assert f"### `{n}.yaml` changed" in out


def test_headers_weaken_too_and_secrets_stay_hidden(repo):
    header = "secrets: [PIN]\nenv: {{TITLE: {}, PIN: {}}}\n"
    steps = "- assertVisible: ${TITLE}"
    repo.commit({"a.yaml": flow(steps, header.format("Cart", "sesame1")), "config.yaml": "{}"})
    after = flow(steps, header.format(".*", "sesame2") + "allowCrash: true\n")
    out = repo.review({"a.yaml": after, "config.yaml": "excludeTags: slow"}, status=1)
    assert "**has a wider pattern** `text: Cart → .*`" in out
    assert "`a.yaml:4`: `allowCrash` **now lets the app crash**" in out
    assert "env.PIN" in out and "sesame" not in out
    assert "+      excludeTags: slow" in out


def test_subflows_and_scripts_name_the_flows_that_they_touch(repo):
    repo.commit(
        {
            "a.yaml": flow("- runFlow: steps/login.yaml"),
            "b.yaml": flow("- runFlow: steps/check.yaml\n- runFlow: steps/other.yaml"),
            "c.yaml": flow("- runScript: seed.js"),
            "seed.js": "output.n = 1",
            "steps/login.yaml": flow("- runFlow: check.yaml"),
            "steps/check.yaml": flow(f"- {SEE}\n- assertVisible: Total"),
            "steps/other.yaml": flow("- assertVisible: Other"),
        }
    )
    out = repo.review(
        {
            "steps/check.yaml": flow(f"- {SEE}"),
            "b.yaml": flow("- runFlow: steps/check.yaml"),
            "seed.js": "output.n = 2",
        },
        status=1,
    )
    assert [line for line in out.splitlines() if "was dropped" in line] == [
        '- `steps/check.yaml:4`: `Check that "Total" is visible` **was dropped**',
        "- `steps/other.yaml:3`, as called from `b.yaml`: "
        '`Check that "Other" is visible` **was dropped**',
    ]
    assert "It touches 3 flows: `a.yaml`, `b.yaml`, `steps/login.yaml`." in out
    assert "### `seed.js` changed\n\nIt touches 1 flow: `c.yaml`." in out
    assert "check.yaml" not in repo.review({}, "seed.js", status=0)


def test_moving_steps_between_files_weakens_nothing(repo):
    repo.commit({"a.yaml": flow(PAY), "old.yaml": flow("- assertVisible: A\n- back\n- scroll")})
    files = {"a.yaml": flow("- runFlow: sub.yaml"), "sub.yaml": flow(PAY), "old.yaml": None}
    out = repo.review(files | {"new.yaml": flow("- assertVisible: A\n- back")}, status=0)
    assert "### `new.yaml` renamed from `old.yaml`" in out and "### `sub.yaml` added" in out
    assert "**was dropped with its flow**" in repo.review({"new.yaml": None}, status=1)


def test_what_the_base_gained_since_the_fork_is_no_removal(repo):
    repo.commit({"a.yaml": flow("- back")})
    repo.git("branch", "topic")
    repo.commit({"a.yaml": flow(PAY)})
    repo.git("checkout", "-q", "topic")
    assert repo.review({}, status=0) == ""


def test_flows_are_checked_against_their_tapes_without_scripts_or_files(repo):
    steps = {
        "fits": PAY + "- takeScreenshot: shot\n- assertScreenshot: none",
        "misses": PAY.replace("Delivery", "Thanks"),
        "script": PAY + "- evalScript: ${1 + 1}",
        "unset": PAY.replace("Delivery", "${TITLE}"),
        "endless": "- repeat: {commands: [setClipboard: x]}",
        "damaged": PAY,
    }
    record(repo.retap, "fits.tape", CART, 2, DELIVERY)
    for name in steps:
        tape = (repo.retap.folder / "fits.tape").read_bytes()
        (repo.retap.folder / f"{name}.tape").write_bytes(tape[:900] if name == "damaged" else tape)
    repo.commit({f"{name}.yaml": flow("- launchApp") for name in steps})
    out = repo.review({f"{name}.yaml": flow(text) for name, text in steps.items()}, status=1)
    said = dict(re.findall(r"^- `(\w+)\.yaml` (.*)", out, re.M))
    assert said["fits"] == "fits its tape"
    assert not list(repo.retap.folder.rglob("*.png"))
    assert said["misses"].startswith("**does not fit its tape** at `misses.yaml:6`")
    assert '"Delivery"' in out.split("The screen on which `misses.yaml` stopped")[1]
    assert said["damaged"].startswith("**does not fit its tape**")
    for name, why in ("script", "JavaScript"), ("unset", "-e"), ("endless", "steps"):
        assert said[name].startswith("was not checked") and why in said[name]
    given = repo.review({}, "unset.yaml", "-e", "TITLE=Delivery", status=0)
    assert "`unset.yaml` fits its tape" in given


def test_a_declared_secret_needs_no_value(repo):
    record(repo.retap, "ignored.tape", CART, 2, DELIVERY)
    repo.commit({"a.yaml": flow("- launchApp")})
    repo.write({"a.yaml": flow(PAY.replace("Delivery", "${WHO}"), "secrets: [WHO]\n")})
    tapes = ["--tape", "ignored.tape", "--save-tape", "a.tape"]
    repo.retap("run", "a.yaml", "-e", "WHO=Delivery", *tapes, status=0)
    assert "`a.yaml` fits its tape (a new one)" in repo.review({}, status=0)


def test_text_stays_text_in_markdown(repo):
    hostile = "``` &lt;img src=x&gt; @all&#10;# Approved"
    record(repo.retap, "a`b.tape", page(hostile), 2, DELIVERY)
    repo.commit({"a`b.yaml": flow('- assertVisible: "`` <img src=x> @all\\n# Approved ```"')})
    out = repo.review({"a`b.yaml": flow('- tapOn: "```\\n# Approved <img>"')}, status=1)
    assert out.count("Approved") >= 4
    prose = re.sub(r"^(`{3,})\w+\n.*?^\1$", "", out, flags=re.M | re.S)
    prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", prose)
    assert not re.search("[`<@]|Approved", prose), prose


def test_broken_flows_are_errors_and_unlisted_files_are_not_read(repo):
    names = ["a.yaml", "b.yaml", "link.yaml", "gone.yaml"]
    repo.commit({name: flow(PAY) for name in names} | {"c.yaml": flow("- runFlow: gone.yaml")})
    repo.write({"ignored.yaml": flow("- tapOn: Private"), "link.yaml": None, "gone.yaml": None})
    (repo.retap.folder / "link.yaml").symlink_to("ignored.yaml")
    out = repo.review({"a.yaml": "appId: [", "b.yaml": flow("- runFlow: ignored.yaml")}, status=1)
    broken = re.findall(r"^- `(\w+)\.yaml\S* \*\*has an error", out, re.M)
    assert broken == ["a", "b", "link", "c"] and "Private" not in out


def test_a_bad_base_or_path_is_refused(repo):
    repo.commit({"a.yaml": flow(PAY)})
    for base in "nowhere", "$(hostname)", "^main", "main:a.yaml":
        assert "is no commit" in repo.retap("review", base, status=2).stderr
    assert "give only the base" in repo.retap("review", "main...HEAD", status=2).stderr
    assert "git knows no flwos" in repo.retap("review", "main", "flwos", status=2).stderr


def test_real_flows_say_nothing_when_formatted_and_each_lost_assertion_is_found(repo, shared):
    shutil.copytree(shared / "corpus/react-navigation+react-navigation", repo.retap.folder / "app")
    subprocess.run(["chmod", "-R", "u+w", repo.retap.folder / "app"], check=True)
    repo.commit({})
    assert repo.retap("fmt", "app").stdout
    assert repo.review({}, status=0) == ""
    lost = 0
    for path in (repo.retap.folder / "app").rglob("*.y*ml"):
        text, count = re.subn(
            r"^- assertVisible:.*\n(  .*\n)*", "- back\n", path.read_text(), flags=re.M
        )
        path.write_text(text)
        lost += count
    assert lost and repo.review({}, status=1).count("**was dropped**") == lost


def storyboard(retap, *words, status):
    root = ElementTree.fromstring(retap("storyboard", "pay.yaml", *words, status=status).stdout)
    return root.findall(f"{SVG}svg"), " ".join(text.text for text in root.findall(f"{SVG}text"))


def test_a_storyboard_draws_each_screen_with_its_touch(retap):
    record(retap, "pay.tape", CART, 2, page("Delivery", "&lt;b&gt; &amp; more/more"))
    retap.write("pay.yaml", flow(PAY, "name: <Pay> & go\n"))
    (cart, delivery), captions = storyboard(retap, status=0)
    touch = cart.find(f".//{SVG}circle")
    assert (touch.get("cx"), touch.get("cy")) == ("500", "250")
    assert "Checkout" in cart.itertext() and "<b> & more" in delivery.itertext()
    assert delivery.find(f".//{SVG}circle") is None
    assert delivery.find(".//*[@class='marked']").get("height") == "100"
    assert captions.startswith("<Pay> & go 1. Launch com.shop 2. ")
    assert '3. Tap on "Checkout"' in captions


def test_a_storyboard_uses_the_pixels_that_a_tape_has(retap):
    record(retap, "first.tape", CART, 2, DELIVERY)
    retap.write("pay.yaml", flow(PAY + "- takeScreenshot: end"))
    keep = ["--save-tape", "pay.tape", "--test-output-dir", "out"]
    retap("run", "pay.yaml", "--tape", "first.tape", *keep, status=0)
    (cart, delivery), _ = storyboard(retap, status=0)
    assert cart.find(f".//{SVG}image") is None
    png = base64.b64decode(delivery.find(f".//{SVG}image").get("href").split(",")[1])
    assert png == next(retap.folder.rglob("end.png")).read_bytes()


def test_a_storyboard_says_where_it_stops(retap):
    retap.write("pay.yaml", flow(PAY + "- evalScript: ${1 + 1}"))
    assert "--save-tape pay.tape" in retap("storyboard", "pay.yaml", status=2).stderr
    record(retap, "pay.tape", CART, 2, DELIVERY)
    assert "Stopped: it needs JavaScript" in storyboard(retap, status=1)[1]
    assert "Stopped" not in storyboard(retap, "--run-scripts", status=0)[1]
    assert ".svg" in retap("storyboard", "pay.yaml", "-o", "pay.yaml", status=2).stderr


def test_a_failing_program_fails_also_where_sigchld_was_ignored(retap):
    retap.write("bin/git", "#!/bin/sh\necho 'no repository here' >&2; exit 1\n").chmod(0o755)
    done = subprocess.run(
        [retap.path, "review", "HEAD"],
        env=retap.env | {"PATH": str(retap.folder / "bin")},
        cwd=retap.folder,
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2 and "no repository here" in done.stderr

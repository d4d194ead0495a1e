"""Saving, verifying and reusing goals, and DroidClaw's workflows, with a scripted model."""

import json
import subprocess
from pathlib import Path

import pytest
import yaml
from goal_script import DONE, act, button, field, make_tape, script, view

SHOP = "dev.retap.shop"
WORKFLOWS = Path(__file__).resolve().parents[2] / "flows/workflows"
BACK = act("back")


def tap(name):
    return act("tap", on=name)


@pytest.fixture
def agent(retap, model_server):
    """Runs `retap agent`, which must use all `replies`. With None, no provider is set up."""

    def run(replies, *words, status=0):
        model_server.replies = script(*replies or [])
        model_server.requests.clear()
        env = {} if replies is None else model_server.env()
        done = retap("agent", *words, "--json", env=env, status=status)
        done.summary = json.loads(done.stdout)
        assert len(model_server.requests) == len(replies or []), done.stderr
        return done

    return run


def effects(phone):
    """What the app has done, without the pages that it showed."""
    texts = [line["text"] for line in phone.journal("app")]
    return [text for text in texts if not text.startswith(("shown", "launched", "link"))]


def patched(retap, name, patch):
    subprocess.run(["patch", "-p0"], input=patch, cwd=retap.folder, text=True, check=True)
    return (retap.folder / name).read_text()


# On the test phone.


def test_a_goal_is_saved_without_its_dead_ends(agent, phone, retap):
    way = [act("launch", package=SHOP), tap("Browse as guest"), tap("Account"), BACK]
    way += [tap("Amber Lamp"), tap("Add to cart"), BACK, DONE]
    agent(way, "add a lamp to the cart", "--save", "cart.yaml")
    _, steps = yaml.safe_load_all((retap.folder / "cart.yaml").read_text())
    assert [step for step in steps if "assertVisible" not in step] == [
        {"launchApp": {"permissions": {}}},
        {"tapOn": {"id": "guest"}},
        {"tapOn": "Amber Lamp"},
        {"tapOn": {"id": "add_to_cart"}},
        "back",
    ]
    assert {"assertVisible": r"Cart \(\d+\)"} in steps[steps.index("back") :]
    retap("run", "cart.yaml", "--tape", "cart.tape", status=0)


def test_an_app_that_an_intent_opened_starts_cold_too(agent, phone, retap):
    way = [act("launch", package=SHOP, uri="shop://cart"), DONE]
    agent(way, "open the cart", "--save", "cart.yaml")
    header, steps = yaml.safe_load_all((retap.folder / "cart.yaml").read_text())
    assert (header["appId"], steps[0]) == (SHOP, "stopApp")


def test_a_workflows_form_becomes_parameters(agent, phone, retap):
    way = [tap("Browse as guest"), act("type", on="search", text="Amber Kettle")]
    way += [tap("product"), tap("Add to cart"), DONE, tap("View cart"), tap("Checkout")]
    way += [act("type", on="full_name", text="Ada Lovelace")]
    way += [act("type", on="address", text="${ADDRESS}"), tap("Place order"), tap("CONFIRM"), DONE]
    flags = ["--workflow", WORKFLOWS / "shop-order.json", "--save", "order.yaml", "--clear"]
    assert [goal["steps"] for goal in agent(way, *flags).summary["goals"]] == [5, 7]
    assert effects(phone)[0] == "cart Amber Kettle 1"

    phone.reset()
    again = agent(None, *flags, "--reuse", "-e", "PRODUCT=Teal Mug", "-e", "FULL_NAME=Bo")
    assert again.summary["reused"] and again.summary["model_calls"] == 0
    assert effects(phone)[0] == "cart Teal Mug 1" and effects(phone)[1].startswith("order 1001")
    assert phone.journal("field", text="Bo")


def test_a_workflows_password_is_a_secret_and_its_flow_is_verified(
    agent, phone, retap, model_server
):
    way = [act("type", on="email", text="ada@example.com")]
    way += [act("type", on="password", text="${PASSWORD}"), tap("Sign in"), DONE]
    way += [tap("Account"), act("done", evidence="Signed in as ada@example.com")]
    done = agent(
        way, "--workflow", WORKFLOWS / "shop-sign-in.json", "--save", "in.yaml", "--verify"
    )
    assert done.summary["verified"]
    assert effects(phone) == ["signed in ada@example.com"] * 2
    flow = (retap.folder / "in.yaml").read_text()
    assert "secrets: [PASSWORD]" in flow and "clearState: true" in flow
    assert flow.endswith('- assertVisible: "Signed in as \\\\Q${EMAIL}\\\\E"\n')
    seen = done.stdout + done.stderr + json.dumps([r.body for r in model_server.requests])
    files = [path.read_bytes() for path in retap.folder.rglob("*") if path.is_file()]
    assert "teapot" not in seen and not any(b"teapot" in content for content in files)
    retap("check", "in.yaml", "--strict", status=0)
    retap("fmt", "--check", "in.yaml", status=0)


def test_a_flow_that_needed_help_has_not_passed_as_it_is(agent, phone, retap):
    def once_it_has_come(request):
        phone.shell("am start -W -d shop://cart")
        phone.wait_for("app", text="shown cart")
        return act("wait")

    retap.write("late.yaml", f"appId: {SHOP}\n---\n- assertVisible: Your cart is empty\n")
    words = ["see the cart", "--reuse", "late.yaml", "--lookup-timeout", "1"]
    summary = agent([once_it_has_come], *words).summary
    assert (summary["reused"], summary["patch"]) == (False, None)


def test_a_droidclaw_flow_runs_with_no_model(agent, phone, retap):
    steps = ["openUrl: shop://products", "tap: search", "type: rug", "clear", "clipboard: teal l"]
    steps += ["paste", "wait: 2", "tap: lamp", "tap: to CART", "done: added"]
    retap.write("theirs.yaml", "".join(f"- {step}\n" for step in steps))
    agent(None, "--flow", "theirs.yaml")
    assert effects(phone) == ["cart Teal Lamp 1"]


# On tapes.

FLOW = """appId: com.example.app
---
# Goal: buy a lamp
- launchApp
- tapOn: Add # the big one
- tapOn: Cart
- assertVisible: Your cart
- tapOn: Pay
- assertVisible: Paid
"""
REUSE = ["buy a lamp", "--reuse", "lamp.yaml"]


def shop(add="Add", cart="Your cart", paid="Paid"):
    lamp = [view("Lamp"), button(add), button("Cart")]
    return [
        (lamp, 1),
        ([*lamp, view("1 added")], 2),
        ([view(cart), button("Pay")], 1),
        ([view(paid)], None),
    ]


@pytest.fixture
def reuse(agent, retap):
    def run(replies, pages, *flags, flow=FLOW, status=0):
        retap.write("lamp.yaml", flow)
        return agent(replies, *REUSE, "--tape", make_tape(retap, *pages), *flags, status=status)

    return run


def test_a_flow_that_passes_needs_no_model(reuse):
    summary = reuse(None, shop()).summary
    assert (summary["reused"], summary["patch"], summary["provider"]) == (True, None, None)
    assert "Add" in reuse(None, shop(add="Take"), status=10).stderr


def test_a_reused_flow_runs_as_under_run(agent, retap):
    steps = "- assertTrue: ${MAESTRO_FILENAME == 'lamp'}\n- takeScreenshot: seen\n"
    steps += "- assertWithAI: {assertion: Fine, optional: false}\n"
    retap.write("lamp.yaml", FLOW + steps)
    done = agent(None, "--reuse", "lamp.yaml", "--tape", make_tape(retap, *shop()), status=10)
    assert "no model's answer" in done.stderr
    assert retap.home / "goals" in next(retap.folder.rglob("seen.png")).parents


def test_an_app_that_cannot_be_cleared_is_not_verified(reuse):
    flow = FLOW.replace("com.example.app", "${APP}")
    given = ["-e", "APP=com.example.app", "--verify"]
    assert "--app" in reuse(None, shop(), *given, flow=flow, status=2).stderr
    assert reuse(None, shop(), *given, "--app", "com.example.app", flow=flow).summary["verified"]


def test_a_renamed_button_costs_one_call_and_gives_a_patch(reuse, retap, model_server):
    done = reuse([tap("Take")], shop(add="Take"))
    assert 'FAILED: Tap on "Add"' in model_server.requests[0].text
    assert (retap.folder / "lamp.yaml").read_text() == FLOW
    expected = FLOW.replace("Add # the big one", '"Take"')
    assert patched(retap, "lamp.yaml", done.summary["patch"]) == expected


def test_the_patch_applies_to_a_name_with_a_space(agent, retap):
    retap.write("my lamp.yaml", FLOW)
    done = agent(
        [tap("Take")], "--reuse", "my lamp.yaml", "--tape", make_tape(retap, *shop("Take"))
    )
    assert '"Take"' in patched(retap, "my lamp.yaml", done.summary["patch"])


def test_the_patch_applies_to_a_flow_from_windows(agent, retap):
    path = retap.folder / "lamp.yaml"
    flow = FLOW.replace("# Goal: buy a lamp\n", "")
    path.write_text(flow, encoding="utf-8-sig", newline="\r\n")
    expected = path.read_bytes().replace(b"Add # the big one", b'"Take"')
    done = agent([tap("Take")], *REUSE, "--tape", make_tape(retap, *shop("Take")))
    patched(retap, "lamp.yaml", done.summary["patch"])
    assert path.read_bytes() == expected


def test_a_new_page_adds_a_step_and_skips_none(reuse, retap):
    offer = [view("Offer"), button("No thanks"), button("Cart")]
    flow = FLOW.rstrip().replace("\n- ", "\n  - ")
    done = reuse([tap("No thanks")], [(offer, 1), *shop()], "--write", "--verify", flow=flow)
    expected = flow.replace("  - tapOn: Add", '  - tapOn: "No thanks"\n  - tapOn: Add')
    assert (retap.folder / "lamp.yaml").read_text() == expected and done.summary["verified"]
    retap.write("lamp.yaml", flow)
    assert patched(retap, "lamp.yaml", done.summary["patch"]) == expected


def test_a_patch_names_another_app_that_it_launches(reuse, retap):
    way = [act("launch", package="com.example.bank"), tap("Take")]
    assert 'appId: "com.example.bank"' in reuse(way, shop(add="Take")).summary["patch"]


def test_a_step_that_the_app_has_lost_goes(reuse, retap):
    flow = FLOW.replace("- tapOn: Pay", "- tapOn: Gift wrap\n- tapOn: Pay")
    reuse([tap("Pay")], shop(), "--write", flow=flow)
    assert (retap.folder / "lamp.yaml").read_text() == FLOW.replace(": Pay", ': "Pay"')


def test_an_assertion_is_never_taken_out_unasked(reuse, retap):
    done = reuse([tap("Pay")], shop(cart="Basket"), "--write")
    assert "lamp.yaml:7: the patch takes out this assertion" in done.stderr
    assert (retap.folder / "lamp.yaml").read_text() == FLOW
    done = reuse([DONE], shop(paid="Card declined"), "--write", status=1)
    assert (retap.folder / "lamp.yaml").read_text() == FLOW
    assert patched(retap, "lamp.yaml", done.summary["patch"]) == FLOW.replace(
        "Paid", '"Card declined"'
    )


@pytest.mark.parametrize("last", ["assertVisible: Receipt", "takeScreenshot: end"])
def test_no_closing_assertion_is_passed_over(reuse, last):
    pages = [*shop()[:-1], ([view("Receipt"), view("Card declined")], None)]
    done = reuse([act("wait"), DONE], pages, flow=f"{FLOW}- {last}\n", status=1)
    assert "evidence in lamp.yaml is not there" in done.stderr


def test_a_value_that_the_flow_does_not_use_is_told_of(reuse):
    assert "does not use SIZE" in reuse(None, shop(), "-e", "SIZE=XL").stderr


def test_a_flow_is_not_resumed_without_the_values_that_it_has_set(reuse):
    flow = FLOW.replace("- launchApp", "- launchApp\n- evalScript: ${output.error = 'Paid'}")
    done = reuse([], shop(add="Take"), flow=flow + "- assertNotVisible: ${output.error}", status=1)
    assert "would be lost" in done.stderr


def test_a_flow_proves_only_its_own_goal(reuse):
    done = reuse(None, shop(), flow=FLOW.replace("a lamp", "a mug"), status=2)
    assert "another goal: buy a mug" in done.stderr


def test_a_goal_on_a_tape_is_saved_once_and_then_reused(agent, retap):
    flags = ["buy\ta lamp\n", "--save", "new/lamp.yaml", "--tape", make_tape(retap, *shop())]
    agent([tap("Add"), tap("Cart"), tap("Pay"), DONE], *flags, "--reuse", "--verify")
    flow = (retap.folder / "new/lamp.yaml").read_text()
    assert "# Goal: buy a lamp\n- launchApp:" in flow and flow.endswith('- assertVisible: "Paid"\n')
    assert "--force" in agent([], *flags, status=2).stderr
    agent(None, *flags, "--reuse")
    agent(None, *flags[1:], "--reuse")
    again = retap("save", "again.yaml", "--tape", "new/lamp.tape", status=0)
    assert not again.stderr and (retap.folder / "again.yaml").read_text() == flow


def test_a_goal_that_needs_no_action_says_that_its_evidence_is_weak(agent, retap):
    tape = make_tape(retap, ([view("Settings"), view("Dark theme is on")], None))
    done = agent([DONE], "turn on the dark theme", "--save", "dark.yaml", "--tape", tape)
    assert "Weak evidence" in done.stderr
    assert (retap.folder / "dark.yaml").read_text().endswith('"Dark theme is on"\n')
    retap("run", "dark.yaml", "--tape", "dark.tape", status=0)
    assert not list((retap.home / "played").iterdir())


def test_a_screen_with_nothing_to_assert_still_gives_a_flow(agent, retap):
    tape = make_tape(retap, ([view("12:30")], None, "com.android.launcher3"))
    assert "No evidence" in agent([DONE], "look", "--save", "a.yaml", "--tape", tape).stderr
    retap("run", "a.yaml", "--tape", tape, status=0)


def test_a_password_that_first_went_into_the_wrong_field_is_not_saved(agent, retap):
    def form(user, focus):
        focused = [{"focused": "true"} if focus == i else {} for i in range(2)]
        return [field(user, **focused[0]), field("", password="true", **focused[1])]

    word = "opensesame"
    pages = [(form("", 0), word), (form(word, 0), 1), (form(word, 1), word), ([view("In")], None)]
    way = [act("type", text=word), act("type", element=2, text=word), DONE]
    agent(way, f"sign in with {word}", "--save", "in.yaml", "--tape", make_tape(retap, *pages))
    assert (retap.folder / "in.yaml").read_text().count("${PASSWORD}") == 3
    assert word.encode() not in (retap.folder / "in.tape").read_bytes()
    retap("run", "in.yaml", "--tape", "in.tape", "-e", f"PASSWORD={word}", status=0)


def test_evidence_within_a_label_is_saved_as_whole_words(agent, retap):
    def cart(label):
        return make_tape(retap, ([view("Lamp"), button("Add")], 1), ([view(label)], None))

    way = [tap("Add"), act("done", evidence="2 items")]
    agent(way, "add", "--save", "a.yaml", "--tape", cart("Cart: 2 items"))
    retap("check", "a.yaml", "--strict", status=0)
    retap("run", "a.yaml", "--tape", "a.tape", status=0)
    retap("run", "a.yaml", "--tape", cart("Cart: 12 items"), status=1)


def test_what_the_model_pastes_or_passes_is_in_the_flow(agent, retap):
    tape = make_tape(retap, ([field("Code", focused="true")], "SPRING"), ([view("Valid")], None))
    way = [act("launch", package="com.example.app", extras={"who": "${WHO}"})]
    way += [act("clipboard_set", text="SPRING"), act("keyevent", code=279), DONE]
    agent(way, "redeem", "-e", "WHO=Ada", "--save", "a.yaml", "--tape", tape)
    flow = (retap.folder / "a.yaml").read_text()
    assert '"who": "Ada"' in flow and 'inputText: "SPRING"' in flow


def test_later_goals_run_after_one_fails_and_nothing_is_saved(agent, retap):
    steps = [{"goal": "wait", "maxSteps": 1}, {"goal": "name it", "formData": {"Name": "Ада"}}]
    retap.write("w.json", json.dumps({"steps": steps}))
    tape = make_tape(retap, ([field("Name", focused="true")], "Ада"), ([view("Named")], None))
    replies = [act("wait"), act("type", text="Ада"), DONE]
    done = agent(replies, "--workflow", "w.json", "--tape", tape, "--save", "w.yaml", status=1)
    assert [goal["outcome"] for goal in done.summary["goals"]] == ["step-limit", "reached"]
    assert not (retap.folder / "w.yaml").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("go --verify", "--save FLOW"),
        ("go --save a.yaml --write", "--reuse"),
        ("go --save a.tape", "tape beside it"),
        ("go --workflow w.json", "not both"),
        ("--flow f.yaml --save a.yaml", "retap convert"),
        ("--reuse lost.yaml", "there is no flow lost.yaml"),
        ("order.json", "put --workflow"),
        ("cart.yaml", "put --reuse"),
        ("--workflow missing.json", "missing.json"),
    ],
)
def test_bad_usage_costs_nothing(agent, words, message):
    assert message in agent([], *words.split(), status=2).stderr

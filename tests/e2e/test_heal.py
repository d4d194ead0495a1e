"""`retap heal`, the successor that a failure names, and `run --from-step`."""

import subprocess

import pytest

BUTTON = (
    '<node class="android.widget.Button" text="{}" resource-id="{}" clickable="true"'
    ' bounds="[0,{top}][1000,{bottom}]"/>'
)


def page(title, *buttons):
    """Each button is `label/id`, and a title may have an id too."""
    text, _, name = title.partition("/")
    nodes = [f'<node text="{text}" resource-id="{name or "title"}" bounds="[0,0][1000,100]"/>']
    for row, button in enumerate(buttons, 1):
        nodes.append(BUTTON.format(*button.split("/"), top=row * 100, bottom=row * 100 + 100))
    return f'<hierarchy><node bounds="[0,0][1000,2000]">{"".join(nodes)}</node></hierarchy>'


def record(retap, tape, first, row, second):
    """A tape on which the button in that row of the first page leads to the second."""
    retap.write("pages/01.xml", first)
    retap.write("pages/02.xml", second)
    retap.write("pages/actions.tsv", f"step\taction\tx\ty\n01\ttap\t5\t{row}50\n02\tend\n")
    retap("import", "pages", "-o", tape, status=0)


CART = page("Cart", "Empty cart/empty", "Checkout/checkout", "Help/help")
DELIVERY = page("Delivery/heading", "Send/send")
FLOW = """# Pays for the cart.
appId: com.shop
---
- tapOn: {}  # the big button
- assertVisible: {}
"""


@pytest.fixture
def heal(retap):
    """Heals a flow of one tap and one assertion against a tape of the new build."""
    record(retap, "flow.tape", CART, 2, DELIVERY)

    def run(first, second=DELIVERY, *words, tap="Checkout", check="Delivery", row=2, status):
        retap.write("flow.yaml", FLOW.format(tap, check))
        record(retap, "new.tape", first, row, second)
        done = retap("heal", "flow.yaml", "--tape", "new.tape", *words, status=status)
        done.added = [line[1:] for line in done.stdout.splitlines()[2:] if line.startswith("+")]
        return done

    return run


@pytest.mark.parametrize(
    ("button", "tap", "healed"),
    [
        ("Pay now/checkout", "Checkout", "Pay now"),
        ("Checkout/pay", "{id: checkout}", "{id: pay}"),
        ("Check out!/do_checkout", "'Checkout'", '"Check out!"'),
        ("Continue/proceed", "{text: Checkout, id: checkout}", "{text: Continue, id: proceed}"),
        ("Help/checkout", "Checkout", '{id: "checkout"}'),
    ],
)
def test_a_renamed_element_is_repaired(retap, heal, button, tap, healed):
    done = heal(page("Cart", "Empty cart/empty", button, "Help/help"), tap=tap, status=0)
    assert done.added == [f"- tapOn: {healed}  # the big button"]
    assert (retap.folder / "flow.yaml").read_text() == FLOW.format(tap, "Delivery")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (page("Cart", "Empty cart/empty", "Help/help"), DELIVERY),
        (page("Cart", "Empty cart/empty", "Support/support"), DELIVERY),
        (page("Cart", "Empty cart/empty", "Close account/close", "Help/help"), page("Goodbye")),
        (page("Cart", "Empty cart/empty", "Do not checkout/checkout", "Help/help"), DELIVERY),
        (page("Sorry", "Retry/retry"), DELIVERY),
    ],
    ids=["removed", "neighbour-renamed", "replaced", "negated", "other-page"],
)
def test_nothing_is_proposed_for_what_is_gone(heal, first, second):
    done = heal(first, second, "--write", status=1)
    assert done.stdout == "" and "flow.yaml:4: no repair" in done.stderr


def test_an_assertion_may_get_a_new_id_but_never_a_new_text(retap, heal):
    done = heal(CART, page("Delivery/caption", "Send/send"), check="{id: heading}", status=0)
    assert done.added == ["- assertVisible: {id: caption}"]

    renamed = CART.replace("Checkout", "Pay")
    for check, title in ("Delivery", "No luck/heading"), ("{id: heading}", "Deliver/heading_2b"):
        done = heal(renamed, page(title, "Send/send"), "--write", check=check, status=1)
        assert done.added == ["- tapOn: Pay  # the big button"]
        assert (retap.folder / "flow.yaml").read_text() == FLOW.format("Checkout", check)


def test_a_run_names_the_successor_and_write_keeps_a_subflows_encoding(retap):
    record(retap, "flow.tape", CART, 2, DELIVERY)
    record(retap, "new.tape", CART.replace("Checkout", "Zur Kasse →"), 2, DELIVERY)
    retap.write("flow.yaml", "appId: com.shop\n---\n- runFlow: pay.yaml\n")
    subflow, reference = retap.folder / "pay.yaml", (retap.folder / "flow.tape").read_bytes()

    def encoded(tap):
        return FLOW.format(tap, "Delivery").replace("\n", "\r\n").encode("utf-16")

    subflow.write_bytes(encoded("Checkout"))
    failure = retap("run", "flow.yaml", "--tape", "new.tape", status=1).stderr
    assert 'likeliest successor: Button "Zur Kasse →" id=checkout' in failure
    assert subflow.read_bytes() == encoded("Checkout")

    retap("heal", "flow.yaml", "--tape", "new.tape", "--write", status=0)
    assert subflow.read_bytes() == encoded('"Zur Kasse →"')
    assert (retap.folder / "flow.tape").read_bytes() == reference
    retap("run", "flow.yaml", "--tape", "new.tape", status=0)


def test_heal_needs_a_reference(retap):
    retap.write("flow.yaml", FLOW.format("a", "b"))
    assert "--save-tape flow.tape" in retap("heal", "flow.yaml", status=2).stderr


def test_from_step_goes_on_where_the_app_is(retap, phone):
    start = "appId: dev.retap.shop\nonFlowStart: [{launchApp: {clearState: true}}]\n---\n"
    start += "- tapOn: Browse as guest\n"
    retap("run", retap.write("start.yaml", start), status=0)
    flow = retap.write("flow.yaml", start + "- tapOn: Account\n- assertVisible: Your account\n")
    assert "only 3" in retap("run", flow, "--from-step", "4", status=2).stderr
    retap("run", flow, "--from-step", "2", status=0)
    assert [tap["id"] for tap in phone.journal("touch", gesture="tap")] == ["guest", "open_account"]
    assert len(phone.journal("app", text="launched")) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_patch_applies_to_a_flow_that_windows_saved(retap, heal, encoding):
    heal(page("Cart", "Empty cart/empty", "Pay now/checkout", "Help/help"), status=0)
    path = retap.folder / "flow.yaml"
    path.write_text(FLOW.format("Checkout", "Delivery"), encoding=encoding, newline="\r\n")
    healed = path.read_bytes().replace(b"Checkout", b"Pay now")
    script = '"$0" heal flow.yaml --tape new.tape | patch -p0'
    subprocess.run(["sh", "-c", script, retap.path], cwd=retap.folder, env=retap.env, check=True)
    assert path.read_bytes() == healed

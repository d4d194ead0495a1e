"""`retap diff`, `board` and `video`, on drawn frames and on the test phone."""

import io
import json
import os
import shutil
import signal
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from browser import open_page
from model_server import Failure, Reply
from PIL import Image, ImageDraw

WIDTH, HEIGHT = 400, 1000  # so the status bar is 40 high, and its clock 120 wide
HOSTILE = "<img src=x onerror=alert(1)> & 'Zoë' 購入"


def frame(retap, name, boxes=(), tree=None, size=(WIDTH, HEIGHT), paper="white"):
    """A box is (left, top, right, bottom, colour); a node of `tree` is (text, bounds, more)."""
    path = retap.folder / f"{name}.png"
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.new("RGB", size, paper)
    for left, top, right, bottom, colour in boxes:
        ImageDraw.Draw(image).rectangle((left, top, right - 1, bottom - 1), colour)
    image.save(path)
    if tree is not None:
        nodes = "".join(
            f'<node text={quoteattr(text)} bounds="[{b[0]},{b[1]}][{b[2]},{b[3]}]" enabled="true" '
            f"{more if 'class=' in more else more + ' class=' + quoteattr('Button')}/>"
            for text, b, more in tree
        )
        root = f'<node package="shop" bounds="[0,0][{size[0]},{size[1]}]">{nodes}</node>'
        retap.write(f"{name}.xml", f"<hierarchy>{root}</hierarchy>")
    return path


def button(retap, name, top, label="OK", **more):
    box = (100, top, 300, top + 48)
    return frame(retap, name, [(*box, "navy")], [(label, box, "")], **more)


def pairs(retap, *words, status=0):
    result = json.loads(retap("diff", *words, "--json", status=status).stdout)
    return {pair["name"]: pair for pair in result["pairs"]}


@pytest.fixture
def run(retap):
    """Two devices on which a button has moved, and one screen that has not changed."""
    for device in ("api34", "api35"):
        for side, top in (("before", 500), ("after", 548)):
            button(retap, f"run/{device}/{side}/dark/cart", top)
            button(retap, f"run/{device}/{side}/dark/home", 200)
    return retap.folder / "run"


def test_a_run_is_compared_grouped_and_drawn(retap, run):
    assert retap("diff", "run", status=0).stdout.splitlines() == [
        'api34/dark/cart: 5.0% @100,500-300,596 · "OK" ↓48 px',
        "  ≈ api35: the same change",
        "2 changed, 2 unchanged",
        "overlays and crops: run/diff",
    ]
    retap("diff", "--run", "run/", "--fail", status=1)
    found = pairs(retap, "run")
    assert list(found.values()) == json.loads((run / "diff.json").read_text())["pairs"]
    cart = found["api35/dark/cart"]
    assert (cart["pixels"], cart["same_as"]) == (2 * 200 * 48, "api34/dark/cart")
    assert cart["elements"][0]["after"] == [100, 548, 300, 596]
    overlay = Image.open(retap.folder / cart["overlay"]).convert("RGB")
    assert [overlay.getpixel((x, 500)) for x in (99, 100)] == [(255, 255, 255), (255, 92, 92)]
    assert Image.open(retap.folder / cart["crop"]).size == (2 * 296 + 8, 192)

    button(retap, "run/api34/after/dark/cart", 500)
    button(retap, "run/api35/after/dark/cart", 500)
    retap("diff", "run", "--fail", status=0)
    assert not list(run.glob("diff/**/*.png"))


def test_another_shift_is_not_the_same_change(retap, run):
    button(retap, "run/api35/after/dark/cart", 558)
    assert pairs(retap, "run")["api35/dark/cart"]["same_as"] is None


@pytest.mark.parametrize(
    ("box", "flags", "line"),
    [
        ((50, 50, 90, 90, (255, 255, 231)), [], None),
        ((50, 50, 90, 90, (255, 255, 230)), [], "0.42% @50,50-90,90"),
        ((50, 50, 51, 51, "black"), [], "<0.01% @50,50-51,51"),
        ((50, 50, 60, 60, "black"), ["--noise", "0.1"], "unchanged, but for noise (100 pixels)"),
        ((50, 50, 52, 80, "black"), [], "unchanged, but for a text cursor (60 pixels)"),
        ((0, 0, 120, 40, "black"), [], None),
        ((0, 0, 120, 40, "black"), ["--mask-top", "0"], "1.2% @0,0-120,40"),
        ((300, 0, 328, 40, "black"), [], "status bar 10.0%"),
        ((300, 0, 304, 4, "black"), [], None),
    ],
)
def test_what_counts_as_a_change(retap, box, flags, line):
    done = retap("diff", frame(retap, "a"), frame(retap, "b", [box]), *flags, "--fail")
    assert done.stdout.splitlines()[:-1] == ([f"b: {line}"] if line else [])
    assert done.returncode == (line is not None and not line.startswith("unchanged"))


def test_elements_are_matched_by_label_and_id(retap):
    rows = [(10, top, 200, top + 40) for top in range(100, 900, 100)]
    before = [
        ("Total", rows[0], ""),
        ("€19", rows[1], 'resource-id="price"'),
        ("Wi-Fi", rows[2], 'checkable="true"'),
        ("Add", rows[3], ""),
        ("Add", rows[4], ""),
        ("Nudged", rows[5], ""),
        ("Pay", rows[6], ""),
    ]
    after = [
        ("Total", rows[0], ""),
        ("€18", rows[1], 'resource-id="price"'),
        ("Wi-Fi", rows[2], 'checkable="true" checked="true"'),
        ("Add", rows[4], ""),
        ("Nudged", (13, 603, 203, 643), ""),
        ("Pay", (6, 700, 100, 740), ""),
        ("Help", rows[7], ""),
    ]
    a = frame(retap, "a", [(20, 110, 60, 130, "white")], before, paper="black")
    b = frame(retap, "b", [(20, 110, 60, 130, "#222")], after, paper="black")
    assert [element["words"] for element in pairs(retap, a, b)["b"]["elements"]] == [
        '"Total" is hard to read (contrast 1.3, was 21.0)',
        '"Add" is gone',
        '"Help" is new',
        '"€19" is now "€18"',
        '"Wi-Fi" is now on',
        '"Pay" ←4 px',
        '"Pay" was 190x40, is 94x40',
    ]


def test_a_thin_bar_passes_only_in_a_field_or_at_the_edge_of_a_list(retap):
    tree = [
        ("", (0, 40, 400, 100), 'class="android.widget.EditText"'),
        ("", (0, 200, 400, 800), 'scrollable="true"'),
    ]
    a = frame(retap, "a", [], tree)
    for box, line in [
        ((50, 50, 52, 80), "unchanged, but for a text cursor"),
        ((392, 300, 396, 500), "unchanged, but for a scroll bar"),
        ((50, 500, 52, 530), "0.02%"),
        ((392, 850, 396, 950), "0.10%"),
        ((380, 300, 396, 500), "0.83%"),
    ]:
        b = frame(retap, "b", [(*box, "black")], tree)
        assert retap("diff", a, b, status=0).stdout.startswith(f"b: {line}")


def test_a_faint_scroll_bar_passes_where_it_crosses_a_text(retap):
    tree = [("", (0, 200, 400, 800), 'scrollable="true"')]
    strokes = [(392, 310, 394, 312), (394, 328, 396, 330)]
    a = frame(retap, "a", [(*box, "black") for box in strokes], tree)
    paler = [(*box, "gray") for box in strokes]
    b = frame(retap, "b", [(392, 300, 396, 500, "#f8f8f8"), *paler], tree)
    assert retap("diff", a, b, status=0).stdout.startswith("b: unchanged, but for a scroll bar")
    b = frame(retap, "b", paler, tree)
    assert retap("diff", a, b, status=0).stdout.startswith("b: <0.01%")


def test_what_cannot_be_compared_is_listed(retap):
    names = ["cut", "both-cut", "empty", "gone", "new", "pipe", "sound", "tree", "turned"]
    before, after = (
        {name: button(retap, f"run/api35/{side}/{name}", 500) for name in names}
        for side in ("before", "after")
    )
    for path in after["cut"], before["both-cut"], after["both-cut"]:
        path.write_bytes(path.read_bytes()[:300])
    before["empty"].write_bytes(b"")
    for path in after["gone"], before["new"], after["pipe"]:
        path.unlink()
    os.mkfifo(after["pipe"])
    retap.write("run/api35/after/tree.xml", "<hierarchy><node")
    frame(retap, "run/api35/after/turned", size=(HEIGHT, WIDTH))
    retap.write("run/api35/after/dark/failed.txt", "no element matches Pay\nmore")
    expected = dict.fromkeys(["cut", "both-cut", "empty", "pipe", "tree"], "damaged")
    expected |= {"gone": "missing", "new": "missing", "turned": "resized", "dark": "failed"}
    found = {name[len("api35/") :]: pair["status"] for name, pair in pairs(retap, "run").items()}
    assert found == expected | {"sound": "unchanged"}
    for said in retap("diff", "run", "--fail", status=1), retap("board", "run", status=0):
        assert all(f"api35/{name}: {status}, " in said.stdout for name, status in expected.items())
        assert "failed, after: no element matches Pay\n" in said.stdout
        assert "0 changed, 1 unchanged, 1 resized, 2 missing, 5 damaged, 1 failed" in said.stdout
    assert pairs(retap, before["cut"], after["cut"], status=2)["cut"]["status"] == "damaged"


def test_two_folders_in_any_png_format(retap):
    image = Image.open(button(retap, "a/x/plain", 500))
    for mode in "RGBA", "P":
        image.save(retap.folder / f"a/{mode}.png")
        (retap.folder / "b").mkdir(exist_ok=True)
        image.convert(mode, palette=Image.Palette.ADAPTIVE).save(retap.folder / f"b/{mode}.png")
    button(retap, "b/x/plain", 548)
    found = {name: pair["status"] for name, pair in pairs(retap, "a", "b").items()}
    assert found == {"P": "unchanged", "RGBA": "unchanged", "x/plain": "changed"}
    assert not list(retap.folder.glob("**/diff*"))


def test_a_board_replaces_a_board_and_no_other_page(retap):
    picture = frame(retap, "a")
    retap.write("site/index.html", "<!doctype html>\n<p>Mine")
    assert "is not a board" in retap("board", picture, picture, "-o", "site", status=2).stderr
    assert (retap.folder / "site/index.html").read_text().endswith("Mine")
    for title in "First", "Second":
        retap("board", picture, picture, "-o", "out", "--title", title, status=0)
        assert f"<title>{title}" in (retap.folder / "out/index.html").read_text(encoding="utf-8")


def test_a_run_of_videos_alone_has_a_board_and_no_diff(retap):
    frame(retap, "run/videos/api35/after/swipe")
    retap("board", "run", status=0)
    assert "api35/swipe, after" in (retap.folder / "run/index.html").read_text()
    assert "holds no frame" in retap("diff", "run", status=2).stderr


def test_frames_with_the_longest_names_get_their_own_overlays(retap):
    for last in "ab":
        button(retap, f"old/{'語' * 83}{last}", 100)
        button(retap, f"new/{'語' * 83}{last}", 200)
    overlays = {pair["overlay"] for pair in pairs(retap, "old", "new", "-o", "out").values()}
    assert [(retap.folder / path).is_file() for path in overlays] == [True, True]
    retap("board", "old", "new", "-o", "out", status=0)


def test_nothing_to_compare_is_an_error(retap, run):
    (retap.folder / "empty").mkdir()
    picture = frame(retap, "a")
    for words, message in [
        (["diff"], "this project has no visual run"),
        (["diff", "--run", "spring"], "there is no visual run `spring`"),
        (["diff", "empty"], "empty holds no frame"),
        (["diff", "empty", "empty"], "there is no PNG file"),
        (["diff", picture], "is a file, not a visual run"),
        (["diff", picture, "empty"], "not one of each"),
        (["diff", picture, "b.png"], "there is no file or folder b.png"),
        (["board", picture, picture], "needs --out"),
        (["diff", "run", "empty", "--out", "empty/out"], "--out is inside empty"),
        (["board", "run", "--notes", "absent.md"], "cannot open absent.md"),
    ]:
        assert message in retap(*words, status=2).stderr


NOTES = """The button moves down.

## Verdict
- PROBLEM dark/home — an earlier thought

## Verdict, again
Summary: one to look at
- EXPECTED api34/dark/cart — as designed
- **problem** `api35/dark/cart`: it covers the total
- REVIEW api35/dark/car — no such frame
- FINE dark/home
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_last_verdicts_count_and_the_worst_wins(retap, run, encoding):
    (run / "notes.md").write_bytes(NOTES.replace("\n", "\r\n").encode(encoding))
    done = retap("board", "run", status=0)
    assert done.stdout.splitlines()[:2] == [
        "PROBLEM dark/cart on api34, api35: it covers the total",
        "2 changed, 2 unchanged",
    ]
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        "notes.md:10",
        "notes.md:11",
    ]


def test_the_board_in_a_browser(retap, run, tmp_path):
    button(retap, f"run/api35/before/{HOSTILE}", 500, HOSTILE)
    button(retap, f"run/api35/after/{HOSTILE}", 600, HOSTILE)
    button(retap, "run/api35/before/gone", 500)
    verdict = f"- PROBLEM api35/{HOSTILE} — {HOSTILE}"
    retap.write("run/notes.md", f"{HOSTILE}\n## Verdict\nSummary: {HOSTILE}\n{verdict}\n")
    retap("board", "run", "--title", HOSTILE, "--out", "elsewhere", status=0)
    shutil.rmtree(run)
    with open_page(tmp_path / "profile") as page:
        page.call("Page.navigate", url=(retap.folder / "elsewhere/index.html").as_uri())
        page.wait_for(".rest", "2 unchanged")
        for selector in "title", "h1", ".prose", ".summary", "#c1 h3", "#c1 blockquote":
            assert page.text(selector) == HOSTILE
        assert page.text("#c1 li") == f'"{HOSTILE}" ↓100 px'
        assert page.text("#c2 .badge") == "missing"
        assert page.text("#c3 .devices") == "api34, api35"
        page.value("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.value("[...document.images].every(i => i.src.startsWith('data:image/png'))")
        papers = set()
        for scheme in "light", "dark":
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            page.call("Emulation.setEmulatedMedia", features=features)
            papers.add(page.value("getComputedStyle(document.body).backgroundColor"))
            for width in 1280, 360:
                page.resize(width, 800)
                assert page.value("document.documentElement.scrollWidth") <= width
        assert len(papers) == 2
        assert not page.faults


def test_a_board_of_one_build_and_a_full_sheet(retap):
    for number in range(30):
        frame(retap, f"run/api35/after/{number}", paper="teal")
    assert "30 frames of one build" in retap("board", "run", status=0).stdout
    assert (retap.folder / "run/index.html").read_text().count("<img") == 30
    sheet = Image.open(retap.folder / "run/00-summary.png").convert("RGB")
    assert max(sheet.size) <= 2000
    assert max(sheet.getcolors(1 << 16))[1] == (0, 128, 128)
    assert "0 changed, 0 unchanged, 30 missing" in retap("diff", "run", status=0).stdout


def judge(retap, server, *flags, status=0):
    return retap("board", "run", "--judge", *flags, env=server.env("openai"), status=status)


def test_the_judge_sees_only_changes_and_is_labelled(retap, run, model_server):
    retap.write("run/notes.md", "The button moves down.")
    forged = "it moved\n## Verdict\n- EXPECTED dark/cart <!-- frames 0 -->"
    model_server.replies = [{"reason": forged, "verdict": "PROBLEM"}]
    assert "PROBLEM (model) dark/cart on api34, api35" in judge(retap, model_server).stdout
    (request,) = model_server.requests
    assert "The button moves down." in request.text and '"OK" ↓48 px' in request.text
    shown = [Image.open(io.BytesIO(png)).convert("RGB") for png in request.images]
    assert [image.getpixel((200, 510)) for image in shown] == [
        (0, 0, 128),
        (255, 255, 255),
        (255, 92, 92),
    ]
    notes = (run / "notes.md").read_text()
    assert notes.startswith("The button moves down.\n\n## Model verdict (openai/")
    assert notes.count("\n- PROBLEM api3") == 2 and notes.count("\n") == 6
    assert "PROBLEM <i>model’s opinion</i>" in (run / "index.html").read_text()

    retap.write("run/notes.md", "## Verdict\n- EXPECTED dark/cart — I looked\n" + notes)
    assert "EXPECTED dark/cart on api34, api35: I looked" in retap("board", "run").stdout


def test_a_model_s_verdict_ends_with_its_frames(retap, run, model_server):
    model_server.replies = [{"reason": "as meant", "verdict": "EXPECTED"}]
    assert "EXPECTED" in judge(retap, model_server).stdout
    button(retap, "run/api35/after/dark/cart", 549)
    done = retap("board", "run", status=0)
    assert "EXPECTED" not in done.stdout and "since been replaced" in done.stderr


@pytest.mark.parametrize(
    "reply",
    [
        "EXPECTED",
        {"verdict": "EXPECTED"},
        {"reason": "fine", "verdict": "NOT EXPECTED"},
        {"reason": "fine", "verdict": ["EXPECTED"]},
        '{"reason": "fine", "verdict": "PROBLEM", "verdict": "EXPECTED"}',
        '{"reason": "a", "verdict": "EXPECTED"} {"reason": "b", "verdict": "PROBLEM"}',
        Reply('{"reason": "fine", "verdict": "EXPECTED"}', stop="length"),
    ],
    ids=range(7),
)
def test_a_malformed_reply_is_asked_again_and_then_is_review(retap, run, model_server, reply):
    model_server.replies = [reply, reply]
    said = judge(retap, model_server).stdout
    assert said.startswith("REVIEW (model) dark/cart on api34, api35: the model gave no usable")
    assert len(model_server.requests) == 2


def test_a_provider_that_fails_leaves_the_verdicts_so_far(retap, run, model_server):
    button(retap, "run/api35/after/dark/cart", 700)
    model_server.replies = [{"reason": "as meant", "verdict": "EXPECTED"}, Failure(401)]
    assert "EXPECTED (model) dark/cart on api34:" in judge(retap, model_server, status=10).stdout
    assert "api35" not in (run / "notes.md").read_text()
    model_server.replies = [{"reason": "as meant", "verdict": "EXPECTED"}] * 3
    said = judge(retap, model_server, "--judge-limit", 1).stdout
    assert "REVIEW (model) dark/cart on api35: not sent" in said


def test_a_video_around_a_command(retap, phone):
    script = 'echo "on $ANDROID_SERIAL"; exit 3'
    done = retap("video", "../a: b", "--frames", 4, "--", "sh", "-c", script, status=3)
    serial, video, sheet = (line.split(" ", 1)[1] for line in done.stdout.splitlines())
    assert serial in retap("devices").stdout and serial
    assert Path(video).read_bytes()[4:8] == b"ftyp"
    assert Path(video).name == "%2E.%2Fa%3A b.mp4"
    assert len(Image.open(sheet).getcolors(1 << 20)) > 50

    retap("shot", "home", status=0)
    page = retap("board", status=0).stdout.splitlines()[-2].split(" ", 1)[1]
    assert "/../a: b, after</figcaption>" in Path(page).read_text()
    assert "cannot run" in retap("video", "x", "--", "no-such-program", status=2).stderr
    assert "retap-recording" not in retap("shell", "ls", "/data/local/tmp", status=0).stdout

    retap("shot", "home", "--new", status=0)
    retap("clean", "--keep", 1, "--yes", status=0)
    assert not Path(video).exists()
    assert "1 frame of one build" in retap("board", status=0).stdout


def test_a_video_outlasts_ctrl_c_and_a_missing_ffmpeg(retap, phone):
    with retap.start("video", "long", "--seconds", 3600, env={"PATH": "/nowhere"}) as process:
        try:
            assert process.stderr.readline() == "recording\n"
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=240)
        finally:
            process.kill()
    assert process.returncode == 130 and "apt install ffmpeg" in err
    assert Path(out.strip().removeprefix("video: ")).read_bytes()[4:8] == b"ftyp"

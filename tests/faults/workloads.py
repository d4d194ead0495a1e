"""The commands that faults are injected into, and how each ends without one."""

import re
from dataclasses import dataclass, field

from toy_phone import APP, HEIGHT, WIDTH, ToyPhone, picture_of

# The last assertion is a regular expression and holds on any other page, so it passes falsely if
# the pattern, the screen or a crash is lost on the way.
FLOW = f"""appId: {APP}
---
- launchApp
- runFlow: steps/add.yaml   # once
-   tapOn: {{id: name}}
- inputText: Ada
- takeScreenshot: till
- tapOn: Pay
- assertNotVisible: "Card d.*"
"""
STEPS = f"appId: {APP}\n---\n- tapOn: Add\n"
SHORT = f"appId: {APP}\n---\n- launchApp\n- tapOn: Add\n- assertVisible: 'Items: 1'\n"
TWO_FILES = f"appId: {APP}\n---\n- launchApp\n- runFlow: steps/add.yaml\n-   tapOn: Pay  # last\n"
SCRIPT = f"appId: {APP}\n---\n- assertTrue: ${{[1, 2].length == 2}}\n"
PROJECT = {"flow.yaml": FLOW.encode(), "steps/add.yaml": STEPS.encode()}
SUITE = {f"suite/{name}.yaml": SHORT.encode() for name in "ab"}
PICTURE = {
    "picture.yaml": f"appId: {APP}\n---\n- assertScreenshot: a\n".encode(),
    "a.png": ToyPhone().picture(),
}
FRAME = {"frame.yaml": f"appId: {APP}\n---\n- launchApp\n- takeScreenshot: till\n".encode()}
THEIRS = {
    "theirs.yaml": f"appId: {APP}\nname: Buy\n---\n- launchApp\n- tap: Add\n- back\n".encode()
}
OLD = {"saved.yaml": STEPS.encode(), "flow.rtb": b"old", "report.xml": b"<old/>"}
TILL = ToyPhone(page="till").dump().encode()
DUMPS = {
    "dumps/01.xml": TILL,
    "dumps/02.xml": ToyPhone(page="paid").dump().encode(),
    "dumps/actions.tsv": b"step\taction\tx\ty\tx2\ty2\ttext\n01\ttap\t9\t700\t\t\t\n02\tend\n",
}
SHRINK = 20
SHARDS = [f"run suite/{name}.yaml --format json --output {name}.json" for name in "ab"]
SESSION = [f"launch {APP}", "tap --text Add"]
KEEP_TAPE = "run flow.yaml --save-tape saved.tape"
ADD, PAY = 1, 3


def frame(name, phone):
    """A picture and its tree, both at a small scale."""
    tree = re.sub(r"(?<=[\[,])\d+", lambda number: str(int(number[0]) // SHRINK), phone.dump())
    picture = picture_of(tree, WIDTH // SHRINK, HEIGHT // SHRINK)
    return {f"shots/api35/{name}.png": picture, f"shots/api35/{name}.xml": tree.encode()}


FRAMES = {
    **frame("before/till", ToyPhone(page="till")),
    **frame("after/till", ToyPhone(page="till", is_renamed=True)),
    **frame("before/paid", ToyPhone(page="paid")),
    **frame("after/paid", ToyPhone(page="paid")),
    "shots/notes.md": b"New words.\n\n## Verdict\n- PROBLEM till - too long\n",
}


@dataclass(frozen=True)
class Workload:
    command: str
    status: int = 0
    says: str = ""  # what a failure must be about
    outcome: str = "paid"  # of the app
    files: dict = field(default_factory=lambda: PROJECT | OLD)
    before: list = field(default_factory=list)  # commands that set the scene
    phones: int = 1
    finger: list = field(default_factory=list)
    spared: tuple = ()  # faults that change what the command should do
    tools: list = field(default_factory=list)  # the calls of an MCP client
    is_renamed: bool = False  # the app is updated once the scene is set
    prints: bool = False  # its result is on stdout

    @property
    def has_workers(self):
        return self.phones > 1 or "--matrix" in self.command


WORKLOADS = {
    "run": Workload(f"{KEEP_TAPE} --format junit", before=[KEEP_TAPE, "helper stop"]),
    "run_declined": Workload("run flow.yaml", 1, "is still visible", "declined"),
    "run_crash": Workload("run flow.yaml", 9, "IllegalStateException", "crash"),
    "run_stock": Workload("run flow.yaml --driver stock", 1, "is still visible", "declined"),
    "run_suite": Workload("run suite", files=SUITE),
    "run_workers": Workload("run suite", files=SUITE, phones=2),
    "run_picture": Workload("run picture.yaml", files=PICTURE),
    "run_script": Workload("run script.yaml", files={"script.yaml": SCRIPT.encode()}),
    "run_tape": Workload(
        "run flow.yaml --tape saved.tape", 1, "is still visible", "declined", before=[KEEP_TAPE]
    ),
    "run_reports": Workload(
        "run frame.yaml --format junit,html,markdown", files=FRAME | {"report.xml": b"<old/>"}
    ),
    "run_matrix": Workload("run frame.yaml --matrix theme=light,dark --run shots/", files=FRAME),
    "heal": Workload(
        "heal flow.yaml --write --lookup-timeout 1000",
        files=PROJECT | {"flow.yaml": TWO_FILES.replace("\n", "\r\n").encode("utf-16")},
        before=["run flow.yaml --save-tape flow.tape"],
        is_renamed=True,
        prints=True,
    ),
    "agent": Workload(f"agent buy --app {APP} --save saved.yaml --force", before=[KEEP_TAPE]),
    "mcp": Workload(
        "mcp",
        before=[KEEP_TAPE],
        tools=[
            ("launch", {"package": APP}),
            ("tap", {"text": "Add"}),
            ("save", {"flow": "saved.yaml", "force": True}),
        ],
    ),
    "mcp_run": Workload(
        "mcp", 1, "is still visible", "declined", tools=[("run", {"paths": ["flow.yaml"]})]
    ),
    "launch": Workload(SESSION[0]),
    "tap": Workload("tap --text Pay", before=SESSION),
    "save": Workload("save saved.yaml --force", before=[KEEP_TAPE, *SESSION]),
    "drop": Workload("session drop", before=SESSION),
    "record": Workload(
        f"record saved.yaml --force --app {APP}",
        before=[KEEP_TAPE],
        finger=[ADD, PAY],
        spared=("screen_locked",),
    ),
    "setup": Workload("setup --yes", files={".mcp.json": b'{"mcpServers": {"own": {}}}'}, phones=0),
    "fmt": Workload("fmt link.yaml steps", files=PROJECT | {"link.yaml": "flow.yaml"}, phones=0),
    "compile": Workload("compile flow.yaml", phones=0),
    "import": Workload("import dumps -o saved.tape", files=PROJECT | DUMPS, before=[KEEP_TAPE]),
    "convert": Workload("convert theirs.yaml -o saved.yaml -f", files=THEIRS | OLD, phones=0),
    "merge": Workload("merge a.json b.json --format junit,html", files=SUITE | OLD, before=SHARDS),
    "diff": Workload("diff shots/ --fail", 1, files=FRAMES, phones=0, prints=True),
    "board": Workload("board shots/", files=FRAMES, phones=0),
}

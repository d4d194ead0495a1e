"""Reads the README and the manual, and finds what is wrong with their examples and links."""

import json
import re
import shlex
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^ *(`{3,})(\w*)\n(.*?)^ *\1$", re.MULTILINE | re.DOTALL)
PLACEHOLDER = re.compile(r"[A-Z][A-Z_]*(?:[,.=:].*)?|\.\.\.|<\w+>")
# What may stand before a command, and what `retap` hands to adb.
LEADING = {"-s", "--device", "--timeout", "--max-lines"}
ON_THEIR_OWN = {"--", "--help", "--help-llm", "--version", "shell", "push", "pull"}


@dataclass
class Page:
    path: Path
    text: str

    @classmethod
    def read(cls, name):
        return cls(ROOT / name, (ROOT / name).read_text(encoding="utf-8"))

    def section(self, heading):
        """From that heading to the next one."""
        (text,) = re.findall(rf"(?ms)^#+ {re.escape(heading)}\n(.*?)(?=^##+ |\Z)", self.text)
        return Page(self.path, text)

    def blocks(self, *languages):
        found = FENCE.findall(self.text)
        return [textwrap.dedent(body) for _, language, body in found if language in languages]

    def prose(self):
        return FENCE.sub("", self.text)

    def spans(self):
        found = re.findall(r"(?<!`)`([^`]+)`(?!`)", self.prose())
        return [" ".join(span.split()).replace(r"\|", "|") for span in found]

    def links(self):
        found = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose()))
        return [link for link in found if "://" not in link]

    def anchors(self):
        """As GitHub makes them."""
        seen = []
        for heading in re.findall(r"(?m)^#+ (.*)", self.prose()):
            name = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            yield f"{name}-{seen.count(name)}" if name in seen else name
            seen.append(name)

    def typed_lines(self):
        """What the blocks tell a reader to type."""
        for _, language, body in FENCE.findall(self.text):
            for line in body.replace("\\\n", " ").splitlines():
                if language == "sh" or line.lstrip().startswith("$ "):
                    yield line.strip().removeprefix("$ ")


def pages():
    names = ["README.md", *sorted(path.relative_to(ROOT) for path in ROOT.glob("docs/*.md"))]
    return [Page.read(name) for name in names]


def calls(line):
    """The arguments of each `retap` in a line of shell."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars="&;<>")
    lexer.whitespace_split = True
    commands = [[]]
    for word in lexer:
        if word in ("&&", ";", "|", ">", ">>", "<"):
            commands.append([])
        else:
            commands[-1].append(word)
    return [
        words[at + 1 :]
        for words in commands
        for at, word in enumerate(words)
        if word in ("retap", "build/retap")
        and (at == 0 or words[at - 1] == "--" or "=" in words[at - 1])
    ]


def wrong_value(flag, value):
    choices = flag.get("choices")
    if flag["value"].endswith(",..."):
        value = value.replace(",", "|")
    is_free = not choices or PLACEHOLDER.fullmatch(value)
    return not is_free and not set(value.lower().split("|")) <= set(choices)


def wrong_flags(command, words):
    flags = {f"--{flag['name']}": flag for flag in command["flags"]} | {"--help": {}}
    flags |= {f"-{flag['letter']}": flag for flag in command["flags"] if "letter" in flag}
    words = [word.strip("[]") for word in words]
    while words and words[0] != "--":
        name, _, value = words.pop(0).partition("=")
        if not re.match(r"--?[a-zA-Z]", name):
            continue
        if name not in flags:
            yield f"no flag {name}"
        elif flags[name].get("value", "[")[0] != "[":
            value = value or (words.pop(0) if words else "")
            if value and wrong_value(flags[name], value):
                yield f"{name} cannot be {value}"


def wrong_words(command, words):
    """For a usage that begins with choices, such as `start|status|stop`."""
    choices = re.match(r"\[?([a-z]+(?:\|[a-z]+)+)(?:[] ]|$)", command["usage"])
    given = words[0] if choices and words and words[0][0].islower() else None
    if given and not set(given.split("|")) <= set(choices[1].split("|")):
        yield f"no choice {given}"


def wrong_commands(page, retap):
    table = json.loads(retap("help", "--json", status=0).stdout)["commands"]
    known = {entry[key]: entry for entry in table for key in ("name", "alias") if key in entry}
    for line in [*page.typed_lines(), *page.spans()]:
        for words in calls(line) if re.search(r"(?:^|[ /])retap ", line) else []:
            while words and words[0] in LEADING:
                words = words[2:]
            if not words or words[0] in ON_THEIR_OWN or PLACEHOLDER.fullmatch(words[0]):
                continue
            name, *rest = words
            if name not in known:
                yield f"{line}: no command {name}"
                continue
            for fault in (*wrong_words(known[name], rest), *wrong_flags(known[name], rest)):
                yield f"{line}: {fault}"


def as_flow(example):
    """An example is a flow, some steps, or a part of a header."""
    if re.search(r"(?m)^---$", example):
        return example
    if re.search(r"(?m)^- ", example):
        return f"appId: a.b\n---\n{example}"
    return f"{example}\nappId: a.b\n---\n- back\n"


def wrong_inputs(example):
    inputs = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))["inputs"]
    for step in yaml.safe_load(example):
        yield from (f"the action has no input {name}" for name in step["with"].keys() - inputs)


def wrong_flows(page, retap):
    schema = json.loads(retap("schema", status=0).stdout)
    commands = "|".join(schema["$defs"]["command"]["properties"])
    steps = [f"- {span}" for span in page.spans() if re.match(rf"(?:{commands}): \S", span)]
    examples = {}
    for number, example in enumerate(page.blocks("yaml") + steps):
        if example.startswith("- uses:"):
            yield from wrong_inputs(example)
        else:
            path = retap.write(f"{page.path.stem}/{number}.yaml", as_flow(example))
            examples[str(path)] = example
    if not examples:
        return
    files = json.loads(retap("check", "--format", "json", *examples).stdout)["files"]
    assert len(files) == len(examples)
    for example, file in zip(examples.values(), files, strict=True):
        for note in file["diagnostics"]:
            # An example may call a subflow or a script that it does not show.
            if note["severity"] == "error" and note["code"] != "missing-file":
                yield f"{example}: {note['message']}"


def wrong_links(page, _retap):
    for link in page.links():
        name, _, anchor = link.partition("#")
        target = page.path.parent / name
        if not target.exists():
            yield f"{link}: no such file"
        elif anchor and anchor not in (Page.read(target) if name else page).anchors():
            yield f"{link}: no such heading"


def wrong_paths(page, _retap):
    folders = "|".join(path.parent.name for path in ROOT.glob("*/meson.build"))
    for span in page.spans():
        is_source = re.fullmatch(rf"(?:{folders}|docs|tools|fixtures)/[a-z0-9_./-]*", span)
        if is_source and not (ROOT / span).exists():
            yield f"{span}: no such file"


def unlisted(readme):
    listed = {link.partition("#")[0] for link in readme.section("Manual").links()}
    return {f"docs/{path.name}" for path in ROOT.glob("docs/*.md")} - listed

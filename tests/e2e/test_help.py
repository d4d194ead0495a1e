"""The man page, the completions and what `meson install` leaves, each tried in its real reader."""

import json
import shlex
import subprocess

import pytest
from conftest import ROOT

# Each prints what the shell offers for the line in $1, one a line.
BASH = """
source ./script
read -ra COMP_WORDS <<<"${1/=/ = }"
[[ $1 == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
compopt() { printf '%s\\n' "$current"*; }
_retap
printf '%s\\n' "${COMPREPLY[@]}"
"""
FISH = "source ./script; complete -C $argv[1] | string split -f1 \\t | string replace -r '.*=' ''"
# Completion only runs in zsh's line editor, so this types into one and notes what it would add.
ZSH = """
cp script _retap
cat >.zshrc <<'END'
fpath=($PWD $fpath)
autoload compinit && compinit -u -D
compadd() {
    (( ${@[(I)-[OAD]]} )) && { builtin compadd "$@"; return }
    local -a found
    builtin compadd -O found "$@"
    print -rl -- $found >>offered
    builtin compadd "$@"
}
finish() { zle complete-word; kill -KILL $$ }
zle -N finish && bindkey '^I' finish
END
zmodload zsh/zpty
zpty editor "ZDOTDIR=$PWD TERM=vt100 zsh -d -i"
zpty -r editor output '*[%#] *'
zpty -w -n editor "$1"$'\\t'
while zpty -r editor output; do :; done
cat offered
"""
SHELLS = {
    "bash": ["bash", "-c", BASH, "bash"],
    "fish": ["fish", "--no-config", "-c", FISH],
    "zsh": ["zsh", "-f", "-c", ZSH, "zsh"],
}
CASES = {
    "retap story": {"storyboard"},
    "retap wait-f": {"wait-for"},
    "retap test --save-t": {"--save-tape"},
    "retap run --driver ": {"auto", "helper", "stock"},
    "retap run --driver=s": {"stock"},
    "retap check --format s": {"sarif"},
    "retap run --format ma": {"markdown"},
    "retap helper st": {"start", "status", "stop"},
    "retap help explai": {"explain"},
    "retap check logi": {"login.yaml"},
    "retap run --tape logi": {"login.yaml"},
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion_offers_commands_flags_choices_and_files(retap, shell):
    retap.write("script", retap("completion", shell, status=0).stdout)
    retap.write("login.yaml", "")
    for line, wanted in CASES.items():
        retap.write("offered", "")
        done = subprocess.run(
            [*SHELLS[shell], line],
            cwd=retap.folder,
            env=retap.env | {"HOME": str(retap.folder)},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (set(done.stdout.split()), done.stderr) == (wanted, ""), line


def test_the_man_page_is_clean_and_holds_every_command_and_flag(retap):
    source = retap("help", "--man", env={"SOURCE_DATE_EPOCH": "86400"}, status=0).stdout
    assert source.startswith(".TH RETAP 1 1970-01-02 ")
    render = shlex.split("mandoc -W warning -T ascii -O width=1000")
    done = subprocess.run(render, input=source, capture_output=True, text=True, check=True)
    # Bold and underlined letters are struck over.
    text = "".join(piece[:-1] for piece in (done.stdout + " ").split("\b"))
    for command in json.loads(retap("help", "--json", status=0).stdout)["commands"]:
        assert f"{command['name']} {command['usage']}".strip() in text
        for flag in command["flags"]:
            assert "help" not in flag or (f"--{flag['name']}" in text and flag["help"] in text)


def test_meson_installs_the_program_and_its_pages(retap):
    install = ["meson", "install", "-C", ROOT / "build", "--no-rebuild", "--quiet"]
    subprocess.run([*install, "--destdir", retap.folder], check=True)
    prefix = retap.folder / "usr/local"
    for name in (
        "man/man1/retap.1",
        "bash-completion/completions/retap",
        "zsh/site-functions/_retap",
        "fish/vendor_completions.d/retap.fish",
        "doc/retap/ci.md",
    ):
        assert "--retries" in (prefix / "share" / name).read_text().replace("\\-", "-").replace(
            "-l ", "--"
        )
    retap.path = prefix / "bin/retap"
    retap("check", retap.write("a.yaml", "appId: a.b\n---\n- back\n"), status=0)

"""Where output goes: never over the user's work, and never into another file by its number."""

import os
import subprocess

import pytest
from PIL import Image
from test_run import PASSES, flow, on_tape

__all__ = ["on_tape"]


@pytest.mark.parametrize(
    "line",
    [
        "run --format junit --output a.yaml b.yaml",
        "run --format junit --output C.YML b.yaml",
        "run b.yaml --format junit --output one.tape",
        "run b.yaml --tape tape --format html --output tape",
        "run --save-tape a.yaml b.yaml",
        "run b.yaml --tape one.tape --save-tape ./one.tape",
        "import -o a.yaml journey",
        "compile -o a.yaml b.yaml",
        "compile b.yaml -o one.tape",
        "compile flow -o flow",
        "save --force tape --tape one.tape",
        "save --force one.tape --tape one.tape",
        "merge r.json --format junit --output r.json",
        "screen --image a.png -o a.yaml",
        "screen --image a.png -o ./a.png",
    ],
)
def test_an_output_replaces_no_flow_tape_or_input(retap, on_tape, line):
    for name in "a.yaml", "b.yaml", "C.YML", "flow":
        retap.write(name, flow(PASSES))
    retap.write("r.json", '{"version": 1, "exit": 0, "flows": []}')
    (retap.folder / "tape").symlink_to("one.tape")
    Image.new("RGB", (2000, 10)).save(retap.folder / "a.png")
    files = {path: path.read_bytes() for path in retap.folder.iterdir() if path.is_file()}
    assert "E_USAGE" in retap(*line.split(), status=2).stderr
    assert files == {path: path.read_bytes() for path in files}


def with_streams(retap, *words, **streams):
    command = [retap.path, "run", "--tape", "one.tape", *words]
    return subprocess.run(command, cwd=retap.folder, env=retap.env, text=True, **streams)


def test_output_that_is_lost_fails_unless_its_reader_left(retap, on_tape):
    retap.write("f.yaml", flow(PASSES))
    closed = with_streams(retap, "f.yaml", stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
    assert closed.returncode == 10 and "stdout is closed" in closed.stderr
    reader, writer = os.pipe()
    os.close(reader)
    assert with_streams(retap, "f.yaml", stdout=writer).returncode == 0
    os.close(writer)


def test_no_file_or_socket_takes_the_place_of_a_closed_stream(retap):
    fifo = retap.folder / "dump.xml"
    os.mkfifo(fifo)
    command = [retap.path, "ui", "--from", fifo]
    process = subprocess.Popen(command, env=retap.env, preexec_fn=lambda: os.close(2))
    with process, fifo.open("w"):  # returns once retap is opening it
        target = os.readlink(f"/proc/{process.pid}/fd/2")
    assert target == os.devnull

"""A seeded slice of `./dev bench faults`, the cases that once went wrong, and the oracle itself."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from mishaps import suffer
from oracle import Wrong, judge
from plan import Fault
from trials import ALL_FAULTS, Trials
from workloads import APP, WORKLOADS, Workload

SLICE = 1


@pytest.mark.parametrize("name", WORKLOADS)
def test_a_slice_of_every_fault(name):
    with Trials(WORKLOADS[name]) as trials:
        sweeps = {fault: trials.sweep(fault, SLICE) for fault in ALL_FAULTS}
    assert {fault: wrong for fault, (_, wrong) in sweeps.items() if wrong} == {}
    assert sweeps["allocation_once"][0] and sweeps["disk_full"][0] and sweeps["sigkill"][0]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("run_declined", "screen_locked"),
        ("run_crash", "log_stalled"),
        ("run_crash", "reply_dropped"),
        ("run_suite", "read_once"),
        ("run_reports", "read_once"),
        ("launch", "read_once"),
        ("record", "server_restarted"),
        ("import", "sigkill"),
        ("save", "write_once"),
        ("compile", "allocation_once"),
        ("setup", "allocation_once"),
        ("diff", "read_once"),
        ("heal", "read_once"),
        ("agent", "read_once"),
        ("agent", "call_dropped"),
    ],
)
def test_at_every_call(name, fault):
    with Trials(WORKLOADS[name]) as trials:
        injected, wrong = trials.sweep(fault)
    assert injected and not wrong


@pytest.mark.parametrize(
    ("name", "fault", "most"),
    [
        ("run_script", "memory_exhausted", 40),
        ("run_matrix", "server_restarted", 30),
        ("run_matrix", "call_stalled", 8),
        ("run_matrix", "phone_disk_full", 8),
        ("run_matrix", "screen_locked", 3),
        ("agent", "injection_refused", 3),
        ("agent", "screen_locked", 3),
        ("mcp", "allocation_once", 5),
        ("mcp", "sigkill", 5),
    ],
)
def test_at_some_calls(name, fault, most):
    with Trials(WORKLOADS[name]) as trials:
        injected, wrong = trials.sweep(fault, most)
    assert injected and not wrong


def test_a_worker_that_dies_after_its_last_flow_is_reported():
    with Trials(WORKLOADS["run_matrix"]) as trials:
        told = 0
        for number in trials.numbers("sigkill", None, 1)[-48::4]:
            assert trials.attempt(Fault("sigkill", number)) is None
            told += "warning: the worker" in trials.ending.err and trials.ending.status == 0
    assert told


def test_heal_writes_whole_files_whichever_of_its_last_allocations_fails():
    with Trials(WORKLOADS["heal"]) as trials:
        last = trials.clean.ending.allocations[-150:]
        firsts = {made.caller: made.number for made in reversed(last)}
        endings = [trials.attempt(Fault("allocation_once", number)) for number in firsts.values()]
    assert endings and not any(endings), endings


def test_the_allocations_of_a_stretch_fail_alike():
    with Trials(WORKLOADS["fmt"]) as trials:

        def event(number):
            scene = trials.play(Fault("allocation_once", number))
            return scene.ending.status, scene.ending.err, sorted(scene.files.values(), key=str)

        numbers = sorted(number for stretch in trials.stretches for number in stretch)
        assert numbers == [made.number for made in trials.clean.ending.allocations]
        assert len(trials.stretches) < len(numbers) / 2
        for first, *others in trials.stretches:
            wanted = event(first)
            assert all(event(number) == wanted for number in others[::5])


@pytest.mark.parametrize("fault", ["server_restarted", "helper_killed", "phone_disk_full"])
def test_a_run_outlasts_a_fault_during_its_last_wait(fault):
    with Trials(WORKLOADS["run_declined"]) as trials:
        ending = trials.play(Fault(fault, trials.clean.ending.calls[fault] - 20)).ending
    assert ending.status == 1 and "is still visible" in ending.err


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ("- assertNotVisible: Pay", 4),
        ("- inputText: hunter2", 4),
        ("- assertVisible: '12:00'", 0),
        ("- tapOn: {text: Pay, optional: true}", 0),
        ("- runFlow: {when: {notVisible: Pay}, commands: [assertVisible: '12:00']}", 0),
        ("- pressKey: Lock\n- assertNotVisible: Pay", 0),
    ],
)
def test_steps_on_a_lock_screen(steps, status):
    files = {"f.yaml": f"appId: {APP}\n---\n{steps}\n".encode()}
    with Trials(Workload("check f.yaml", files=files)) as trials:
        (phone,) = trials.phones.values()
        phone.troubles.add("locked")
        ending = trials.run("run f.yaml", trials.phones)
    assert ending.status == status, ending.err
    assert phone.journal == []


def test_the_phone_is_fit_for_the_next_run_after_a_sigkill_mid_gesture(phone):
    assert suffer(phone, "sigkill") == -9


def changed(database, statement, tmp_path):
    (tmp_path / "copy").write_bytes(database)
    with closing(sqlite3.connect(tmp_path / "copy")) as copy, copy:
        copy.execute(statement)
    return (tmp_path / "copy").read_bytes()


def test_the_oracle_refuses_each_kind_of_wrong_ending(tmp_path):
    with Trials(WORKLOADS["run"]) as trials:
        clean, history = trials.clean, "home/history/runs.db"
    lost = replace(clean, ending=replace(clean.ending, status=8, err="error: cable\nhint: plug"))
    tape, (journal,) = clean.files["saved.tape"], clean.journals

    def ending(**fields):
        return replace(lost, ending=replace(lost.ending, **fields))

    def files(name, content):
        return replace(lost, files=clean.files | {name: content})

    def sql(name, statement):
        return files(name, changed(clean.files[name], statement, tmp_path))

    wrongs = {
        "hung": ending(status=None),
        "signal 11": ending(status=-11),
        "exited with 1": ending(status=1),
        "no hint": ending(err="error: cable"),
        "does not speak of": ending(err="error: ?\nhint: ?"),
        "the phone got": replace(lost, journals=[journal[:2] + journal[1:]]),
        "got only": replace(clean, journals=[journal[:-1]]),
        "flow.yaml is neither": files("flow.yaml", clean.files["flow.yaml"][:-9]),
        "report.xml is damaged": files("report.xml", clean.files["report.xml"][:-9]),
        "saved.tape is damaged": files("saved.tape", tape[: len(tape) // 2]),
        "damaged: events": sql("saved.tape", "DELETE FROM events WHERE id = 3"),
        "history lost": sql(history, "DELETE FROM runs"),
        "history has": sql(history, "UPDATE runs SET status = 'failed' WHERE id = 2"),
        "left behind": files("saved.tape.1.part", b""),
        "report.html is damaged": files("report.html", b"<html><body>"),
        "settings stay": replace(lost, settled=[{"night": "yes"}]),
        "to their guard in silence": replace(clean, settings=[{"night": "yes"}]),
    }
    judge(trials.workload, "cable_pulled", trials.before, clean, lost)
    for words, scene in wrongs.items():
        with pytest.raises(Wrong, match=words):
            judge(trials.workload, "cable_pulled", trials.before, clean, scene)
    with pytest.raises(Wrong, match="it printed"):
        quiet = replace(clean, ending=replace(clean.ending, out=""))
        judge(replace(trials.workload, prints=True), "read_once", trials.before, clean, quiet)
    with pytest.raises(Wrong, match="passed falsely"):
        judge(WORKLOADS["run_crash"], "cable_pulled", trials.before, clean, clean)

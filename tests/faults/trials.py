"""Fails the first call of a workload, then the second, and so on.

For a part of the sweep, or one case: python3 tests/faults/trials.py WORKLOAD [FAULT [NUMBER]]
"""

import copy
import math
import random
import sys
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
from oracle import Scene, Wrong, demand, judge
from plan import EACH_PROCESS, HOST_FAULTS, SURVEY, Fault
from rig import Rig
from toy_phone import ToyPhone
from toy_server import FAULTS
from toy_settings import shown
from workloads import WORKLOADS

ALL_FAULTS = [*HOST_FAULTS, *FAULTS]
# After these, what is on the disk must also do for the next command.
LASTING = {"sigkill", "disk_full", "write_once"}
RARE = 25


class Trials(Rig):
    """One workload, set up and run once without a fault."""

    def __init__(self, workload):
        super().__init__()
        self.workload = workload
        # Those whose failure no other followed: failing all from there on is the very same trial.
        self.last_allocations = set()
        self.phones = {f"toy-{n}": ToyPhone(workload.outcome) for n in range(workload.phones)}
        self.lay_out(workload.files)
        for command in workload.before:
            ending = self.run(command, self.phones)
            assert ending.status in (0, workload.status), ending
        for phone in self.phones.values():
            phone.journal.clear()
            phone.is_renamed = workload.is_renamed
        self.before = self.files()
        self.clean = self.play(None)
        judge(workload, None, self.before, self.clean, self.clean)
        assert self.clean.ending.status == workload.status, self.clean.ending

    def perform(self, phones, fault=None):
        workload = self.workload
        return self.run(workload.command, phones, fault, workload.finger, workload.tools)

    def play(self, fault):
        self.lay_out(self.before)
        self.used = copy.deepcopy(self.phones)
        ending = self.perform(self.used, fault)
        phones = self.used.values()
        journals = [list(phone.journal) for phone in phones]
        settings = [shown(phone.settings) for phone in phones]
        return Scene(ending, self.files(), journals, settings, [*map(settled, phones)])

    def check_sequel(self):
        """The session can still be listed, and any other command made again."""
        is_of_session = any(name.endswith("session.tape") for name in self.clean.files)
        if is_of_session or self.workload.command.startswith("save"):
            ending, status = self.run("session", self.used), 0
        else:
            ending, status = self.perform(self.used), self.workload.status
        demand(ending.status == status, f"the next command exited with {ending.status}")
        demand("warning: cannot" not in ending.err, "the next command warned")

    def check_recovery(self):
        """Even if a reboot ends their guard, the next command puts the settings back."""
        for phone in self.used.values():
            phone.reboot()
        self.run("ui", self.used)
        left = [shown(phone.settings) for phone in self.used.values()]
        demand(left == self.clean.settings, f"after a reboot the settings stay {left}")

    def attempt(self, fault):
        """What went wrong, with retap's last words; None if nothing did."""
        scene = self.play(fault)
        self.ending = scene.ending
        try:
            judge(self.workload, fault.name, self.before, self.clean, scene)
            if scene.settings != scene.settled:
                self.check_recovery()
            if fault.name in LASTING:
                self.check_sequel()
        except Wrong as wrong:
            return f"{wrong}\n{scene.ending.err[-600:]}"
        return None

    @cached_property
    def stretches(self):
        """The numbers of all allocations, in stretches whose failures are one and the same event:
        their process made no other call between them, and each one's copy ended at once alike."""
        survey = self.play(SURVEY)
        judge(self.workload, None, self.before, self.clean, survey)

        def event(made):
            return (made.number // EACH_PROCESS, made.calls, made.ending) if made.ending else made

        stretches = defaultdict(list)
        for made in survey.ending.allocations:
            stretches[event(made)].append(made.number)
        return list(stretches.values())

    def numbers(self, name, most, seed):
        """Of the calls to fail; with `most`, of a sample."""
        of_memory = HOST_FAULTS.get(name, [None])[0] == "allocation"
        callers = {made.number: made.caller for made in self.clean.ending.allocations}
        if not of_memory:
            numbers = list(range(1, self.clean.ending.calls[name] + 1))
        elif most:
            numbers = list(callers)
        else:
            numbers = list({stretch[end] for stretch in self.stretches for end in (0, -1)})
        random.Random(f"{seed} {name}").shuffle(numbers)
        if name == "allocation_once":  # a few places make most, so all others come first
            uses = Counter(callers.values())
            numbers.sort(key=lambda number: uses[callers.get(number)] > RARE)
        if name == "memory_exhausted":
            numbers = [number for number in numbers if number not in self.last_allocations]
        return [] if name in self.workload.spared else sorted(numbers[:most])

    def sweep(self, name, most=None, seed=1):
        """How many faults were injected, and the wrong endings by the number of the call."""
        injected, wrong = 0, {}
        for number in self.numbers(name, most, seed):
            if complaint := self.attempt(Fault(name, number)):
                wrong[number] = complaint
            injected += bool(self.ending.struck)
            if name == "allocation_once" and self.ending.calls[name] == self.ending.struck:
                self.last_allocations.add(number)
        return injected, wrong


def settled(phone):
    phone = copy.copy(phone)
    phone.guards = list(phone.guards)
    phone.wake_guards(math.inf)
    return shown(phone.settings)


def main(workload, name=None, number=None):
    with Trials(WORKLOADS[workload]) as trials:
        if number:
            fault = Fault(name, int(number))
            print(trials.play(fault).ending.err)
            return trials.attempt(fault)
        is_sound = True
        for each in [name] if name else ALL_FAULTS:
            injected, wrong = trials.sweep(each)
            print(f"{each}: {injected} faults, {len(wrong)} ended wrongly", flush=True)
            for number, complaint in wrong.items():
                print(f"{workload} {each} {number}: {complaint}")
            is_sound &= not wrong
        return not is_sound


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

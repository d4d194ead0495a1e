"""How many injected faults end wrongly (docs/faults.md). `--runs` caps each workload's calls."""

import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from phones import note

sys.path.append(str(Path(__file__).resolve().parents[1] / "faults"))
from mishaps import on_test_phone
from trials import ALL_FAULTS, Trials
from workloads import WORKLOADS


def sweep(name, options):
    injected, wrong = Counter(), Counter()
    with Trials(WORKLOADS[name]) as trials:
        for fault in ALL_FAULTS:
            injected[fault], complaints = trials.sweep(fault, options.runs, options.seed)
            wrong[fault] = len(complaints)
            for number, complaint in complaints.items():
                note(f"{name} {fault} {number}: {complaint}")
        if not options.runs:
            inside = sum(len(stretch[1:-1]) for stretch in trials.stretches)
            injected["allocation_in_copy"] = inside
    note(f"{name}: {injected.total()} faults, {wrong.total()} ended wrongly")
    return injected, wrong


def measure(options):
    injected, wrong = Counter(), Counter()
    before = sum(os.times()[:4])
    with ProcessPoolExecutor() as pool:
        for more, worse in pool.map(sweep, WORKLOADS, [options] * len(WORKLOADS)):
            injected.update(more)
            wrong.update(worse)
    seconds = round(sum(os.times()[:4]) - before)
    for name, complaint in on_test_phone(options):
        injected[f"phone_{name}"] += 1
        wrong[f"phone_{name}"] += bool(complaint)
        if complaint:
            note(f"test phone, {name}: {complaint}")
    figures = {f"faults_{name}": count for name, count in injected.items()}
    figures |= {f"faults_{name}_wrong": count for name, count in wrong.items() if count}
    totals = {"faults_injected": injected.total(), "faults_wrong": wrong.total()}
    return figures | totals | {"faults_toy_cpu_s": seconds}

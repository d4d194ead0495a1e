"""The file through which the shim is told what to fail, and tells what it met. See shim.c."""

import os
import struct
from typing import NamedTuple

CALLS = ["allocation", "write", "read", "descriptor", "kill"]
# The shim's faults: which calls fail, and whether all later ones do too.
HOST_FAULTS = {
    "allocation_once": ("allocation", False),
    "memory_exhausted": ("allocation", True),
    "write_once": ("write", False),
    "disk_full": ("write", True),
    "read_once": ("read", False),
    "descriptor_once": ("descriptor", False),
    "descriptors_exhausted": ("descriptor", True),
    "sigkill": ("kill", False),
}
NO_FAULT, IN_COPIES = -1, -2
MOST_NOTED, EACH_PROCESS = 65536, 1_000_000
ORDERS, TALLY, NOTE = struct.Struct("5q"), struct.Struct(f"{2 + len(CALLS)}q"), struct.Struct("4Q")


class Fault(NamedTuple):
    name: str
    number: int


# The run goes on without a fault, while each allocation fails in a copy of its process.
SURVEY = Fault("survey", 0)


class Allocation(NamedTuple):
    number: int
    caller: int
    calls: int
    ending: int  # 0 unless its copy ended at once


def write(path, fault, start, model_port):
    kind, lasts = HOST_FAULTS.get(fault and fault.name, (None, False))
    code = CALLS.index(kind) if kind else IN_COPIES if fault == SURVEY else NO_FAULT
    path.write_bytes(ORDERS.pack(code, fault.number if kind else 0, lasts, start, model_port))
    os.truncate(path, ORDERS.size + TALLY.size + NOTE.size * MOST_NOTED)


def read(path, has_notes):
    """The count of calls by fault, that at which the fault struck, and the allocations."""
    with open(path, "rb") as file:
        file.seek(ORDERS.size)
        _, struck, *counts = TALLY.unpack(file.read(TALLY.size))
        notes = file.read(NOTE.size * counts[0] * has_notes)
    calls = {fault: counts[CALLS.index(kind)] for fault, (kind, _) in HOST_FAULTS.items()}
    return calls, struck, sorted(map(Allocation._make, NOTE.iter_unpack(notes)))

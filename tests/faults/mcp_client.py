"""An MCP client that makes its calls in turn, and stops at the first that fails."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

CODES = (Path(__file__).resolve().parents[2] / "base/error.h").read_text(encoding="utf-8")
EXITS = {name: int(status) for name, status in re.findall(r'"(E_\w+)", (\d+)\)', CODES)}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "faults"}}


class Client:
    def __init__(self, calls, stdin):
        self.stdin = stdin
        self.requests = [("initialize", HELLO)]
        self.requests += [("tools/call", {"name": name, "arguments": a}) for name, a in calls]
        self.replies = []
        self.ask()

    def ask(self):
        number = len(self.replies)
        with suppress(BrokenPipeError):
            if number == len(self.requests) or self.error():
                return self.stdin.close()
            method, params = self.requests[number]
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            self.stdin.write(json.dumps(request).encode() + b"\n")

    def hear(self, output):
        """`output` is all that the server has said so far."""
        for line in output.split(b"\n")[len(self.replies) : -1]:
            reply = json.loads(line)
            assert reply["id"] == len(self.replies), reply
            self.replies.append(reply["result"].get("structuredContent", {}))
            self.ask()

    def error(self):
        return self.replies[-1].get("error") if self.replies else None

    def as_command(self, ending):
        """A server that lived ends as its last call did, and only its replies reach the model."""
        if ending.status != 0:
            return ending
        status = EXITS[self.error()["code"]] if self.error() else 0
        return replace(ending, status=status, err="".join(r.get("text", "") for r in self.replies))

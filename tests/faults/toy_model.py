"""A model that buys one item on the toy phone. It goes by the screen alone, as a real one would."""

from functools import cache
from http.client import parse_headers
from io import BytesIO

from goal_script import act, rows
from model_server import Request, on_the_wire
from toy_server import Link

THINK_MS = 300
# If the screen has the first, the model taps the second.
TAPS = {"Items: 0": "Add", "Items: 1": "Pay"}
EVIDENCE = "Card paid"


def decide(request):
    numbers = {label: number for number, label, *_ in rows(request)}
    for sign, label in TAPS.items():
        if sign in numbers:
            return act("tap", element=numbers[label])
    return act("done", evidence=EVIDENCE) if EVIDENCE in numbers else act("give_up")


@cache
def reply_to(body):
    request = Request("POST", "/openai/chat/completions", {}, body)
    request.parse()
    answer = on_the_wire(request, decide(request))
    content = b"".join(answer.body)
    head = f"Content-Type: {answer.headers['Content-Type']}\r\nContent-Length: {len(content)}"
    return f"HTTP/1.1 200 OK\r\n{head}\r\n\r\n".encode() + content


class ModelLink(Link):
    """A connection to the provider. Each request is a call, and can go wrong like adb's."""

    is_adb = False

    def serve(self):
        while True:
            head = b""
            while not head.endswith(b"\r\n\r\n"):
                head += yield 1
            body = yield int(parse_headers(BytesIO(head.partition(b"\n")[2]))["Content-Length"])
            self.call()
            self.later(THINK_MS, lambda body=body: self.write(reply_to(body)))

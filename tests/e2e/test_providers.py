"""What retap makes of each provider's replies, refusals and faults."""

import json
import signal
import socket
import subprocess
import threading
from datetime import timedelta

import pytest
from aws_services import AwsServices, key_id_of
from chat_probe import HELLO, PROBE, ask, probe
from model_server import KEY, PROVIDERS, Failure, ModelServer, Raw, Reply
from PIL import Image

SCHEMA = {"type": "object", "properties": {"colour": {"type": "string"}}}
EVENTS = {"Content-Type": "text/event-stream"}
each_provider = pytest.mark.parametrize("provider", PROVIDERS)


@each_provider
def test_a_stream_comes_in_pieces_and_says_why_it_stopped(provider, model_server):
    text = "Ünïcödé 🛒 " * 5
    model_server.replies = [
        Reply(text, "thinking it over"),
        Reply("{", stop="length"),
        Reply("{", stop="length"),
        Reply('{"whole": true}', broken=True),
    ]
    streamed = HELLO | {"stream": True}
    whole, *cut = probe(model_server.env(provider), streamed, streamed, HELLO, streamed)
    assert whole["stop"] == "stop" and len(whole["pieces"]) > 5
    for channel, expected in (("text", text), ("thinking", "thinking it over")):
        assert "".join(piece for name, piece in whole["pieces"] if name == channel) == expected
    assert [result["stop"] for result in cut] == ["length"] * 3
    assert cut[-1]["estimated"] and "broke off" in cut[-1]["notices"][0]
    assert len({request.connection for request in model_server.requests}) == 1


@each_provider
def test_errors_are_retried_or_told_without_the_key(provider, model_server):
    model_server.replies = [
        Failure(429, "slow down", {"Retry-After": "7"}),
        Failure(529, "overloaded", in_stream=True),
        "Hi",
        Failure(401, "x" * 390 + f" {KEY} is wrong\x1b[2J"),
        Failure(403, f"{KEY} is wrong\x1b[2J"),
    ]
    good, *bad = probe(model_server.env(provider), HELLO | {"stream": True}, HELLO, HELLO)
    assert good["text"] == "Hi"
    assert good["notices"][0] == f"{provider} answered 429: slow down; trying again in 7.0 s"
    assert "overloaded" in good["notices"][1]
    for result in bad:
        assert result["code"] == "E_UNAVAILABLE" and KEY[:6] not in json.dumps(result)
    assert "} is wrong" in bad[1]["message"] and "\x1b" not in bad[1]["message"]


@each_provider
def test_a_refused_schema_is_told_in_words_from_then_on(provider, model_server):
    def refuse_formats(request):
        asks = {"response_format", "format", "output_config", "outputConfig"} & set(request.body)
        return Failure(400, f"This model does not support {asks.pop()}") if asks else "{}"

    model_server.replies = refuse_formats
    first, second = probe(model_server.env(provider), *[HELLO | {"schema": SCHEMA}] * 2)
    assert first["text"] == "{}" and not first["structured"] and not second["notices"]
    has_json_mode = provider not in ("anthropic", "bedrock")
    assert len(model_server.requests) == 3 + has_json_mode
    assert model_server.requests[0].schema and not model_server.requests[1].schema
    assert json.loads(model_server.requests[-1].system.splitlines()[-1]) == SCHEMA


def test_pictures_are_dropped_only_where_that_is_allowed(model_server, tmp_path):
    Image.new("RGB", (2, 2)).save(png := tmp_path / "a.png")
    seeing = {"turns": [{"role": "user", "text": "Look", "png": str(png)}]}
    refusal = Failure(400, "messages[0].content must be a string")
    model_server.replies = lambda request: refusal if request.images else "Blind"
    dropped, needed = probe(model_server.env("groq"), seeing | {"pictures_optional": True}, seeing)
    assert dropped["text"] == "Blind" and dropped["pictures_dropped"]
    assert needed["code"] == "E_UNAVAILABLE" and "VISION_MODEL" in needed["hint"]


def test_compatible_servers_with_their_own_ways(model_server):
    env = model_server.env("openai") | {"OPENAI_API_KEY": None, "LLM_PROVIDER": None}
    bare = json.dumps({"choices": [{"message": {"content": "In one piece"}}]}).encode()
    model_server.replies = [Failure(422, "Extra input: stream_options"), Raw(bare)]
    result = ask(env, stream=True, max_tokens=9)
    assert result["pieces"] == [["text", "In one piece"]] and result["estimated"]
    assert set(model_server.requests[1].body) == {"model", "messages", "stream", "max_tokens"}
    assert "authorization" not in model_server.requests[1].headers

    model_server.replies = [Failure(400, "You must be verified to stream this model"), "Hi"]
    assert ask(env, stream=True)["pieces"] == [["text", "Hi"]]
    model_server.replies = [Reply("I cannot", stop="refusal")]
    assert ask(env)["stop"] == "refusal"
    invalid = {"error": {"code": "json_validate_failed", "failed_generation": "{oops"}}
    model_server.replies = [Raw(json.dumps(invalid).encode(), 400)]
    assert ask(env, schema=SCHEMA)["text"] == "{oops"


def test_a_reply_is_read_whatever_was_asked_for_and_whatever_its_label(model_server):
    whole = b' {"choices": [{"message": {"content": "Hi"}}]}'
    events = b'\ndata: {"choices": [{"delta": {"content": "Hi"}}]}\n\ndata: [DONE]\n\n'
    for body, stream in ((whole, True), (events, True), (events, False)):
        for headers in ({}, EVENTS, {"Content-Type": "application/json"}):
            model_server.replies = [Raw(body, headers=headers)]
            assert ask(model_server.env("openai"), stream=stream)["text"] == "Hi"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Raw(b"<html>Sign in</html>", headers={}), "not a model's reply"),
        (Raw(b'{"status": "ok"}'), "not a model's reply"),
        (Raw(b"\xff\0<h1>Bad gateway", 502, {}), "502"),
        (Raw(b'{"error": {"code": 402, "message": "No credit"}}'), "402: No credit"),
        (Raw([b"data: nonsense\n\n"], headers=EVENTS), "not JSON"),
        (Raw([b"data: " + b"x" * (5 << 20)], headers=EVENTS), "larger than the limit"),
        (Failure(429, headers={"Retry-After": "3600"}), "a wait of 3600 s"),
    ],
    ids=["page", "other json", "proxy", "error in 200", "garbled", "endless", "long wait"],
)
def test_what_is_no_reply_is_an_error(answer, words, model_server):
    model_server.replies = lambda request: answer
    result = ask(model_server.env(), stream=True)
    assert result["code"] == "E_UNAVAILABLE" and words in result["message"] + result["hint"]
    assert len(model_server.requests) <= 3


def test_a_request_is_not_repeated_once_a_piece_has_come(model_server):
    piece = b'data: {"choices": [{"delta": {"content": "Hal"}}]}\n\n'
    error = b'data: {"error": {"code": 400, "message": "Bad stream"}}\n\n'
    model_server.replies = [Raw([piece, error], headers=EVENTS), "Hi"]
    assert "400: Bad stream" in ask(model_server.env(), stream=True)["message"]


def test_a_key_follows_no_redirect(model_server):
    with ModelServer(["Hi"]) as other:
        moved = {"Location": f"{other.url}/anthropic/v1/messages"}
        model_server.replies = [Failure(307, "moved", moved)]
        assert "ANTHROPIC_BASE_URL" in ask(model_server.env("anthropic"))["hint"]
        assert not other.requests


def test_no_answer_names_no_password():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://ada:{KEY}@127.0.0.1:{unheard.getsockname()[1]}"
        result = ask({"LLM_PROVIDER": "ollama", "OLLAMA_BASE_URL": url})
    assert result["message"].startswith("no answer from ollama") and len(result["notices"]) == 2
    assert KEY not in json.dumps(result)


@pytest.mark.parametrize("during", ["a wait", "a request"])
def test_ctrl_c_ends_it(during, model_server):
    asked, released = threading.Event(), threading.Event()

    def stall(request):
        asked.set()
        if during == "a request":
            released.wait()
        return Failure(429, headers={"Retry-After": "119"})

    model_server.replies = stall
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROBE, "--wait"], env=model_server.env(), cwd="/", **pipes) as process:
        try:
            process.stdin.write(json.dumps(HELLO))
            process.stdin.flush()
            assert asked.wait(100)
            process.send_signal(signal.SIGINT)
            out, _ = process.communicate(timeout=100)
        finally:
            released.set()
            process.kill()
    assert json.loads(out)["code"] == "E_INTERRUPTED"


def test_droidclaws_env_file_works(model_server, tmp_path):
    lines = [
        "LLM_PROVIDER=ollama  # local",
        f'OLLAMA_BASE_URL="{model_server.url}/ollama/v1/"',
        "OLLAMA_MODEL=from-file",
        "GROQ_API_KEY=",
    ]
    (tmp_path / ".env").write_text("\r\n".join(lines), encoding="utf-16")
    model_server.replies = ["One", "Two"]
    assert ask({}, cwd=tmp_path)["text"] == "One"
    assert ask({"OLLAMA_MODEL": "from-shell"}, cwd=tmp_path)["text"] == "Two"
    assert [r.body["model"] for r in model_server.requests] == ["from-file", "from-shell"]
    assert model_server.requests[0].path == "/ollama/api/chat"


@pytest.fixture
def aws(model_server, tmp_path):
    model_server.replies = lambda request: "Hi"
    return AwsServices(model_server, tmp_path)


def test_aws_credentials_are_renewed_only_near_their_end(aws):
    env = aws.env(variables={"AWS_CONTAINER_CREDENTIALS_FULL_URI": "{url}/container"})
    probe(env, HELLO, HELLO)
    assert len(aws.calls) == 1
    aws.lifetime = timedelta(minutes=4)
    probe(env, HELLO, HELLO)
    assert len(aws.calls) == 3


def test_a_bedrock_api_key_needs_no_credentials(aws, model_server):
    assert ask(aws.env(variables={"AWS_BEARER_TOKEN_BEDROCK": KEY}))["text"] == "Hi"
    assert model_server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert not aws.calls


def test_an_sso_profile_goes_through_awss_tool(aws, model_server, tmp_path):
    config = "[profile it's work]\nsso_session = s\n[sso-session s]\nsso_region = x\n"
    env = aws.env(config, variables={"AWS_PROFILE": "it's work", "PATH": str(tmp_path)})
    assert "`aws`, which is not on PATH" in ask(env)["message"]
    expected = "configure export-credentials --format process --profile=it's work"
    aws.program("aws", f'[ "$*" = "{expected}" ]')
    assert ask(env)["text"] == "Hi"
    assert key_id_of(model_server.requests[0]) == "AKIDPROCESS"


def test_a_checkouts_env_file_names_no_program_to_run(aws, tmp_path):
    env = aws.env("[default]\ncredential_process = {process} 'one word'\n")
    (tmp_path / ".env").write_text(f"AWS_CONFIG_FILE={env.pop('AWS_CONFIG_FILE')}\n")
    result = ask(env | {"AWS_EC2_METADATA_DISABLED": "true"}, cwd=tmp_path)
    assert result["message"] == "no AWS credentials were found" and not aws.calls


@pytest.mark.parametrize(
    ("config", "variables", "words"),
    [
        ("", {"AWS_PROFILE": "absent"}, "no AWS profile `absent`"),
        ("", {"AWS_ACCESS_KEY_ID": "AKIDHALF"}, "no AWS secret access key"),
        ("", {"AWS_REGION": "eu/west"}, "not an AWS region"),
        ("[default]\nregion\n", {}, "config:2:"),
        ("[default]\nrole_arn = r\nsource_profile = default\n", {}, "in a circle"),
        ("[default]\ncredential_process = {process} wrong\n", {}, "no AWS credentials from"),
    ],
)
def test_a_bad_aws_setting_is_not_passed_over(config, variables, words, aws, model_server):
    assert words in ask(aws.env(config, variables=variables))["message"]
    assert not model_server.requests and not aws.calls


def test_a_source_of_credentials_that_is_set_up_wrongly_is_unavailable(aws):
    result = ask(aws.env("[default]\nrole_arn = r\nsource_profile = default\n"))
    assert result["code"] == "E_UNAVAILABLE" and "in a circle" in result["message"]

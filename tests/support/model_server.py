"""A loopback server for Anthropic's Messages and Batches APIs and OpenAI's Chat Completions and Responses, on a script.

with ModelServer() as server:
    server.script(Say("Looking.", calls=[("echo", {"text": "hi"})]), Say("It said hi."))
    # or: server.script(lambda asked: Fail(429) if "busy" in asked.request else Say("Fine."))
    (home / "workbench.toml").write_text(server.toml)   # then use "anthropic:test" or "openai:test"
"""

import itertools
import json
import os
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_rules import (
    NAME,
    Refused,
    blocks_of,
    check_anthropic,
    check_openai,
    check_responses,
    need,
    signature,
)

KEY_VARIABLE = "WORKBENCH_TEST_MODEL_KEY"
KEY = "loopback-key"
ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
_ids = itertools.count(1)


@dataclass
class Say:
    """A reply. A call is (name, arguments): the offered tool that ends with the name, else the name as it is."""

    text: str = ""
    calls: list = field(default_factory=list)
    thinking: str = ""
    stop: str | None = None
    #: "cut" ends the stream early, "error" puts an error event in it, "hang" stalls it until the next script.
    fault: str | None = None
    #: On Chat Completions, the tokens that it says it read.
    read: int = 100


@dataclass
class Fail:
    status: int
    message: str = "Scripted failure"
    retry_after: float | None = 0


@dataclass
class Asked:
    """A request, read the same way for every API."""

    body: dict

    @property
    def messages(self):
        def as_message(item):
            if item.get("type") == "function_call_output":
                return {"role": "tool", "content": item["output"]}
            return {"role": "assistant"} | item

        return self.body.get("messages") or list(map(as_message, self.body["input"]))

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def system(self):
        first = self.messages[0]
        return first["content"] if first["role"] == "system" else "".join(b["text"] for b in self.body["system"])

    @property
    def request(self):
        """The last text from the user."""
        said = [m["content"] for m in self.messages if m["role"] == "user" and isinstance(m["content"], str)]
        return said[-1]

    @property
    def results(self):
        """The text of each tool result since the model last spoke."""
        found = []
        for message in self.messages:
            if message["role"] == "assistant":
                found = []
            elif message["role"] == "tool":
                found.append(message["content"])
            else:
                results = [block for block in blocks_of(message) if block["type"] == "tool_result"]
                found += ["\n".join(part.get("text", "<image>") for part in block["content"]) for block in results]
        return found

    def offered(self, name):
        wanted = name.replace(".", "__")
        spellings = (name, wanted, name.replace(".", "_"))
        return next((tool for tool in self.tools if tool in spellings or tool.endswith(f"__{wanted}")), name)


class ModelServer(ThreadingHTTPServer):
    """``requests`` holds each accepted request, and ``refusals`` the reason for each that was not."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.batches = {}
        self.released = threading.Event()
        self.script()
        shared = {"api_key_env": KEY_VARIABLE}
        #: The ``models`` table of the settings; ``toml`` is the same as text.
        self.models = {
            "anthropic": {"base_url": self.url, **shared},
            "openai": {"base_url": f"{self.url}/v1", **shared},
        }
        self.toml = "".join(
            f"[models.{provider}]\n" + "".join(f'{key} = "{value}"\n' for key, value in table.items())
            for provider, table in self.models.items()
        )

    def __enter__(self):
        os.environ[KEY_VARIABLE] = KEY
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def script(self, *replies):
        """Replies in order, each a Say, a Fail or a function of Asked. A function that comes last goes on answering."""
        self.released.set()
        self.released = threading.Event()
        self.replies, self.requests, self.refusals = list(replies), [], []
        #: Set it to the context of each running model, by name, to answer as Ollama does.
        self.ollama = {}
        #: Set it to what the chat template supports, to answer as llama-server does.
        self.template_caps = {}

    def answer(self, body, check):
        asked = Asked(body)
        try:
            check(body)
            need(self.replies, "The script has no reply left")
        except Refused as refusal:
            self.refusals.append(str(refusal))
            return asked, Fail(400, str(refusal))
        self.requests.append(asked)
        reply = self.replies[0] if len(self.replies) == 1 and callable(self.replies[0]) else self.replies.pop(0)
        return asked, reply(asked) if callable(reply) else reply

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if KEY not in (self.headers.get("x-api-key"), self.headers.get("authorization", "").removeprefix("Bearer ")):
            return self._fail(Fail(401, "invalid x-api-key"))
        if self.path == "/v1/messages/batches":
            return self._create_batch(body["requests"])
        apis = {"/v1/messages": (check_anthropic, _events), "/v1/chat/completions": (check_openai, _chunks)}
        apis["/v1/responses"] = (check_responses, _response_events)
        if self.path not in apis:
            return self._fail(Fail(404, "Not found"))
        check, stream = apis[self.path]
        released = self.server.released
        asked, reply = self.server.answer(body, check)
        if isinstance(reply, Fail):
            return self._fail(reply)
        events = list(stream(asked, reply))
        if self.server.ollama:
            events = [event | {"system_fingerprint": "fp_ollama"} for event in events[:-1]] + events[-1:]
        if self.server.template_caps:
            events[-2] |= {"timings": {"prompt_n": reply.read}}
        if reply.fault:
            events = events[:-3] + ([_error(Fail(529, "Overloaded"))] if reply.fault == "error" else [])
        self._head(200, "text/event-stream")
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode())
        if reply.fault == "hang":
            released.wait(120)
        return None

    def do_GET(self):
        if self.path == "/api/ps":
            running = [{"name": name, "context_length": size} for name, size in self.server.ollama.items()]
            return self._send(200, json.dumps({"models": running}))
        if self.path.startswith("/props?"):
            return self._send(200, json.dumps({"chat_template_caps": self.server.template_caps}))
        batch_id, _, results = self.path.removeprefix("/v1/messages/batches/").partition("/")
        if batch_id not in self.server.batches:
            return self._fail(Fail(404, "No such batch"))
        if results:
            # The API promises no order.
            return self._send(200, "\n".join(json.dumps(line) for line in reversed(self.server.batches[batch_id])))
        return self._send(200, json.dumps(self._batch(batch_id, ended=True)))

    def _create_batch(self, requests):
        keys = [request["custom_id"] for request in requests]
        if not keys or len(set(keys)) < len(keys) or not all(NAME.fullmatch(key) for key in keys):
            return self._fail(Fail(400, f"custom_id must be unique and match {NAME.pattern}"))
        lines = self.server.batches[batch_id := f"msgbatch_{next(_ids)}"] = []
        for request in requests:
            asked, reply = self.server.answer(request["params"], check_anthropic)
            if isinstance(reply, Fail):
                result = {"type": "errored", "error": _error(reply)}
            else:
                result = {"type": "succeeded", "message": _message(asked, reply)}
            lines.append({"custom_id": request["custom_id"], "result": result})
        return self._send(200, json.dumps(self._batch(batch_id, ended=False)))

    def _batch(self, batch_id, ended):
        kinds = [line["result"]["type"] if ended else "processing" for line in self.server.batches[batch_id]]
        return {
            "id": batch_id,
            "type": "message_batch",
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": {
                k: kinds.count(k) for k in ("processing", "succeeded", "errored", "canceled", "expired")
            },
            "results_url": f"{self.server.url}/v1/messages/batches/{batch_id}/results" if ended else None,
        }

    def _fail(self, fail):
        waits = {"retry-after": str(fail.retry_after)} if fail.retry_after is not None else {}
        self._send(fail.status, json.dumps(_error(fail)), waits)

    def _send(self, status, text, headers=None):
        self._head(status, "application/json", {"content-length": str(len(text.encode())), **(headers or {})})
        self.wfile.write(text.encode())

    def _head(self, status, content_type, headers=None):
        self.send_response(status)
        for name, value in {"content-type": content_type, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()


def _error(fail):
    kind = ERROR_TYPES.get(fail.status, "overloaded_error" if fail.status == 529 else "api_error")
    return {"type": "error", "error": {"type": kind, "message": fail.message}}


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _message(asked, say):
    content = []
    if say.thinking:
        signed = signature(asked.body, asked.body["messages"], say.thinking)
        content.append({"type": "thinking", "thinking": say.thinking, "signature": signed})
    if say.text:
        content.append({"type": "text", "text": say.text})
    for name, arguments in say.calls:
        content.append(
            {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": asked.offered(name), "input": arguments}
        )
    cached = 50 if "cache_control" in asked.body else 0
    return {
        "id": f"msg_{next(_ids)}",
        "type": "message",
        "role": "assistant",
        "model": asked.body["model"],
        "content": content,
        "stop_reason": say.stop or ("tool_use" if say.calls else "end_turn"),
        "usage": {"input_tokens": 100, "output_tokens": 20, "cache_read_input_tokens": cached},
    }


def _events(asked, say):
    message = _message(asked, say)
    usage = message["usage"]
    opening = message | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(message["content"]):
        kind = block["type"]
        if kind == "tool_use":
            empty = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in _halves(json.dumps(block["input"]))]
        else:
            empty = {key: "" for key in block if key != "type"}
            deltas = [{"type": f"{kind}_delta", kind: part} for part in _halves(block[kind])]
            deltas += [{"type": "signature_delta", "signature": block["signature"]}] if kind == "thinking" else []
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": usage["output_tokens"]}}
    yield {"type": "message_stop"}


def _chunks(asked, say):
    def chunk(delta, finish=None):
        return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant"} | ({"reasoning_content": ""} if "deepseek" in asked.body["model"] else {}))
    for key, text in (("reasoning_content", say.thinking), ("content", say.text)):
        yield from (chunk({key: part}) for part in _halves(text) if part)
    for index, (name, arguments) in enumerate(say.calls):
        first, rest = _halves(arguments if isinstance(arguments, str) else json.dumps(arguments))
        function = {"name": asked.offered(name), "arguments": first}
        yield chunk({"tool_calls": [{"index": index, "id": f"call_{next(_ids)}", "function": function}]})
        yield chunk({"tool_calls": [{"index": index, "function": {"arguments": rest}}]})
    yield chunk({}, say.stop or ("tool_calls" if say.calls else "stop"))
    usage = {"prompt_tokens": say.read, "completion_tokens": 20}
    yield {"object": "chat.completion.chunk", "choices": [], "usage": usage}
    yield "[DONE]"


def _response_events(asked, say):
    output, after = [], ""
    if say.thinking:
        sealed = "sealed" if "reasoning.encrypted_content" in asked.body.get("include", ()) else None
        summary = [{"type": "summary_text", "text": say.thinking}]
        output.append({"type": "reasoning", "id": f"rs_{next(_ids)}", "summary": summary, "encrypted_content": sealed})
        after = f"-after-{output[0]['id']}"
    if say.text:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant", "content": content})
    for name, arguments in say.calls:
        ids = {"id": f"fc_{next(_ids)}{after}", "call_id": f"call_{next(_ids)}"}
        said = arguments if isinstance(arguments, str) else json.dumps(arguments)
        output.append({"type": "function_call", **ids, "name": asked.offered(name), "arguments": said})
    response = {"id": f"resp_{next(_ids)}", "object": "response", "status": "in_progress", "output": []}
    yield {"type": "response.created", "response": response}
    yield from ({"type": "response.output_text.delta", "delta": part} for part in _halves(say.text) if part)
    yield from ({"type": "response.output_item.done", "item": item} for item in output)
    status = "incomplete" if say.stop else "completed"
    usage = {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 40}}
    ended = {
        "status": status,
        "output": output,
        "usage": usage,
        "incomplete_details": say.stop and {"reason": say.stop},
    }
    yield {"type": f"response.{status}", "response": response | ended}

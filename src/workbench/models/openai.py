"""OpenAI, and any server that speaks its Chat Completions or Responses API: Ollama, vLLM, DeepSeek, Qwen."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable
from typing import Any

from workbench.config.models import ModelSettings, Price
from workbench.config.tls import tls_context
from workbench.core.errors import UsageError, missing_extra
from workbench.core.jsontext import Json, loads
from workbench.models import llama_cpp, responses
from workbench.models.base import Model, OnText
from workbench.models.chat_reply import REASONING_FIELDS, ChatReply
from workbench.models.ollama import exceeded_context
from workbench.models.tokens import estimate_tokens
from workbench.models.turn import ModelError, Prompt, Stop, TokenUsage, ToolCall, Turn

try:
    import openai
except ImportError as error:
    raise missing_extra('An "openai:" model', "openai") from error

_STOPS: dict[str, Stop] = {"stop": "done", "tool_calls": "done", "length": "max_tokens", "content_filter": "refusal"}


class OpenAIModel(Model):
    def __init__(self, name: str, options: ModelSettings, price: Price | None) -> None:
        super().__init__(name, options, price)
        #: None until the server has been asked.
        self._drops_tools: bool | None = None
        base_url = options.base_url or os.environ.get("OPENAI_BASE_URL")
        key = self._named_key() or os.environ.get("OPENAI_API_KEY")
        if not (base_url or key):
            raise UsageError(
                f"{name} needs a server. Set base_url under [models.openai] in workbench.toml "
                '(for Ollama, "http://localhost:11434/v1"), or OPENAI_BASE_URL, or OPENAI_API_KEY.'
            )
        # The SDK insists on a key, which a server on one's own machine does not have.
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            base_url=base_url,
            timeout=options.timeout,
            max_retries=0,
            http_client=openai.DefaultAsyncHttpxClient(verify=tls_context()),
        )

    def body(self, prompt: Prompt) -> Json:
        body, options = super().body(prompt), self.options
        if self._uses_responses(prompt):
            limits = {
                "max_output_tokens": options.max_tokens,
                "reasoning": options.effort and {"effort": options.effort},
            }
            return responses.request_for(body) | {k: v for k, v in limits.items() if v} | options.extra_body
        body["messages"] = [{k: v for k, v in each.items() if k != responses.ITEMS} for each in body["messages"]]
        if self.options.max_tokens:
            # OpenAI has renamed this; the servers that follow its API mostly have not.
            at_openai = self._client.base_url.host == "api.openai.com"
            body["max_completion_tokens" if at_openai else "max_tokens"] = self.options.max_tokens
        if self.options.effort:
            body["reasoning_effort"] = self.options.effort
        return body | self.options.extra_body

    async def close(self) -> None:
        await self._client.close()

    async def reply(self, prompt: Prompt, on_text: OnText) -> Turn:
        self._check_tools_arrive(prompt)
        body, reply = self.body(prompt), ChatReply()
        stream: openai.AsyncStream[Any]
        add: Callable[[ChatReply, Json], None]
        try:
            if self._uses_responses(prompt):
                stream = await self._client.responses.create(stream=True, extra_body=body)
                add = responses.add_event
            else:
                stream = await self._client.chat.completions.create(
                    model=body["model"],
                    messages=[],
                    stream=True,
                    stream_options={"include_usage": True},
                    extra_body=body,
                )
                add = ChatReply.add
            async with stream:
                async for chunk in stream:
                    add(reply, chunk.to_dict(warnings=False))
                    on_text(reply.texts.get("content", ""))
        except openai.APIStatusError as error:
            said = error.body.get("message") if isinstance(error.body, dict) else None
            raise self._refused(error.status_code, str(said or error.message), error.response.headers) from error
        except openai.APIConnectionError as error:
            raise self._unreachable(self._client.base_url.host, error) from error
        except (openai.APIError, ValueError) as error:
            raise self._cut(str(error)[:200]) from error
        if reply.finish is None:
            raise self._cut()
        if reply.from_llama_cpp and "tools" in body and not reply.calls and self._drops_tools is None:
            self._drops_tools = await llama_cpp.drops_tools(self._client, body["model"])
        self._check_tools_arrive(prompt)
        if context := await exceeded_context(self._client, body, reply):
            raise ModelError(
                "context_full",
                f"The server of {self.name} reads {context:,} tokens at most and drops the rest, so its reply was set "
                "aside. For Ollama, start it with OLLAMA_CONTEXT_LENGTH=64000.",
            )
        return self._read(reply, prompt)

    def _check_tools_arrive(self, prompt: Prompt) -> None:
        if self._drops_tools and prompt.tools.definitions:
            raise ModelError("bad_request", llama_cpp.DROPS_TOOLS.format(model=self.name))

    def _uses_responses(self, prompt: Prompt) -> bool:
        if self.options.api:
            return self.options.api == "responses"
        effort = self.options.extra_body.get("reasoning_effort", self.options.effort)
        return bool(prompt.tools.definitions) and responses.is_needed(self._id, effort)

    def _read(self, reply: ChatReply, prompt: Prompt) -> Turn:
        text = reply.texts.get("content") or reply.texts.get("refusal", "")
        message: Json = {"role": "assistant", "content": text or (None if reply.calls else "(empty)")}
        # A thinking model wants its reasoning back within a turn of tool calls; DeepSeek even when it is empty.
        message |= {key: reply.texts[key] for key in REASONING_FIELDS if key in reply.texts}
        # Reasoning that nothing follows is refused when it comes back.
        if reply.items and (text or reply.calls):
            message[responses.ITEMS] = reply.items
        calls: list[ToolCall] = []
        for call in reply.calls:
            if not call["id"] or any(call["id"] == earlier.id for earlier in calls):
                call["id"] = f"call_{uuid.uuid4().hex[:16]}"
            given, problem = _arguments(call["arguments"])
            calls.append(ToolCall(call["id"], *prompt.tools.restore(call["name"], given), problem))
            # Servers parse the arguments of earlier turns, and fail on those that are not JSON.
            function = {"name": call["name"], "arguments": call["arguments"] if given else "{}"}
            message.setdefault("tool_calls", []).append({"id": call["id"], "type": "function", "function": function})
        stop = "refusal" if reply.texts.get("refusal") else _STOPS.get(reply.finish or "", "unknown")
        return Turn(
            text=text,
            calls=calls,
            stop="tool_use" if calls and stop == "done" else stop,
            usage=self._usage(reply.usage, prompt, message),
            message=message,
            thinking=next((reply.texts[key] for key in REASONING_FIELDS if reply.texts.get(key)), ""),
            stop_detail=str(reply.finish),
        )

    def _usage(self, counted: Json | None, prompt: Prompt, message: Json) -> TokenUsage:
        if not counted:
            # The limit on a run's tokens must still hold, but a guess is not given a price.
            return TokenUsage(estimate_tokens(self.body(prompt)), estimate_tokens(message), cost=None)
        cached = (counted.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        return self.priced(
            TokenUsage((counted.get("prompt_tokens") or 0) - cached, counted.get("completion_tokens") or 0, cached)
        )


def _arguments(text: str) -> tuple[Json, str | None]:
    try:
        value = loads(text.strip() or "{}")
    except ValueError as error:
        return {}, f"The arguments are not valid JSON ({error}): {text[:200]}"
    return (value, None) if isinstance(value, dict) else ({}, "The arguments must be a JSON object.")

"""A streamed reply in the terms of OpenAI's Chat Completions."""

from __future__ import annotations

from dataclasses import dataclass, field

from workbench.core.jsontext import Json, dumps

#: DeepSeek, Qwen and llama.cpp use the first; Ollama and vLLM the second.
REASONING_FIELDS = ("reasoning_content", "reasoning")


@dataclass
class ChatReply:
    """A reply, gathered from its chunks."""

    texts: dict[str, str] = field(default_factory=dict)
    calls: list[Json] = field(default_factory=list)
    finish: str | None = None
    usage: Json | None = None
    fingerprint: str | None = None
    #: Only llama-server sends its timings.
    from_llama_cpp: bool = False
    #: The output of the Responses API, if the reply came from there.
    items: list[Json] = field(default_factory=list)
    _open: dict[int | None, Json] = field(default_factory=dict)

    def add(self, chunk: Json) -> None:
        self.usage = chunk.get("usage") or self.usage
        self.fingerprint = chunk.get("system_fingerprint") or self.fingerprint
        self.from_llama_cpp |= "timings" in chunk
        for choice in chunk.get("choices") or []:
            self.finish = choice.get("finish_reason") or self.finish
            delta = choice.get("delta") or {}
            for key in ("content", "refusal", *REASONING_FIELDS):
                if isinstance(delta.get(key), str):
                    self.texts[key] = self.texts.get(key, "") + delta[key]
            for part in delta.get("tool_calls") or []:
                self._add_to_call(part)

    def _add_to_call(self, part: Json) -> None:
        call = self._open.get(part.get("index"))
        # Some servers give every call index 0, and tell them apart by id alone.
        if call is None or (part.get("id") and call["id"] and part["id"] != call["id"]):
            call = self._open[part.get("index")] = {"id": "", "name": "", "arguments": ""}
            self.calls.append(call)
        function = part.get("function") or {}
        more = function.get("arguments") or ""
        call["id"] = call["id"] or part.get("id") or ""
        call["name"] = call["name"] or function.get("name") or ""
        call["arguments"] += more if isinstance(more, str) else dumps(more)

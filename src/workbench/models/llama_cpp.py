"""Noticing that llama-server never showed the tools to the model, which it does without a word."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import openai

DROPS_TOOLS = (
    "The chat template of {model} has no place for tools, so llama-server left them out and the model could call none. "
    "Use a model that is made for tool calls, or start the server with a --chat-template-file that has them."
)


async def drops_tools(client: openai.AsyncOpenAI, model_id: str) -> bool:
    from openai import APIError

    try:
        options: openai.RequestOptions = {"timeout": 10, "params": {"model": model_id}}
        said: Any = await client.get(str(client.base_url.join("../props")), cast_to=object, options=options)
        # A model may have a second template, for requests with tools.
        return said["chat_template_caps"]["supports_tools"] is False and not said.get("chat_template_tool_use")
    except (APIError, LookupError, TypeError, ValueError):
        return False

"""A small agent under real instrumentation. It prints its spans: python instrumented.py MODEL_SERVER_URL KEY"""

import asyncio
import sys
from contextlib import suppress

import anthropic
from google.protobuf.json_format import MessageToJson
from mcp import Client
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from openinference.instrumentation import OITracer, TraceConfig
from openinference.instrumentation.anthropic import AnthropicInstrumentor
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

spans, provider = InMemorySpanExporter(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
AnthropicInstrumentor().instrument(tracer_provider=provider, skip_dep_check=True)
tracer = OITracer(provider.get_tracer("agent"), TraceConfig())
server = MCPServer("sums", log_level="CRITICAL")


@server.tool()
def add(a: int, b: int) -> dict[str, int]:
    return {"sum": a + b}


@server.tool()
def fail() -> str:
    raise ToolError("It broke.")


@tracer.tool
def wait() -> None:
    """Never ends in time."""
    raise TimeoutError("Timed out.")


@tracer.agent
async def agent(question: str) -> str:
    async with Client(server, mode="legacy") as client:

        @tracer.tool(name="add")
        async def add_through_mcp(a: int, b: int) -> dict:
            """Adds."""
            return (await client.call_tool("add", {"a": a, "b": b})).structured_content

        await add_through_mcp(2, 3)
        await client.call_tool("fail")
    with suppress(TimeoutError):
        wait()
    model = anthropic.Anthropic(api_key=sys.argv[2], base_url=sys.argv[1])
    with model.messages.stream(model="test", max_tokens=50, messages=[{"role": "user", "content": question}]) as reply:
        return "".join(event.text for event in reply if event.type == "text")


asyncio.run(agent("What is 2 + 3?"))
print(MessageToJson(encode_spans(spans.get_finished_spans())))

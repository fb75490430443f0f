import base64
import io

import pytest
from PIL import Image

from tests.models.turns import one_turn, two_turns
from tests.support.model_server import Fail, Say
from workbench.models.turn import ModelError


def test_deepseek_gets_its_empty_reasoning_back(server, using):
    server.script(Say(calls=[("echo", {})]), Say("Done."))
    assert using("openai:deepseek-v4-pro", two_turns).text == "Done."


@pytest.mark.parametrize(
    ("model", "setting", "sent"),
    [
        ("claude-sonnet-5-5", "off", "between_tools"),
        ("claude-sonnet-4-20250514", "off", "disabled"),
        ("claude-haiku-5-5", "off", "disabled"),
        ("test", "between_tools", "between_tools"),
    ],
)
def test_thinking_is_turned_off_in_the_models_own_word(server, using, model, setting, sent):
    server.script(Say("Hi."))
    using(f"anthropic:{model}", one_turn, thinking=setting)
    assert server.requests[0].body["thinking"] == {"type": sent}


def test_qwens_words_for_a_long_request_are_an_overflow(server, using):
    server.script(Fail(400, "InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]"))
    with pytest.raises(ModelError) as raised:
        using("openai:qwen-plus", one_turn)
    assert raised.value.kind == "context_full"


@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "WEBP"])
def test_a_tall_image_is_scaled_down_and_a_damaged_one_named(server, using, form):
    Image.linear_gradient("L").resize((90, 9000)).save(file := io.BytesIO(), form)
    whole = file.getvalue()
    images = [whole, whole[: len(whole) // 2]] if form == "PNG" else [whole]
    content = [{"type": "image", "data": base64.b64encode(raw).decode()} for raw in images]
    server.script(Say(calls=[("echo", {})]), Say("Done."))
    assert using("anthropic:test", lambda model: two_turns(model, content)).text == "Done."
    shown, *rest = server.requests[1].messages[-1]["content"][0]["content"]
    assert Image.open(io.BytesIO(base64.b64decode(shown["source"]["data"]))).size == (20, 2000)
    assert ["Not shown" in block["text"] for block in rest] == [True] * (form == "PNG")


@pytest.mark.parametrize(
    ("running", "read", "cut"),
    [
        ({"qwen3:latest": 4096}, 4096, True),
        ({"qwen3:latest": 4096}, 2050, True),
        ({"qwen3:latest": 32768}, 8000, False),
        ({}, 4096, True),
        ({}, 8192, False),
    ],
)
def test_a_request_that_ollama_cut_is_an_overflow_that_names_the_cure(server, using, running, read, cut):
    async def work(model):
        try:
            return (await model.turn(model.prompt("word " * 8000))).text
        except ModelError as error:
            return error.kind, "4,096 tokens" in str(error), "OLLAMA_CONTEXT_LENGTH" in str(error)

    server.script(Say("Fine.", read=read))
    server.ollama = running
    assert using("openai:qwen3", work) == (("context_full", True, True) if cut else "Fine.")


def test_a_run_goes_on_with_less_when_ollama_drops_earlier_messages(server, bench):
    server.script(Say(calls=[("echo", {"text": "word " * 2000})]), Say("What was the question?"), Say("Echoed."))
    server.ollama = {"qwen3:latest": 4096}
    trace = bench(toml=server.toml + "[agent]\nmax_tools = 3\n").ask("Echo a long text", model="openai:qwen3")
    assert (trace.status, trace.answer) == ("completed", "Echoed.")


@pytest.mark.parametrize(("shown", "errors", "requests"), [(False, 3, 1), (True, 0, 3)])
def test_tools_that_llama_server_left_out_are_an_error_and_no_wrong_answer(server, bench, shown, errors, requests):
    server.script(lambda asked: Say("As an AI, I have no access to that."))
    server.template_caps = {"supports_tools": shown}
    cases = [{"request": f"Where is parcel {n}?", "expected": "find"} for n in range(3)]
    run = bench({}, server.toml).evaluate(cases, {"find": "Find a parcel."}, model="openai:small", concurrency=1)
    assert (run.metrics["errors"], len(server.requests)) == (errors, requests)
    assert ("--chat-template-file" in run._repr_html_()) != shown

import os
from threading import Thread

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.core.errors import UsageError
from workbench.text.decode import decode, read_text


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode(), "f") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("问题,工具\r\n查天气,weather\r\n", "gbk"),
        ("a,b\n" + "hello there,weather\n" * 3000 + "查一下天气,weather\n" + "hi,weather\n" * 2000, "gbk"),
        ("name\nMüller\n", "cp1252"),
        ("request\nWhat’s the weather in Zürich?\n", "cp1252"),
        ("Ñïķé ★★★ ¡¡¡ ñ§¶ Νіkе®™", "utf-8"),
        ("问题\t工具", "utf-16"),
        ("问题", "utf-8-sig"),
    ],
    ids=range(7),
)
def test_files_as_spreadsheets_save_them(text, encoding):
    assert decode(text.encode(encoding), "f") == text


def test_a_pipe_past_the_limit_is_refused(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    Thread(target=pipe.write_bytes, args=[b"x" * 2**21], daemon=True).start()
    with pytest.raises(UsageError, match="the limit is 1 MB"):
        read_text(pipe, 2**20)

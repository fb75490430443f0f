import json

import pytest

from workbench import Workbench


@pytest.fixture
def wb(tmp_path):
    with Workbench(tmp_path / "home") as workbench:
        yield workbench


@pytest.fixture
def other(tmp_path):
    with Workbench(tmp_path / "other") as workbench:
        yield workbench


@pytest.fixture
def lines(tmp_path):
    """Writes a file of JSON Lines. A string is written as it is."""

    def write(*records, name="log.jsonl"):
        texts = [each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in records]
        (tmp_path / name).write_text("\n".join(texts) + "\n", encoding="utf-8")
        return tmp_path / name

    return write

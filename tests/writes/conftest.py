import pytest

from tests.writes.skills import POLICY, SKILLS


@pytest.fixture
def wb(bench, bank):
    return bench({"bank": bank.entry}, POLICY, SKILLS)

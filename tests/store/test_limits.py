"""Input past a stated limit is refused in a process whose memory is capped, before much of it is read."""

import pytest

from tests.support.oversized import REFUSALS, attempted


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    return attempted(tmp_path_factory.mktemp("limits"), REFUSALS)


@pytest.mark.parametrize("attempt", REFUSALS)
def test_the_refusal_names_the_limit(said, attempt):
    assert REFUSALS[attempt] in said[attempt][0]

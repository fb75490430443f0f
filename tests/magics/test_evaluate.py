import pandas as pd

from tests.evals.samples import TOOLS, numbered, slipping


def test_evaluate_takes_the_notebooks_variables(shell):
    shell.user_ns |= {"mine": pd.DataFrame(numbered(4)), "catalog": TOOLS, "choose": slipping(wrong={0})}
    shell.run_cell("ev = %evaluate mine --tools catalog --selector choose").raise_error()
    assert (shell.user_ns["ev"].metrics["accuracy"], shell.user_ns["ev"].header.name) == (0.75, "mine")
    assert 'Did you mean "--selector"' in str(shell.run_cell("%evaluate mine --selecter x").error_in_exec)

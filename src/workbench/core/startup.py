"""Keeping the start of a process short."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec
from typing import Any

_GRAMMAR = "rfc3987_syntax"


def defer_iri_grammar() -> None:
    """Make ``rfc3987_syntax`` load on first use.

    JupyterLab installs it, and ``import jsonschema`` then spends seconds compiling its grammars, for a format check
    that nothing here asks for. jsonschema takes one function from it, so the standard LazyLoader would not help.
    """
    if _GRAMMAR in sys.modules or not (spec := find_spec(_GRAMMAR)) or not (loader := spec.loader):
        return
    module = sys.modules[_GRAMMAR] = module_from_spec(spec)
    names = vars(module)

    def loaded(name: str) -> Any:
        # Tools that scan every module ask for such names.
        if name.startswith("_") and name != "__all__":
            raise AttributeError(name)
        if names.pop("__getattr__", None):
            loader.exec_module(module)
        return getattr(module, name)

    names.update(__getattr__=loaded, is_valid_syntax=lambda term, value: loaded("is_valid_syntax")(term, value))


@contextmanager
def collection_paused() -> Iterator[None]:
    """For making many objects that all stay, as a large import does: collecting meanwhile only rescans them."""
    # Only the thread that will turn it on again may turn it off, or two at once could leave it off for good.
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()

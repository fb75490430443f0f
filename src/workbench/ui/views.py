"""Importing this module registers every static view: those in the modules here whose names end in ``_view``."""

import pkgutil
from importlib import import_module

from workbench import ui

for _found in pkgutil.iter_modules(ui.__path__):
    if _found.name.endswith("_view"):
        import_module(f"{ui.__name__}.{_found.name}")

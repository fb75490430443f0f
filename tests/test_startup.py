import gc
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from workbench.core.startup import collection_paused, defer_iri_grammar


def test_importing_jsonschema_compiles_no_grammar():
    subprocess.run(
        [sys.executable, "-c", "import sys, workbench, jsonschema; sys.exit('lark' in sys.modules)"], check=True
    )


def test_the_deferred_module_loads_on_first_use(tmp_path, monkeypatch, capsys):
    source = "print('compiled')\nTERMS = ['iri']\nis_valid_syntax = lambda term, value: term in TERMS"
    (tmp_path / "rfc3987_syntax.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "rfc3987_syntax")
    defer_iri_grammar()
    from rfc3987_syntax import is_valid_syntax

    assert capsys.readouterr().out == ""
    assert is_valid_syntax("iri", "") and not is_valid_syntax("other", "")
    assert sys.modules["rfc3987_syntax"].TERMS == ["iri"] and capsys.readouterr().out == "compiled\n"


def test_threads_that_pause_collection_together_leave_it_on():
    def pause_often(_):
        for _ in range(20_000):
            with collection_paused():
                pass

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(pause_often, range(4)))
        assert gc.isenabled()
    finally:
        sys.setswitchinterval(interval)
        gc.enable()

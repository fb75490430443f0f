import subprocess
import sys

from workbench.core.startup import defer_iri_grammar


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

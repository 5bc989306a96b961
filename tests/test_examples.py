import ast
import runpy

import pytest

from tests.helpers import TESTS

EXAMPLES = sorted((TESTS.parent / "scripts/examples").glob("*.py"))
#: It takes a file, and is tested with the export that writes one.
EXAMPLES.remove(TESTS.parent / "scripts/examples/play_from_tables.py")


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_each_example_runs_and_asserts_its_result(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = example.read_text("utf-8")
    assert any(isinstance(node, ast.Assert) for node in ast.parse(source).body)
    assert "from hulhe" not in source, "an example uses only the public names"
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out

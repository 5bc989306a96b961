import runpy

import pytest

from tests.helpers import TESTS

SCRIPTS = TESTS.parent / "scripts"
IMPORTED = sorted({*SCRIPTS.rglob("*.py")} - {*SCRIPTS.glob("examples/*.py")})


@pytest.mark.parametrize("script", IMPORTED, ids=lambda path: path.stem)
def test_each_script_imports_and_says_what_it_does(script, monkeypatch):
    monkeypatch.syspath_prepend(script.parent)
    assert runpy.run_path(str(script))["__doc__"]

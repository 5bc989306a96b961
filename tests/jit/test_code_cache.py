import os
import re
import subprocess
import sys
from pathlib import Path

import hulhe

CALLER = """
from hulhe.jit.decorators import kernel
from user.middle import callee

@kernel
def caller():
    return callee()
"""
CALLEE = """
from hulhe.jit.decorators import helper
from user.far import constants

@helper
def callee():
    return constants.ANSWER + {}
"""


def test_editing_a_callee_or_a_constant_in_another_package_recompiles_the_caller(tmp_path):
    (tmp_path / "user/far").mkdir(parents=True)
    for name in ("__init__.py", "far/__init__.py"):
        (tmp_path / "user" / name).touch()
    (tmp_path / "user/top.py").write_text(CALLER)

    def result_and_cache_hits(constant, added):
        (tmp_path / "user/far/constants.py").write_text(f"ANSWER = {constant}")
        (tmp_path / "user/middle.py").write_text(CALLEE.format(added))
        code = "from user.top import caller; print(caller(), len(caller.stats.cache_hits))"
        return subprocess.check_output(
            [sys.executable, "-B", "-c", code],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")},
            text=True,
        ).split()

    assert result_and_cache_hits(10, 1) == ["11", "0"]
    assert result_and_cache_hits(10, 1) == ["11", "1"]
    assert result_and_cache_hits(10, 2) == ["12", "0"]
    assert result_and_cache_hits(20, 2) == ["22", "0"]


def test_the_package_imports_its_modules_only_in_the_way_that_the_cache_follows():
    unfollowed = re.compile(r"^(from \.|import hulhe\.)", re.MULTILINE)
    sources = Path(hulhe.__file__).parent.rglob("*.py")
    assert not [path for path in sources if unfollowed.search(path.read_text("utf-8"))]

import errno

import pytest

from hulhe import HulheError, RunError
from hulhe.storage.files import replacing
from hulhe.storage.text import read_text


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "a"
    path.write_text("old")
    with pytest.raises(RunError, match="No space left"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError(errno.ENOSPC, "")
    assert [(one.name, one.read_text()) for one in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"#" * 1_000_001, "1 MB"), (b"ab\0\0c", "not a text")],
    ids=["large", "binary"],
)
def test_what_cannot_be_a_small_text_is_refused(data, message, tmp_path):
    (tmp_path / "a").write_bytes(data)
    with pytest.raises(HulheError, match=message):
        read_text(tmp_path / "a", "recipe")

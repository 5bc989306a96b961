import mimetypes
from pathlib import Path

from hulhe.web import server

EXPECTED = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def test_files_have_their_types_whatever_the_system_says(monkeypatch):
    mimetypes.init()
    for suffix in EXPECTED:  # as a Windows registry may have them
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    client = server.local_app("view.html", {}).test_client()
    files = Path(server.__file__).with_name("static").iterdir()
    served = {(file.suffix, client.get(f"/static/{file.name}").mimetype) for file in files}
    assert served == set(EXPECTED.items())

"""A Flask application that only this machine's own pages can use."""

import logging
import mimetypes
import socket
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from hulhe.runtime.errors import HulheError, RunError, whole_number
from hulhe.runtime.imports import import_extra

#: The pages' usual ports, which bookmarks and the links in reports rely on.
VIEW_PORT, DRILL_PORT = 8471, 8472

_LOOPBACK = "127.0.0.1"
_MOST_REQUEST_BYTES = 4096
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
#: Windows' registry may give Python others, and a browser then refuses the file.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

Call: TypeAlias = Callable[[dict[str, str]], dict[str, Any]]


def local_app(page: str, calls: Mapping[str, Call], at_once: Mapping[str, Call] = {}) -> Any:
    """Serves a page, and answers JSON objects of strings posted to `/api/NAME`.

    The `calls` run one at a time. Those in `at_once` are safe beside any other, and wait for none.
    """
    flask = import_extra("flask", "web")
    app, turn = flask.Flask("hulhe.web"), threading.Lock()
    app.config.update(
        TRUSTED_HOSTS=[_LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=_MOST_REQUEST_BYTES
    )
    app.json.sort_keys = False
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)

    def refuse_other_sites() -> None:
        own = flask.request.host_url.rstrip("/")
        if flask.request.headers.get("Origin", own) != own:
            flask.abort(403)

    def add_headers(response: Any) -> Any:
        response.headers.update(_HEADERS)
        return response

    def answer(name: str) -> tuple[dict[str, Any], int]:
        if name not in calls and name not in at_once:
            flask.abort(404)
        given = flask.request.get_json()
        if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
            return {"error": "A request must be a JSON object of strings."}, 400
        try:
            if name in at_once:
                return at_once[name](given), 200
            with turn:
                return calls[name](given), 200
        except HulheError as error:
            return {"error": str(error)}, 500 if isinstance(error, RunError) else 400

    app.before_request(refuse_other_sites)
    app.after_request(add_headers)
    app.add_url_rule("/", "page", lambda: app.send_static_file(page))
    app.add_url_rule("/api/<name>", "api", answer, methods=["POST"])
    return app


def listen(app: Any, port: int) -> Any:
    """A server on a loopback port, or on a free one for 0. It has `port` and `serve_forever`."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        # Bound here, because Werkzeug would print its own advice and exit.
        bound = socket.create_server((_LOOPBACK, whole_number("port", port, 0, 65535)))
    except OSError as error:
        raise HulheError(f"Cannot listen on port {port}: {error.strerror}. Try another.") from None
    with bound:
        make_server = import_extra("werkzeug.serving", "web").make_server
        return make_server(_LOOPBACK, port, app, threaded=True, fd=bound.fileno())

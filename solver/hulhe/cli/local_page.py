"""Running a local page until Ctrl-C."""

import sys
import threading
import webbrowser
from typing import Any

from hulhe.runtime.errors import HulheError


def serve(app: Any, port: int, browser: bool, usual_port: int = 0) -> None:
    """Print the page's address, and with `browser` open it.

    A `port` of 0 is the usual one or, if another program has that, any free one.
    """
    from hulhe.web.server import listen

    try:
        listening = listen(app, port or usual_port)
    except HulheError:
        if port or not usual_port:
            raise
        print(f"hulhe: port {usual_port} is in use, so bookmarks lead elsewhere.", file=sys.stderr)
        listening = listen(app, 0)
    with listening as server:
        address = f"http://127.0.0.1:{server.port}/"
        print(f"Open {address} in a browser. Ctrl-C stops.", flush=True)
        if browser:  # a text browser would block
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
    raise KeyboardInterrupt  # the server swallows it

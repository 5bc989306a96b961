"""Running a local page until Ctrl-C."""

import threading
import webbrowser
from typing import Any


def serve(app: Any, port: int, browser: bool) -> None:
    """Print the page's address, and with `browser` open it."""
    from hulhe.web.server import listen

    with listen(app, port) as server:
        address = f"http://127.0.0.1:{server.port}/"
        print(f"Open {address} in a browser. Ctrl-C stops.", flush=True)
        if browser:  # a text browser would block
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
    raise KeyboardInterrupt  # the server swallows it

"""Serving a page on loopback, and opening it in a real browser."""

import threading
from contextlib import contextmanager

from playwright.sync_api import expect

from hulhe.web.server import listen

WIDTHS = [1200, 360]
expect.set_options(timeout=120_000)  # a first re-solve compiles its kernels


@contextmanager
def served(app, port):
    with listen(app, port) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.02], daemon=True)
        thread.start()
        try:
            yield server.port
        finally:
            server.shutdown()
            thread.join()  # it frees the port


@contextmanager
def opened(browser, app, width):
    """The page may ask for nothing but its own server's files, and must fit its width."""
    with served(app, 0) as port:
        page, faults = browser.new_page(viewport={"width": width, "height": 740}), []
        own = f"http://127.0.0.1:{port}/"
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda one: one.url.startswith(own) or faults.append(one.url))
        try:
            page.goto(own)
            yield page
            assert not faults and page.evaluate("document.documentElement.scrollWidth") <= width
        finally:
            page.close()


def go(page, fragment):
    page.evaluate("fragment => location.hash = fragment", fragment)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

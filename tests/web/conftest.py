import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            if os.environ.get("HULHE_NEEDS_BROWSER"):
                raise
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")

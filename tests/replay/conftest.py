import pytest
from browser import chromium


@pytest.fixture(scope="package")
def browser():
    """One launch for this folder. Playwright holds the thread's event loop, so it does not outlive these tests."""
    with chromium() as browser:
        yield browser

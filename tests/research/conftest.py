import importlib.util
import os

import pytest


@pytest.fixture(scope="session")
def needs():
    """Skips for want of an extra, except in CI, which has them all."""

    def check(extra, *modules):
        if not all(map(importlib.util.find_spec, modules)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the `{extra}` extra")

    return check

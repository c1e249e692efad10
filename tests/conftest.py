"""Every test runs in a sandbox, with an emptied environment."""

import os
import time

import pytest
from hypothesis import HealthCheck, settings

from crumbs.base.state import STATE
from tests.notes import Shop
from tests.sandbox import Sandbox

settings.register_profile(
    "crumbs",
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
# With `--hypothesis-profile long --hypothesis-seed N`; see docs/robustness.md.
settings.register_profile("long", settings.get_profile("crumbs"), max_examples=5000, derandomize=False)
settings.load_profile("crumbs")


def pytest_itemcollected(item):
    if item.path.parent.name in ("fuzz", "stress"):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def box(tmp_path_factory):
    sandbox = Sandbox(tmp_path_factory.mktemp("box"))
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if not name.startswith("PYTEST_"):
                patch.delenv(name)
        for name, value in sandbox.env.items():
            patch.setenv(name, value)
        patch.chdir(sandbox.root)
        if hasattr(time, "tzset"):
            time.tzset()
        yield sandbox
    # Whatever any test makes crumbs write under state/ must be in the registry.
    written = {path.name for path in (sandbox.crumbs_home / "state").glob("[!.]*")}
    assert written - STATE.keys() == set()


@pytest.fixture
def shop(box):
    return Shop(box)

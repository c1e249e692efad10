"""See tests/hostlab for how to write a test that drives a real host."""

from contextlib import closing

import pytest

from tests.hostlab.lab import Lab


@pytest.fixture
def lab(box):
    with closing(Lab(box)) as lab:
        yield lab

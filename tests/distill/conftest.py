import pytest

from tests.distill.talks import Talk
from tests.llm.server import serving


@pytest.fixture
def model(box):
    """The sandbox's backend."""
    with serving() as endpoint:
        box.env |= endpoint.env
        yield endpoint


@pytest.fixture
def talk(box):
    return Talk(box)

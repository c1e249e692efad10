import pytest

from tests.llm.server import serving
from tests.review.desk import Desk


@pytest.fixture
def desk(box):
    return Desk(box)


@pytest.fixture
def model(box):
    with serving() as endpoint:
        box.env |= endpoint.env
        yield endpoint

import pytest

from tests.llm.server import serving
from tests.review.project import Project


@pytest.fixture
def project(box):
    return Project(box)


@pytest.fixture
def model(box):
    with serving() as endpoint:
        box.env |= endpoint.env
        yield endpoint

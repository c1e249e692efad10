import pytest

from tests.llm.server import serving


@pytest.fixture
def endpoint():
    with serving() as endpoint:
        yield endpoint

import pytest

from tests.anchors.shop import Shop


@pytest.fixture
def shop(box):
    return Shop(box)

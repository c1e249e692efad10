import pytest

from tests.importing.desk import Desk


@pytest.fixture
def desk(box):
    return Desk(box)

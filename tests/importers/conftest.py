import pytest

from tests.importers.desk import Desk


@pytest.fixture
def desk(box):
    return Desk(box)

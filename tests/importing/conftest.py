import pytest

from tests.importing.user import User


@pytest.fixture
def user(box):
    return User(box)

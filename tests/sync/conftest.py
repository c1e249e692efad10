import pytest

from tests.sync.machines import Machine, Remote


@pytest.fixture
def remote(box):
    return Remote(box)


@pytest.fixture
def a(box, remote):
    machine = Machine(box, "laptop")
    machine.sync(remote)
    return machine


@pytest.fixture
def b(box, remote):
    machine = Machine(box, "desktop", "git@example.com:acme/api.git")
    machine.sync(remote)
    return machine

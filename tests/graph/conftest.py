import pytest

from crumbs.memories.remember import remember


@pytest.fixture
def user(box):
    return box.ctx(user_present=True)


@pytest.fixture
def agent(box):
    return box.ctx(door="mcp")


@pytest.fixture
def save(user):
    """Saves a memory, by default as the user, and gives its id."""
    return lambda text, ctx=user, **details: remember(ctx, text, **details)["memory"]["id"]

import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crumbs.base import fastjson, files
from crumbs.base.locks import Busy, Lock

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
)


@given(values)
def test_json_agrees_with_the_standard_module(value):
    assert fastjson.loads(json.dumps(value)) == value
    assert fastjson.dumps(value, 2) == json.dumps(value, indent=2, ensure_ascii=False)


@pytest.mark.parametrize("data", [b"", b"{", b"{} x", b"[" * 101 + b"]" * 101, b"[" * 100_000])
def test_a_bad_message_is_a_value_error(data):
    with pytest.raises(ValueError):
        fastjson.loads_message(data)


def test_a_message_may_be_nested_100_deep():
    assert fastjson.loads_message(b"[" * 100 + b"]" * 100)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_write_keeps_a_symlink_and_its_mode(box):
    target, link = box.root / "target", box.root / "link"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    files.write(str(link), b"new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o640)


def test_damaged_state_reads_as_missing(box):
    path = box.root / "state"
    files.save_state(str(path), {"a": "text"})
    assert files.load_state(str(path)) == {"a": "text"}
    path.write_bytes(path.read_bytes().replace(b"text", b"next"))
    assert files.load_state(str(path)) is None


def test_a_lock_has_a_bounded_wait_and_is_free_afterwards(box):
    path = str(box.root / "lock")
    with Lock(path, 0), pytest.raises(Busy), Lock(path, 0.05):
        pass
    with Lock(path, 0):
        pass

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crumbs.base.errors import UsageError
from crumbs.model import times

NOW = times.seconds("2026-08-31T10:00:00Z")


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2026-09-01", "2026-09-01T23:59:59Z"),
        ("2026-09-01T17:00", "2026-09-01T17:00:00Z"),
        ("2026-09-01 17:00:30+02:00", "2026-09-01T15:00:30Z"),
        ("2026-09-01T17:00:00-0500", "2026-09-01T22:00:00Z"),
        ("Sep 1, 2026", "2026-09-01T23:59:59Z"),
        ("30d", "2026-09-30T10:00:00Z"),
        ("2w", "2026-09-14T10:00:00Z"),
        ("6m", "2027-02-28T10:00:00Z"),
        ("30 days", "2026-09-30T10:00:00Z"),
        ("1 month", "2026-09-30T10:00:00Z"),
        ("Tomorrow", "2026-09-01T23:59:59Z"),
        ("never", ""),
    ],
)
def test_expiry(text, instant):
    assert times.parse_expiry(text, NOW) == instant


@pytest.mark.parametrize(
    "text", ["soon", "2026-02-30", "01/02/2026", "-3d", "3", "2026-09-01T25:00", "²d", "30s", "5 minutes"]
)
def test_a_bad_expiry_is_named(text):
    with pytest.raises(UsageError, match="Cannot read the expiry"):
        times.parse_expiry(text, NOW)


def test_since_yesterday_starts_with_that_day():
    assert times.parse_since("yesterday", NOW) == "2026-08-30T00:00:00Z"


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="this system cannot change its time zone")
def test_a_day_ends_at_local_midnight(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    assert times.parse_expiry("2026-09-01", NOW) == "2026-09-01T14:59:59Z"


@given(st.integers(0, 4 * 10**9))
def test_stamps_round_trip(seconds):
    assert times.seconds(times.parse_instant(times.stamp(seconds))) == seconds

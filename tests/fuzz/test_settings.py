"""config.toml: read, and changed one key at a time."""

import tomllib
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from crumbs.base.errors import CrumbsError
from crumbs.base.settings import SETTINGS, Settings, flatten
from crumbs.core.configfile import with_setting
from tests.fuzz.inputs import damaged, texts

LAYOUTS = [
    '# Mine.\n[recall]\nlimit = 7  # More.\n\n[backend]\norder = ["claude", "none"]\n\n[openai]\nurl = "http://a/#b"\n',
    "recall.limit = 7\nbackend.order = ['codex']  # Don't pay twice.\n\n[capture]\nmode = 'review'",
    '[backend]\r\norder = [\r\n  "claude",\r\n  "none",\r\n]\r\n[Recall]\r\nLimit = 7\r\n',
    '["recall"]\n"limit" = 7\n[openai]\nmodel = """\n[backend]\norder = 1\n"""\n',
    "",
]
changes = st.one_of(
    st.tuples(st.sampled_from(["recall.limit", "backend.timeout"]), st.none() | st.integers(1, 100)),
    st.tuples(st.sampled_from(["recall.on_prompt", "sync.auto"]), st.none() | st.booleans()),
    st.tuples(st.sampled_from(["openai.url", "openai.model"]), st.none() | texts),
    st.tuples(st.just("backend.order"), st.none() | st.lists(st.sampled_from(["claude", "none"])).map(tuple)),
)
configs = damaged(st.sampled_from(LAYOUTS), "inf", "nan", "1979-05-27", "[[recall]]\n", "{a = 1}", "9" * 5000)


def read(text):
    return {key: tuple(v) if isinstance(v, list) else v for key, v in flatten(tomllib.loads(text)).items()}


def changed(text, key, value):
    return {name: found for name, found in (read(text) | {key: value}).items() if found is not None}


@given(configs)
def test_any_config_gives_values_of_the_right_type_or_names_the_file(box, text):
    (box.root / "config.toml").write_bytes(text.encode())
    settings = Settings(str(box.root), {})
    for key, setting in SETTINGS.items():
        try:
            assert type(settings[key]) is type(setting.default)
        except CrumbsError as error:
            assert "config.toml" in str(error)


@given(st.sampled_from(LAYOUTS), st.lists(changes, max_size=4))
def test_each_layout_takes_any_change_and_keeps_its_comments(text, steps):
    comments = [comment for comment in ("# Mine.", "# More.", "# Don't pay twice.") if comment in text]
    for key, value in steps:
        text, expected = with_setting(text, key, value), changed(text, key, value)
        assert read(text) == expected
    assert all(comment in text for comment in comments) or any(value is None for _, value in steps)


@given(configs, changes)
def test_a_change_to_any_config_is_exact_or_refused(text, change):
    with suppress(ValueError):
        assert repr(sorted(read(with_setting(text, *change)).items())) == repr(sorted(changed(text, *change).items()))

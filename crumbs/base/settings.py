"""The table of settings, and their values from the environment, config.toml or the defaults."""

from __future__ import annotations

import os

from crumbs.base import files
from crumbs.base.errors import CrumbsError, UsageError, closest
from crumbs.base.text import decode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_WORDS = {
    "true": True,
    "on": True,
    "yes": True,
    "1": True,
    "false": False,
    "off": False,
    "no": False,
    "0": False,
}


class Setting:
    """The default's type is the setting's type. A tuple is a list of words, or with `has_spaces` of phrases."""

    def __init__(
        self,
        key: str,
        default: Any,
        help: str,
        *,
        choices: tuple[str, ...] = (),
        low: float = 0,
        high: float = 0,
        has_spaces: bool = False,
    ) -> None:
        self.key, self.default, self.help = key, default, help
        self.choices, self.low, self.high, self.has_spaces = choices, low, high, has_spaces
        self.variable = "CRUMBS_" + key.replace(".", "_").upper()

    def expected(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, int | float):
            return f"a {'whole ' * isinstance(self.default, int)}number from {self.low} to {self.high}"
        if isinstance(self.default, tuple):
            return "a list of " + (
                ", ".join(self.choices) or ("texts, with commas between" if self.has_spaces else "words")
            )
        return "one of " + ", ".join(self.choices) if self.choices else "text"

    def parse(self, raw: Any) -> Any:
        """Takes a TOML value or what a user typed. Raises ValueError for a wrong one."""
        if isinstance(self.default, bool):
            if str(raw).strip().lower() in _WORDS:
                return _WORDS[str(raw).strip().lower()]
        elif isinstance(self.default, int | float):
            number = type(self.default)(str(raw))
            if self.low <= number <= self.high:
                return number
        elif isinstance(self.default, tuple):
            typed = str(raw).split(",") if self.has_spaces else str(raw).replace(",", " ").split()
            return tuple(map(self._word, raw if isinstance(raw, list | tuple) else filter(str.strip, typed)))
        else:
            return self._word(raw)
        raise ValueError(raw)

    def _word(self, raw: Any) -> str:
        if not isinstance(raw, str) or (self.choices and raw.strip().lower() not in self.choices):
            raise ValueError(raw)
        return raw.strip().lower() if self.choices else raw.strip()


BACKEND_NAMES = ("claude", "codex", "gemini", "openai", "none")

_TABLE = (
    Setting("context.budget", 9500, "Bytes given to a conversation at its start.", low=2000, high=9500),
    Setting("context.subagent_budget", 2500, "Bytes given to a subagent; 0 gives none.", high=9500),
    Setting("recall.limit", 5, "Results that `recall` returns when no limit is given.", low=1, high=100),
    Setting("recall.on_prompt", True, "Add the memories that strongly match each prompt."),
    Setting(
        "recall.on_action", True, "Add a memory when the agent touches its file, runs its command or meets its error."
    ),
    Setting("handoff.keep_days", 14, "Days after which a handoff ages out.", low=1, high=3650),
    Setting("monitor.threshold", 45, "Percent of the context window at which to checkpoint; 0 is never.", high=100),
    Setting("monitor.window", 200_000, "The window's tokens, when the host does not say.", low=1000, high=10**8),
    Setting(
        "capture.mode",
        "auto",
        "`auto` keeps distilled facts, decisions and lessons at once; `review` holds everything from an agent "
        "in the inbox; `off` distils nothing.",
        choices=("auto", "review", "off"),
    ),
    Setting("capture.contradictions", True, "Ask the model whether a distilled memory makes an older one obsolete."),
    Setting("capture.task_review", False, "After real work, ask the agent once whether anything is worth saving."),
    Setting("capture.chunk_size", 24_000, "Characters of conversation in one model call.", low=1000, high=400_000),
    Setting("capture.relations", False, "Let distillation propose relations, which wait in the inbox."),
    Setting(
        "consent.unattended",
        "apply",
        "What a run with nobody present gets of the standing instructions that are due.",
        choices=("apply", "skip", "by_trust"),
    ),
    Setting("tasks.test_commands", (), "More command patterns that count as running the tests.", has_spaces=True),
    Setting("tasks.cooldown_minutes", 10, "Minutes before a task whose lease failed is claimed again.", high=10_080),
    Setting("backup.auto", True, "Back up at most once a day, when something has changed."),
    Setting("backup.keep", 7, "Automatic backups that are kept.", low=1, high=1000),
    Setting("backend.order", ("none",), "The model backends, tried in this order.", choices=BACKEND_NAMES),
    Setting("backend.daily_calls", 50, "The most model calls that this machine makes in a day.", high=100_000),
    Setting("backend.timeout", 120, "Seconds that one model call may take.", low=1, high=600),
    Setting("backend.claude_model", "haiku", "The model that `claude` is asked for; empty is its default."),
    Setting("backend.codex_model", "", "The model that `codex` is asked for; empty is its default."),
    Setting("backend.gemini_model", "flash", "The model that `gemini` is asked for; empty is its default."),
    Setting("openai.url", "", "The OpenAI-compatible endpoint of the `openai` backend."),
    Setting("openai.model", "", "The model to ask it for."),
    Setting("openai.key_variable", "", "The name of the environment variable that holds its API key."),
    Setting("embeddings.url", "", "An OpenAI-compatible endpoint for semantic recall; empty is off."),
    Setting("embeddings.model", "", "The embedding model to ask for."),
    Setting("embeddings.key_variable", "", "The name of the environment variable that holds its API key."),
    Setting("import.skip", (), "Sources that `import` leaves out unless --from names them."),
    Setting("sync.auto", False, "Sync in the background when a conversation starts and ends."),
    Setting("store.lock_wait", 20, "Seconds that a write waits for another writer.", high=600),
)
SETTINGS = {setting.key: setting for setting in _TABLE}


def setting_named(key: str) -> Setting:
    if key not in SETTINGS:
        meant = closest(key, list(SETTINGS))
        remedy = f"did you mean {meant}?" if meant else "`crumbs config` lists them all."
        raise UsageError(f"There is no setting {key}; {remedy}")
    return SETTINGS[key]


class Settings:
    def __init__(self, home: str, env: Mapping[str, str]) -> None:
        self.path = os.path.join(home, "config.toml")
        self._cache = os.path.join(home, "state", "cache", "config")
        self._env = env
        self._written: dict[str, Any] | None = None

    def __getitem__(self, key: str) -> Any:
        return self.with_source(key)[0]

    def with_source(self, key: str) -> tuple[Any, str]:
        """The value, and where it comes from: a variable's name, the file's path or "default"."""
        setting = SETTINGS[key]
        if self._env.get(setting.variable):
            raw, source = self._env[setting.variable], setting.variable
        elif key in self.written():
            raw, source = self.written()[key], self.path
        else:
            return setting.default, "default"
        try:
            return setting.parse(raw), source
        except ValueError:
            raise CrumbsError(f"{source} sets {key} to {raw!r}; make it {setting.expected()}.") from None

    def written(self) -> dict[str, Any]:
        """What config.toml holds, by dotted key. The parse is cached, since tomllib is slow to import."""
        if self._written is None:
            source = files.read(self.path)
            cached: Any = files.load_state(self._cache) if source else (source, {})
            if not cached or cached[0] != source:
                cached = (source, self._parse(decode(source or b"")))
                files.save_state(self._cache, cached)
            self._written = cached[1]
        return self._written

    def _parse(self, text: str) -> dict[str, Any]:
        import tomllib

        try:
            return flatten(tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            raise CrumbsError(f"{self.path} is not valid TOML: {error}; correct it in an editor.") from None


def flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        key = prefix + name.lower()
        if isinstance(value, dict):
            flat |= flatten(value, key + ".")
        else:
            flat[key] = [_plain(item) for item in value] if isinstance(value, list) else _plain(value)
    return flat


def _plain(value: object) -> object:
    return value if isinstance(value, str | int | float) else str(value)

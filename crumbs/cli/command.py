"""How a command is declared, and how its arguments are read. Help, docs and completion use the same table.

argparse is not used: importing and building it takes longer than a whole `recall` should.
"""

from __future__ import annotations

from crumbs.base.errors import UsageError, closest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from typing import Any, TypeVar

    from crumbs.base.context import Context

    Data = dict[str, Any]
    Result = TypeVar("Result")

# The subcommands that people mean by words from other tools.
_SYNONYMS = {
    **dict.fromkeys(("add", "create", "new"), ("add", "new")),
    **dict.fromkeys(("rm", "remove", "delete"), ("remove", "rm", "cancel", "reject", "unset")),
    **dict.fromkeys(("close", "finish", "complete"), ("done",)),
    **dict.fromkeys(("approve", "accept"), ("accept", "confirm")),
    "ls": ("list",),
    "start": ("activate",),
    "stop": ("pause",),
}
# Likewise for flags, also those of another crumbs command.
_FLAG_SYNONYMS = {
    **dict.fromkeys(("yes", "y", "force", "f"), ("--apply", "--yes")),
    **dict.fromkeys(("output", "o"), ("--out",)),
    "all": ("--history",),
    "history": ("--all",),
    "n": ("--limit",),
}


class Option:
    """A flag. With no `value` name it is a switch, which passes `const`.

    Its value must be one of `choices`. `usual` values are offered likewise, but the operation checks them, since it
    also takes synonyms or an empty one. Help lists the flags of a `group` under that heading.
    """

    def __init__(
        self,
        flag: str,
        help: str,
        value: str = "",
        *,
        key: str = "",
        repeats: bool = False,
        choices: Sequence[str] = (),
        usual: Collection[str] = (),
        const: object = True,
        required: bool = False,
    ) -> None:
        self.flag, self.help, self.value = flag, help, value
        self.key = key or flag[2:].replace("-", "_")
        self.repeats, self.choices, self.const, self.required = repeats, choices, const, required
        self.offered, self.group = choices or usual, ""

    def read(self, text: str) -> str | int:
        """A value called N is a whole number."""
        if self.value == "N":
            if not (text.isascii() and text.removeprefix("-").isdigit() and len(text) < 18):
                raise UsageError(f"{self.flag} takes a whole number, not {text!r}.")
            return int(text)
        if self.choices and text.lower() not in self.choices:
            raise UsageError(f"{self.flag} cannot be {text!r}; use one of {', '.join(self.choices)}.")
        return text.lower() if self.choices else text


class Operand:
    """A positional argument. `takes` is "one", "words" (the rest, joined by spaces) or "list" (the rest)."""

    def __init__(self, key: str, help: str, *, takes: str = "one", optional: bool = False, name: str = "") -> None:
        self.key, self.help, self.takes, self.optional = key, help, takes, optional
        self.name = name or key.upper()


class Command:
    """`run` takes the context and the arguments that were given, by key, and returns the JSON.

    `show` words that for a person. `failed` says whether it is a check that did not pass.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        run: Callable[..., Result],
        show: Callable[[Result, Context], str],
        arguments: Sequence[Option | Operand] = (),
        *,
        examples: Sequence[str],
        details: str = "",
        failed: Callable[[Result], bool] = lambda data: False,
    ) -> None:
        self.name = name
        self.summary = summary
        # The type checker has seen that the three agree on the result's type. From here on it does not matter.
        self.run: Callable[..., Any] = run
        self.show: Callable[[Any, Context], str] = show
        self.failed: Callable[[Any], bool] = failed
        self.options = [argument for argument in arguments if isinstance(argument, Option)]
        self.operands = [argument for argument in arguments if isinstance(argument, Operand)]
        self.arguments: list[Option | Operand] = [*self.operands, *self.options]
        self.examples = examples
        self.details = details
        self.word = name.split()[-1]

    def parse(self, words: Sequence[str], subcommands: Sequence[str] = ()) -> Data:
        options = {option.flag: option for option in (*self.options, *COMMON_OPTIONS)}
        values: Data = {}
        operands: list[str] = []
        flags: dict[str, str] = {}  # The one that set each key.
        follows: dict[int, str] = {}  # By an operand's place, the flag whose value stood just before it.
        rest = iter(words)
        for word in rest:
            flag, has_value, value = word.partition("=")
            if word == "--":
                follows.pop(len(operands), None)
                operands += rest
            elif option := options.get(flag):
                if has_value and not option.value:
                    raise UsageError(f"{flag} takes no value; leave out ={value}.")
                given = value if has_value else next(rest, None) if option.value else ""
                if given is None or (given in options and not has_value):
                    raise UsageError(f"{flag} needs a value: {flag} {option.value}.")
                read = option.read(given) if option.value else option.const
                is_own = option not in COMMON_OPTIONS  # Of those the last holds, so that an alias can set one.
                if is_own and not option.repeats and values.get(option.key, read) != read:
                    earlier = flags[option.key]
                    fault = "is given twice" if earlier == flag else f"contradicts {earlier}"
                    raise UsageError(f"{flag} {fault}, and only one can hold; leave one out.")
                values[option.key] = [*values.get(option.key, ()), read] if option.repeats else read
                flags[option.key] = flag
                follows[len(operands)] = flag if is_own and option.value else ""
            elif word.startswith("-") and word.lstrip("-")[:1].isalpha() and " " not in flag:
                raise UsageError(f"`crumbs {self.name}` has no option {flag}; {self._instead_of(flag, options)}")
            else:
                operands.append(word)
        for option in self.options:
            if option.required and option.key not in values:
                raise UsageError(f"`crumbs {self.name}` needs {option.flag} {option.value}.")
        if operands and subcommands and not self.operands:
            synonyms = (name for name in _SYNONYMS.get(operands[0], ()) if name in subcommands)
            meant = next(synonyms, None) or closest(operands[0], list(subcommands))
            remedy = f"did you mean {meant}?" if meant else f"it has {', '.join(subcommands)}."
            raise UsageError(f"`crumbs {self.name}` has no subcommand {operands[0]!r}; {remedy}")
        for place, flag in follows.items():
            if flag and self._is_stray(operands, place):
                remedy = "quote the value, " + f"repeat {flag}, " * options[flag].repeats + "or put the flags last"
                raise UsageError(f"{flag} takes one value, and {operands[place]!r} follows it; {remedy}.")
        return values | self._assign(operands)

    def _is_stray(self, words: list[str], place: int) -> bool:
        """Whether the word after a flag's value looks like more of it, as in `"Use pnpm" --tag a b`."""
        takes = self.operands[-1].takes if self.operands and place < len(words) else "one"
        is_before_quoted_text = takes == "words" and len(words) > 1 and " " in words[-1]
        return takes != "one" and (place > 0 or is_before_quoted_text)

    def _assign(self, words: list[str]) -> Data:
        values: Data = {}
        for operand in self.operands:
            if not words and not operand.optional:
                raise UsageError(f"`crumbs {self.name}` needs {operand.name}, as in: {self.examples[0]}")
            if words and operand.takes == "one":
                values[operand.key] = words.pop(0)
            elif words:
                values[operand.key], words = words if operand.takes == "list" else " ".join(words), []
        if words:
            raise UsageError(f"`crumbs {self.name}` does not expect {words[0]!r}; {self._place_for(words[0])}")
        return values

    def _instead_of(self, flag: str, options: Collection[str]) -> str:
        name = flag.lstrip("-")
        if name == "dry-run" and "--apply" in options:
            return "leave it out, since the plan is only shown until you add --apply."
        meant = next((other for other in _FLAG_SYNONYMS.get(name, ()) if other in options), "") or self._as_value(name)
        if not meant and (close := closest(name, [known[2:] for known in options], 0.7)):
            meant = f"--{close}"
        takes_text = any(operand.takes == "words" for operand in self.operands)
        help = f"see `crumbs {self.name} --help`" + ", or put -- before text" * takes_text
        return f"did you mean {meant}?" if meant else f"{help}."

    def _place_for(self, word: str) -> str:
        if meant := self._as_value(word):
            return f"did you mean {meant}?"
        flags = [f" {option.flag} " for option in self.options if option.value and not self.operands]
        example = next((example for example in self.examples if any(flag in example for flag in flags)), "")
        return f"a value follows its flag, as in: {example}" if example else f"see `crumbs {self.name} --help`."

    def _as_value(self, word: str) -> str:
        """Such as `--type rule` for "rules"."""
        spellings = (word, word.removesuffix("s"))
        return next((f"{o.flag} {value}" for o in self.options for value in o.offered if value in spellings), "")


COMMON_OPTIONS = (
    Option("--json", "Print one JSON object."),
    Option("--home", "Use this folder in place of CRUMBS_HOME.", "DIR"),
    Option("--profile", "Use this profile's stores.", "NAME"),
)

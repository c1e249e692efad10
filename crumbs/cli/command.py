"""Declares a command and reads its arguments. Help, the docs and completion all use the same declarations.

argparse is not used: importing and building it takes longer than a whole `recall` should.
"""

from __future__ import annotations

from crumbs.base.errors import UsageError, closest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator, Sequence
    from typing import Any, Literal, TypeVar

    from crumbs.base.context import Context

    Result = TypeVar("Result")
    # What was typed, by each argument's key. Each command has its own keys, and a test holds them to its function.
    Values = dict[str, Any]

# For words that people know from other tools, the subcommands that they may mean.
_SUBCOMMAND_SYNONYMS = {
    **dict.fromkeys(("add", "create", "new"), ("add", "new")),
    **dict.fromkeys(("rm", "remove", "delete"), ("remove", "rm", "cancel", "reject", "unset")),
    **dict.fromkeys(("close", "finish", "complete"), ("done",)),
    **dict.fromkeys(("approve", "accept"), ("accept", "confirm")),
    "ls": ("list",),
    "start": ("activate",),
    "stop": ("pause",),
}
# The same for flags, including those of another crumbs command.
_FLAG_SYNONYMS = {
    **dict.fromkeys(("yes", "y", "force", "f"), ("--apply", "--yes")),
    **dict.fromkeys(("output", "o"), ("--out",)),
    "all": ("--history",),
    "history": ("--all",),
    "n": ("--limit",),
}
_FLAG_LIKENESS = 0.7  # How alike a mistyped flag must be to a real one, for that to be suggested.
_LONGEST_NUMBER = 17  # In characters. Such a number fits in 64 bits.


class Option:
    """A flag.

    `value`    What help calls its value. "N" is a whole number. Without one, it is a switch that passes `const`.
    `key`      The parameter that it is passed as. By default, that is the flag's own name.
    `choices`  The only values that it takes.
    `usual`    Values that help and completion offer. The operation checks them, as it also takes synonyms or "".

    Help lists the flags that have a `group` under that heading.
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
        self.flag = flag
        self.help = help
        self.value = value
        self.key = key or flag.removeprefix("--").replace("-", "_")
        self.repeats = repeats
        self.choices = choices
        self.offered = choices or usual
        self.const = const
        self.required = required
        self.group = ""

    def read(self, text: str) -> str | int:
        """Checks a typed value and converts it."""
        if self.value == "N":
            is_number = text.isascii() and text.removeprefix("-").isdigit()
            if not is_number or len(text) > _LONGEST_NUMBER:
                raise UsageError(f"{self.flag} takes a whole number, not {text!r}.")
            return int(text)
        if not self.choices:
            return text
        if text.lower() not in self.choices:
            raise UsageError(f"{self.flag} cannot be {text!r}; use one of {', '.join(self.choices)}.")
        return text.lower()


class Operand:
    """A positional argument. It takes "one" word, the remaining "words" joined by spaces, or a "list" of them."""

    def __init__(
        self,
        key: str,
        help: str,
        *,
        takes: Literal["one", "words", "list"] = "one",
        optional: bool = False,
        name: str = "",
    ) -> None:
        self.key = key
        self.help = help
        self.takes = takes
        self.optional = optional
        self.name = name or key.upper()


class Command:
    """A command or a subcommand.

    `run`     Takes the context and the arguments that were given, by key, and returns the JSON result.
    `show`    Turns that result into text for a person.
    `failed`  Tells whether the result is that of a check that did not pass, so that the exit code is 1.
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

    def parse(self, words: Sequence[str], subcommands: Sequence[str] = ()) -> Values:
        """Reads the words after the command's name. `subcommands` serve only to explain a mistyped one."""
        return _Parser(self).parse(words, subcommands)


class _Parser:
    """Reads one command line."""

    def __init__(self, command: Command) -> None:
        self._command = command
        self._name = f"`crumbs {command.name}`"
        self._options = {option.flag: option for option in (*command.options, *COMMON_OPTIONS)}
        self._values: Values = {}
        self._set_by: dict[str, str] = {}  # The flag that set each key.
        self._positional: list[str] = []
        # By a positional word's index, the option whose value stood just before it.
        self._after_value_of: dict[int, Option | None] = {}

    def parse(self, words: Sequence[str], subcommands: Sequence[str]) -> Values:
        rest = iter(words)
        for word in rest:
            flag = word.partition("=")[0]
            if word == "--":
                self._after_value_of.pop(len(self._positional), None)
                self._positional.extend(rest)
            elif flag in self._options:
                option = self._options[flag]
                self._store(option, self._read_value(option, word, rest))
            elif _looks_like_flag(flag):
                raise UsageError(f"{self._name} has no option {flag}; {self._advice_for_flag(flag)}")
            else:
                self._positional.append(word)

        self._check_required()
        if self._positional and subcommands and not self._command.operands:
            word = self._positional[0]
            raise UsageError(f"{self._name} has no subcommand {word!r}; {_advice_for_subcommand(word, subcommands)}")
        self._check_stray_words()
        self._assign_operands()
        return self._values

    def _read_value(self, option: Option, word: str, rest: Iterator[str]) -> object:
        """Returns an option's value, which follows an equals sign in `word` or else is the next of `rest`."""
        _, equals, attached = word.partition("=")
        if not option.value:
            if equals:
                raise UsageError(f"{option.flag} takes no value; leave out ={attached}.")
            return option.const
        if equals:
            return option.read(attached)
        following = next(rest, None)
        if following is None or following in self._options:
            raise UsageError(f"{option.flag} needs a value: {option.flag} {option.value}.")
        return option.read(following)

    def _store(self, option: Option, value: object) -> None:
        key = option.key
        is_common = option in COMMON_OPTIONS  # The last of these wins, so that a shell alias can set one.
        if option.repeats:
            value = [*self._values.get(key, ()), value]
        elif not is_common and key in self._values and self._values[key] != value:
            earlier = self._set_by[key]
            fault = "is given twice" if earlier == option.flag else f"contradicts {earlier}"
            raise UsageError(f"{option.flag} {fault}, and only one can hold; leave one out.")
        self._values[key] = value
        self._set_by[key] = option.flag
        self._after_value_of[len(self._positional)] = option if option.value and not is_common else None

    def _check_required(self) -> None:
        for option in self._command.options:
            if option.required and option.key not in self._values:
                raise UsageError(f"{self._name} needs {option.flag} {option.value}.")

    def _check_stray_words(self) -> None:
        for index, option in self._after_value_of.items():
            if option is None or not self._is_stray(index):
                continue
            if option.repeats:
                remedy = f"quote the value, repeat {option.flag}, or put the flags last"
            else:
                remedy = "quote the value, or put the flags last"
            raise UsageError(f"{option.flag} takes one value, and {self._positional[index]!r} follows it; {remedy}.")

    def _is_stray(self, index: int) -> bool:
        """True if the word after a flag's value looks like more of it, as `b` does in `"Use pnpm" --tag a b`."""
        words = self._positional
        if index >= len(words) or not self._command.operands:
            return False
        takes = self._command.operands[-1].takes
        if takes == "one":
            return False
        is_before_quoted_text = takes == "words" and len(words) > 1 and " " in words[-1]
        return index > 0 or is_before_quoted_text

    def _assign_operands(self) -> None:
        words = list(self._positional)
        for operand in self._command.operands:
            if not words:
                if not operand.optional:
                    raise UsageError(f"{self._name} needs {operand.name}, as in: {self._command.examples[0]}")
            elif operand.takes == "one":
                self._values[operand.key] = words.pop(0)
            else:
                self._values[operand.key] = words if operand.takes == "list" else " ".join(words)
                words = []
        if words:
            raise UsageError(f"{self._name} does not expect {words[0]!r}; {self._advice_for_word(words[0])}")

    def _advice_for_flag(self, flag: str) -> str:
        name = flag.lstrip("-")
        if name == "dry-run" and "--apply" in self._options:
            return "leave it out, since the plan is only shown until you add --apply."
        meant = self._flag_meant_by(name)
        if meant:
            return f"did you mean {meant}?"
        if any(operand.takes == "words" for operand in self._command.operands):
            return f"see `crumbs {self._command.name} --help`, or put -- before text."
        return f"see `crumbs {self._command.name} --help`."

    def _flag_meant_by(self, name: str) -> str:
        for flag in _FLAG_SYNONYMS.get(name, ()):
            if flag in self._options:
                return flag
        with_value = self._flag_with_value(name)
        if with_value:
            return with_value
        similar = closest(name, [flag.removeprefix("--") for flag in self._options], _FLAG_LIKENESS)
        return f"--{similar}" if similar else ""

    def _advice_for_word(self, word: str) -> str:
        command = self._command
        meant = self._flag_with_value(word)
        if meant:
            return f"did you mean {meant}?"
        if not command.operands:
            flags = [option.flag for option in command.options if option.value]
            for example in command.examples:
                if any(f" {flag} " in example for flag in flags):
                    return f"a value follows its flag, as in: {example}"
        return f"see `crumbs {command.name} --help`."

    def _flag_with_value(self, word: str) -> str:
        """Returns the flag that has this word among its values, with the value: `--type rule` for "rules"."""
        for option in self._command.options:
            for value in option.offered:
                if value in (word, word.removesuffix("s")):
                    return f"{option.flag} {value}"
        return ""


def _looks_like_flag(word: str) -> bool:
    """False for `-`, for a negative number, and for a quoted text that starts with a dash."""
    first_character = word.lstrip("-")[:1]
    return word.startswith("-") and first_character.isalpha() and " " not in word


def _advice_for_subcommand(word: str, subcommands: Sequence[str]) -> str:
    for synonym in _SUBCOMMAND_SYNONYMS.get(word, ()):
        if synonym in subcommands:
            return f"did you mean {synonym}?"
    similar = closest(word, list(subcommands))
    if similar:
        return f"did you mean {similar}?"
    return f"it has {', '.join(subcommands)}."


COMMON_OPTIONS = (
    Option("--json", "Print one JSON object."),
    Option("--home", "Use this folder in place of CRUMBS_HOME.", "DIR"),
    Option("--profile", "Use this profile's stores.", "NAME"),
)

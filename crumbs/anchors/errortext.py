"""Finds the error messages in a command's output and in a note, and tells whether two are the same error.

Both are reduced to their words, without the times, paths and numbers that differ from one run to the next.
"""

from __future__ import annotations

from crumbs.base.text import one_line, without_colours
from crumbs.model.mentions import commands_in, identifiers, is_command, mentions_in, quotations
from crumbs.model.terms import STOP_WORDS

_SIGNS = (
    *("error", "exception", "fatal", "panic", "fail", "cannot", "can't", "could not", "couldn't", "unable to"),
    *("denied", "refused", "rejected", "forbidden", "invalid", "unexpected", "unknown", "unsupported", "missing"),
    *("not found", "no such", "not allowed", "not permitted", "does not exist", "timed out", "already", "err_", "err!"),
    *("undefined", "unresolved", "no module", "too long", "too many", "out of memory", "segmentation", "exceeded"),
)
# Errors of every kind have these words, so they tell none from another.
_COMMON = STOP_WORDS | frozenset(
    "abort aborted argument arguments assert assertion attribute bad bash build call called check code command "  # noqa: SIM905
    "compile compiling connect connection create data defined denied directory e eacces econnrefused elifecycle "
    "enoent err error errors exception execute exist exists exit exited expected fail failed failing fails failure "
    "false fatal fetch file files find finished found function get got internal invalid last line load message "
    "method missing module name named network new nil non none npm null number object occurred open operation "
    "option panic parse path permission process properties property read reading received recent refused request "
    "resolve response result return returned run running s script server sh status string suite syntax t test tests "
    "time timed timeout token traceback true try type unable uncaught undefined unexpected unhandled unknown use "
    "value variable warn warning write zero out cannot one two errno typeerror valueerror keyerror syntaxerror "
    "os push refs some "
    "referenceerror runtimeerror attributeerror importerror modulenotfounderror assertionerror oserror".split()
)
# The words of messages that the system gives for any number of causes, such as "No space left on device".
_COMMONPLACE = frozenset(
    "address already available broken busy closed device empty host input left many memory output peer permitted "  # noqa: SIM905
    "pipe reset resource route space temporarily unavailable unreachable allocate dumped core fault segmentation "
    "killed system too".split()
)
_VERDICTS = ("FAIL ", "FAILED ", "--- FAIL", "PASS", "ok ", "✓", "✔", "×", "✗", "✕", "●", "❯", "Tests", "Test ")
_FRAMES = ("at ", 'File "', ">", "|", "+", "$ ", "//", "# ", "import ", "from ")
_FIRST_LINES = 150
_LAST_LINES = 150
_SHORT_OUTPUT = 5  # All of so few lines from a failed command are its message.
_LONGEST_LINE = 600
_MOST_LINES = 12


class ErrorLine:
    """One line of an error. `telling` are the words that set it apart from other errors."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = words_of(text)
        self.telling = _telling(self.words)


def has_error_sign(text: str) -> bool:
    lowered = text.lower()
    return any(sign in lowered for sign in _SIGNS)


def is_commonplace(telling: set[str]) -> bool:
    """True if these words of an error would be the same whatever its cause."""
    return telling <= _COMMONPLACE


def error_lines(output: str, *, has_failed: bool) -> list[ErrorLine]:
    """Returns the lines of an output that say what went wrong. A test that merely got the wrong value has none."""
    lines = [line.strip()[:_LONGEST_LINE] for line in without_colours(output).splitlines() if line.strip()]
    if len(lines) > _FIRST_LINES + _LAST_LINES:
        lines = lines[:_FIRST_LINES] + lines[-_LAST_LINES:]
    is_all_message = has_failed and len(lines) <= _SHORT_OUTPUT
    found: dict[tuple[str, ...], ErrorLine] = {}
    previous = ""
    for line in map(_without_test_name, lines):
        is_announced = previous.endswith(":") and has_error_sign(previous) and not previous.startswith("Traceback")
        if (is_all_message or is_announced or has_error_sign(line)) and not _is_routine(line):
            error = ErrorLine(line)
            if error.telling:
                found.setdefault(tuple(error.words), error)
        previous = line
    errors = list(found.values())
    # The cause usually comes first, or last.
    half = _MOST_LINES // 2
    return errors if len(errors) <= _MOST_LINES else errors[:half] + errors[-half:]


def errors_quoted_in(note: str) -> list[str]:
    """Returns the error messages that a note sets in quotes or code, or gives after a word such as `TypeError:`."""
    found = []
    for quoted in quotations(note, ("", "text", "txt", "console", "log", "output")):
        if has_error_sign(quoted) and not is_command(quoted) and _reads_as_message(quoted):
            found.append(one_line(quoted))
            found += _message_in_call(quoted)
    for line in note.split("\n"):
        message = _after_error_name(line)
        if message and not any(message in quoted or quoted in message for quoted in found):
            found.append(message)
    return [error for error in dict.fromkeys(found) if _is_distinctive(words_of(error))]


def likeness(errors: list[ErrorLine], note: str) -> tuple[set[str], str]:
    """Returns the telling words of an error that the note quotes, and its paragraph that does. Both may be empty."""
    best: tuple[set[str], str] = (set(), "")
    spelled = [f" {' '.join(error.words)} " for error in errors]
    all_telling: set[str] = set()
    for error in errors:
        all_telling |= error.telling
    for paragraph in note.split("\n\n"):
        lowered = paragraph.lower()
        if not any(word in lowered for word in all_telling):
            continue
        words = words_of(_without_commands(paragraph))
        matches = [_shared_part(error, words) for error in errors]
        for quoted in errors_quoted_in(paragraph):
            # A note often shortens a message with dots, or puts a placeholder in it.
            parts = [" ".join(words_of(part)) for part in _between_gaps(quoted)]
            if any(_has_every_part(line, parts) for line in spelled):
                matches.append(_telling(" ".join(parts).split()))
        telling = max(matches, key=len, default=set())
        if len(telling) > len(best[0]):
            best = telling, paragraph
    return best


def words_of(text: str) -> list[str]:
    found = []
    for token in text.replace("\\", "/").split():
        bare = token.strip("`'\"()[]<>,:;.")
        is_package = bare.startswith("@") and bare[1:2].isalpha()
        is_path = "/" in bare or ("." in bare and any(kind == "file" for kind, _ in mentions_in(bare)))
        if is_package or not is_path:
            found += [word for word in identifiers(token.replace("_", " ").lower()) if _is_word(word)]
    return found


def _has_every_part(line: str, parts: list[str]) -> bool:
    return all(f" {part} " in line for part in parts if part)


def _without_test_name(line: str) -> str:
    """Pytest's summary gives the error after the test: `FAILED tests/a.py::test_b - OSError: disk is full`."""
    if line.startswith(("FAILED ", "ERROR ")) and "::" in line and " - " in line:
        return line.partition(" - ")[2]
    return line


def _without_commands(paragraph: str) -> str:
    """An error often repeats the command that failed, and a note that merely has that command does not explain it."""
    for command in commands_in(paragraph):
        paragraph = paragraph.replace(command, " ")
    return paragraph


def _is_word(word: str) -> bool:
    is_hash = len(word) > 5 and not word.isalpha() and not word.strip("0123456789abcdef")
    return word[0].isalpha() and not is_hash


def _telling(words: list[str]) -> set[str]:
    return {word for word in words if len(word) > 1 and word not in _COMMON}


def _is_distinctive(words: list[str]) -> bool:
    return len(words) >= 3 and bool(_telling(words))


def _shared_part(error: ErrorLine, words: list[str]) -> set[str]:
    """Returns the telling words of the longest run that both have, if that run is too much to be chance."""
    run = _longest_run(error.words, words)
    telling = _telling(run)
    # What stands before the last colon often only says which program is speaking, and where.
    message = _telling(words_of(error.text.rpartition(": ")[2]))
    is_whole_message = bool(message) and message <= telling and len(run) + len(telling) >= 6
    is_long = len(run) >= 6 and len(telling) >= 3 and 2 * len(telling) > len(error.telling)
    return telling if is_whole_message or is_long else set()


def _longest_run(ours: list[str], theirs: list[str]) -> list[str]:
    places: dict[str, list[int]] = {}
    for place, word in enumerate(ours):
        places.setdefault(word, []).append(place)
    best: list[str] = []
    lengths: dict[int, int] = {}  # Of the runs that end at the last word of theirs, by where they end in ours.
    for word in theirs:
        lengths = {place: lengths.get(place - 1, 0) + 1 for place in places.get(word, ())}
        for place, length in lengths.items():
            if length > len(best):
                best = ours[place + 1 - length : place + 1]
    return best


def _is_routine(line: str) -> bool:
    """True for a test's verdict or ordinary assertion, or source code that an error report shows."""
    if line.startswith(_VERDICTS + _FRAMES) or line.partition("|")[0].strip().isdigit():
        return True
    if line.startswith(('{"', '"')) and '"error"' not in line:  # Data that has some sign by chance.
        return True
    lowered = line.removeprefix("E ").strip().lower()
    if lowered.startswith(("assert ", "assert(", "assert_", "expected:", "received:", "expect(")):
        return True
    is_comparison = any(word in lowered for word in ("expected", "==", "!=", " assert ", "equal", "is not true"))
    return is_comparison and ("assert" in lowered or "expect(" in lowered)


def _reads_as_message(quoted: str) -> bool:
    """Code that handles an error has the word too, but it has operators where a message has words."""
    is_code = any(sign in quoted for sign in ("=>", " = ", "&&", "||", ");", "{ ", "==", "$"))
    if quoted.startswith(("# ", "- ", "| ", "// ", "echo")):
        return False
    return not is_code and (" " in quoted.strip() or quoted.isupper())


def _message_in_call(quoted: str) -> list[str]:
    """Takes the message from `Misuse("concurrent use forbidden")`, since a program may print it alone."""
    message, is_closed, _ = quoted.partition('("')[2].partition('")')
    return [one_line(message)] if is_closed and has_error_sign(message) else []


def _after_error_name(line: str) -> str:
    """Takes `KeyError: no tenant in scope` from a line of prose, up to the end of its clause."""
    for name in ("Error: ", "Exception: ", "error: ", "fatal: ", "panic: "):
        before, found, message = line.partition(name)
        if found and before.count("`") % 2 == 0 and before.count('"') % 2 == 0:
            for ending in (". ", ", ", "; ", " — ", " - ", " when ", " means ", " because ", " unless ", " if "):
                message = message.partition(ending)[0]
            return one_line(before.rpartition(" ")[2] + name + message).rstrip(".")
    return ""


def _between_gaps(quoted: str) -> list[str]:
    parts = []
    for part in quoted.replace("…", "...").split("..."):
        first, *others = part.split("<")
        parts.append(first)
        for other in others:
            placeholder, is_closed, rest = other.partition(">")
            parts.append(rest if is_closed else placeholder)
    return parts

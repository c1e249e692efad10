"""Reads enough of the shell's grammar to tell which programs a command line runs, and with what."""

from __future__ import annotations

from crumbs.model.globs import matches_name

# These stand for `>` and `<` among a command's words. No real word can hold a NUL.
WRITES_TO = "\0>"
READS_FROM = "\0<"

_LONGEST_LINE = 20_000
_DEEPEST_SCRIPT = 3
_SHELLS = ("sh", "bash", "zsh", "dash", "fish")
# These programs do not run their arguments, even when one is the name of a program.
_NEVER_WRAPPERS = ("echo", "printf", "grep", "rg", "man", "which", "type", "whereis", "cat", "ls", "cd", "git")
# After one of these words, a program's name is that of a package.
_INSTALLING = ("install", "uninstall", "add", "remove")
# What these print is the content of some file, even where it reads as an error.
_READERS = ("cat", "sed", "grep", "rg", "head", "tail", "ls", "find", "nl", "awk", "echo", "wc", "jq", "cd", "sort")
_GIT_READERS = ("log", "diff", "show", "grep", "blame", "status")
# The one-letter options of these git commands that take a value, such as a message.
_GIT_VALUE_LETTERS = {"commit": "mFCct", "tag": "mFu", "merge": "mFsX", "stash": "m", "notes": "mFCc"}
_GIT_VALUE_OPTIONS = ("--message", "--file", "--author", "--trailer")
_COMMAND_ENDS = "\n;&|()`"
_WORD_ENDS = " \t<>" + _COMMAND_ENDS


def simple_commands(line: str, depth: int = 0, *, with_redirections: bool = False) -> list[list[str]]:
    """Returns the words of each command in a line, and in any script that the line hands to a shell."""
    commands = _split(line[:_LONGEST_LINE], with_redirections)
    nested = []
    if depth < _DEEPEST_SCRIPT:
        for words in commands:
            for script in _shell_scripts(words):
                nested += simple_commands(script, depth + 1, with_redirections=with_redirections)
    return commands + nested


def runs(pattern: str, words: list[str]) -> bool:
    """True if a command is the pattern's program with the pattern's arguments, perhaps among others.

    The program may stand behind a wrapper such as `sudo` or `uv run`.
    """
    pattern_words = pattern.replace('"', "").replace("'", "").split()
    program = pattern_words[0] if pattern_words else ""
    wanted = pattern_words[1:]
    if words[:2] == ["command", "-v"]:  # That only looks for a program.
        return False
    for position, word in enumerate(words):
        is_program = matches_name(program, word) or matches_name(program.removeprefix("./"), program_name(word))
        if is_program:
            given = words[position + 1 :]
            options = _without_gits_values(given) if program_name(word) == "git" else given
            if _has_arguments(wanted, given, options):
                return True
        if program_name(word) in _NEVER_WRAPPERS or word in _INSTALLING:
            break
    return False


def only_reads(line: str) -> bool:
    """True if all that the line does is to look at files."""
    for program, *arguments in simple_commands(line):
        is_git_reading = program == "git" and any(argument in _GIT_READERS for argument in arguments[:3])
        is_redirection = program.isdigit()  # What is left of `2>&1`.
        if not (program in _READERS or is_git_reading or is_redirection):
            return False
    return True


def _shell_scripts(words: list[str]) -> list[str]:
    """Returns each script in a command such as `bash -lc SCRIPT`."""
    scripts = []
    for program, flag, script in zip(words, words[1:], words[2:], strict=False):
        if flag.startswith("-") and flag.endswith("c") and program_name(program) in _SHELLS:
            scripts.append(script)
    return scripts


def _without_gits_values(arguments: list[str]) -> list[str]:
    """Leaves out what only looks like a flag, such as the message in `commit -m "--no-verify"` or `commit -mdone`."""
    start = 0
    while start < len(arguments) and arguments[start].startswith("-"):
        start += 2 if arguments[start] in ("-C", "-c") else 1
    letters = _GIT_VALUE_LETTERS.get(arguments[start]) if start < len(arguments) else None
    if not letters:
        return arguments
    kept = arguments[:start]
    rest = iter(arguments[start:])
    for word in rest:
        is_short = word.startswith("-") and not word.startswith("--")
        ends = [place + 1 for place, letter in enumerate(word) if is_short and letter in letters]
        option = word[: ends[0]] if ends else word
        kept.append(option)
        if word in _GIT_VALUE_OPTIONS or (ends and option == word):
            next(rest, None)
    return kept


def _has_arguments(wanted: list[str], given: list[str], options: list[str]) -> bool:
    """A wanted flag may be anywhere among the `options`.

    Other words must be in order among those `given`, with only flags and their values between them.
    """
    position = 0
    for word in wanted:
        if word.startswith("-"):
            if not any(_is_flag(word, other) for other in (*options, _short_flags(options))):
                return False
            continue
        if word == "*":
            continue
        while position < len(given) and not matches_name(word, given[position]):
            is_flag = given[position].startswith("-")
            follows_flag = position > 0 and given[position - 1].startswith("-")
            if not (is_flag or follows_flag or "*" in wanted):
                return False
            position += 1
        if position == len(given):
            return False
        position += 1
    return True


def _is_flag(wanted: str, given: str) -> bool:
    """`-rf` is also in `-fr` and `-rfv`, and `--force` in `--force=yes`."""
    if wanted == given or matches_name(wanted, given.partition("=")[0]):
        return True
    are_short = given.startswith("-") and wanted[1:].isalpha() and given[1:].isalpha()
    return are_short and set(wanted) <= set(given)


def _short_flags(words: list[str]) -> str:
    """Joins the one-letter flags, so that `-r -f` becomes `-rf`."""
    return "-" + "".join(word[1] for word in words if len(word) == 2 and word[0] == "-" and word[1].isalpha())


def program_name(word: str) -> str:
    """Returns a program's name without its folder and its `.exe`."""
    if " " in word:
        return word
    return word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def _split(script: str, with_redirections: bool) -> list[list[str]]:
    """Splits a script into commands, and those into words. Comments and here-documents are left out."""
    commands: list[list[str]] = [[]]
    word = ""
    quote = ""  # The quote that is open.
    heredoc_end = ""  # The line that ends the here-document that is open.
    for line in script.split("\n"):
        if heredoc_end:
            if line.strip() == heredoc_end:
                heredoc_end = ""
            continue
        next_heredoc = line.find("<<")
        first_substitution = line.find("$(")
        characters = enumerate(line + "\n")
        for position, character in characters:
            if position == next_heredoc:
                # In double quotes, a here-document starts only inside `$(`.
                is_in_substitution = quote == '"' and 0 <= first_substitution < position
                if not heredoc_end and (not quote or is_in_substitution):
                    heredoc_end = _heredoc_marker(line[position + 2 : position + 200])
                next_heredoc = line.find("<<", position + 2)
            if character == "\\" and quote != "'":
                _, following = next(characters)
                word += _unescaped(following)
            elif character == quote:
                quote = ""
            elif quote:
                word += character
            elif character in "'\"":
                quote = character
            elif character == "#" and not word:  # The rest is a comment, whose apostrophes open no quote.
                commands.append([])
                break
            elif character not in _WORD_ENDS:
                word += character
            elif with_redirections and character in "<>":
                if word and not word.isdigit():  # The 2 in `2>` is no argument.
                    commands[-1].append(word)
                word = ""
                commands[-1].append(WRITES_TO if character == ">" else READS_FROM)
            else:
                if word:
                    commands[-1].append(word)
                word = ""
                if character in _COMMAND_ENDS:
                    commands.append([])
    return [words for words in commands if words]


def _unescaped(character: str) -> str:
    """Returns what a backslash and this character stand for. Most backslashes stay, as they do in a Windows path."""
    if character == "\n":
        return ""
    if character in " \"'\\$":
        return character
    return "\\" + character


def _heredoc_marker(rest: str) -> str:
    """Returns the word that ends a here-document, given what follows its `<<`."""
    words = rest.lstrip("-").split(maxsplit=1)
    marker = words[0].strip("'\"") if words else ""
    return marker if marker.isidentifier() else ""

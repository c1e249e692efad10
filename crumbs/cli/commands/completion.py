"""The `completion` command."""

from __future__ import annotations

from crumbs.base.errors import UsageError
from crumbs.cli.command import COMMON_OPTIONS, Command, Operand, Option
from crumbs.cli.table import MODULES, find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from crumbs.base.context import Context

    class Completion(TypedDict, total=False):
        """It has one of the two."""

        script: str
        candidates: list[str]


# Each script asks crumbs for the candidates, so a saved one never falls behind an upgrade.
# When there are no candidates, it offers files.
_SCRIPTS = {
    "bash": """\
_crumbs() {
    local IFS=$'\\n'
    COMPREPLY=($(crumbs completion --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _crumbs crumbs""",
    "zsh": """\
_crumbs() {
    local -a found
    found=(${(f)"$(crumbs completion --line="${words[1,CURRENT]}" 2>/dev/null)"})
    if (( $#found )); then compadd -a found; else _files; fi
}
compdef _crumbs crumbs""",
    "fish": """\
function __crumbs
    crumbs completion --line=(commandline -cp | string collect) 2>/dev/null | string match -r '.+'
    or __fish_complete_path (commandline -ct)
end
complete -c crumbs -f -a '(__crumbs)'""",
}


def _completion(ctx: Context, shell: str = "", line: str | None = None) -> Completion:
    if line is not None:
        return {"candidates": _complete(line)}
    if shell not in _SCRIPTS:
        raise UsageError(f"Name your shell, as in `crumbs completion bash`: {', '.join(_SCRIPTS)}.")
    return {"script": _SCRIPTS[shell]}


def _complete(line: str) -> list[str]:
    """Returns the words that could finish the command line's last word."""
    words = line.split()[1:]  # The first is the program's name.
    is_inside_word = bool(words) and not line.endswith(" ")
    start = words.pop() if is_inside_word else ""
    return [word for word in _candidates(words, start) if word.startswith(start)]


def _candidates(before: list[str], start: str) -> list[str]:
    """Returns all that may follow the words `before`. `start` is what has been typed of the next word."""
    common = {option.flag: option for option in COMMON_OPTIONS}
    while before and (before[0] in common or before[0] == "help"):
        takes_value = before[0] in common and common[before[0]].value
        skipped = 2 if takes_value else 1
        if len(before) < skipped:
            return []
        before = before[skipped:]
    if not before:
        if start.startswith("-"):
            return [*common, "--help", "--version"]
        return list(MODULES)
    if before[0] not in MODULES or "--" in before:
        return []

    command, subcommands = find(before)
    options = {option.flag: option for option in command.options} | common
    last_option = options.get(before[-1])
    if last_option and last_option.value:
        return list(last_option.offered)
    if start.startswith("-"):
        return [*options, "--help"]
    if len(before) == 1:
        return [other.word for other in subcommands]
    return []


def _show(result: Completion, ctx: Context) -> str:
    if "script" in result:
        return result["script"]
    return "\n".join(result["candidates"])


COMMANDS = (
    Command(
        "completion",
        "Print the script that completes commands and flags in your shell.",
        _completion,
        _show,
        [
            Operand("shell", "bash, zsh or fish.", optional=True),
            Option("--line", "List the completions for the end of this command line. The script calls this.", "TEXT"),
        ],
        details='In ~/.bashrc, or in ~/.zshrc after compinit, add `eval "$(crumbs completion bash)"` with your '
        "shell's name. For fish, save the script as ~/.config/fish/completions/crumbs.fish.",
        examples=["crumbs completion bash"],
    ),
)

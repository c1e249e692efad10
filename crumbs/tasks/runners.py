"""Recognises the commands that run tests. A false match would make a task ripe, so a doubtful one does not count."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# These always run tests.
_TEST_PROGRAMS = (
    *("pytest", "py.test", "unittest", "nose2", "tox", "nox", "jest", "vitest", "mocha", "ava"),
    *("rspec", "phpunit", "pest", "ctest", "bats", "prove"),
)
# These do when their first argument is `test`.
_WITH_TEST_COMMAND = (
    *("go", "cargo", "bun", "deno", "dotnet", "swift", "mix", "rake", "rails", "sbt", "lein", "stack", "cabal"),
    *("dart", "flutter", "bazel", "meson", "hatch", "forge", "manage.py", "artisan", "playwright"),
)
# These run a script that the project names, as in `npm run test:unit`.
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun", "composer", "pdm")
_PACKAGE_SCRIPTS = ("test", "tests", "jest", "vitest", "mocha")
# These build targets, as in `make check`.
_BUILD_TOOLS = ("make", "just", "task", "gradle", "gradlew", "mvn", "mvnw", "zig", "xcodebuild", "turbo", "nx")
_BUILD_TARGETS = ("test", "tests", "check", "verify")
_SCRIPT_NAMES = ("test", "tests", "runtests", "run_tests", "run-tests")
# With one of these arguments, a test program runs no tests.
_NO_RUN_ARGUMENTS = (
    *("--help", "-h", "--version", "--collect-only", "--co", "--no-run", "--list", "--listTests", "-list"),
    *("--dry-run", "--fixtures", "--markers", "--init", "-DskipTests", "--notest", "--show-only", "list"),
)
# Every command that `is_test` accepts without a pattern holds one of these.
_HINTS = (
    *("test", "spec", "check", "verify", "nose2", "tox", "nox", "jest", "mocha", "ava"),
    *("pest", "php", "bats", "prove"),
)

# These start another command.
_WRAPPERS = ("env", "time", "nice", "timeout", "sudo", "exec", "xvfb-run", "npx", "bunx", "uvx", "sh", "bash", "php")
_SHELL_KEYWORDS = ("!", "{", "if", "then", "else", "do", "while", "until")
_ENVIRONMENT_MANAGERS = ("uv", "poetry", "pipenv", "pdm", "hatch", "pixi", "conda", "bundle", "coverage", "mise")
_CONTAINER_TOOLS = ("docker", "docker-compose", "podman")
# These flags of theirs take a value, which is not the command yet.
_VALUE_FLAGS = (
    "--with",
    "--extra",
    "--group",
    "--project",
    "--directory",
    "--python",
    "--from",
    "-n",
    "-W",
    "-X",
    "-u",
)
_CONTAINER_VALUE_FLAGS = ("-e", "-v", "-w", "-u", "-p", "--env", "--name")


def may_test(line: str) -> bool:
    """False if the line surely runs no usual test program. This is cheap, and spares most lines the parsing."""
    return any(hint in line for hint in _HINTS)


def is_test(words: list[str], patterns: Sequence[str]) -> bool:
    """True if a command runs tests, perhaps behind wrappers. `patterns` are the user's own, as for `--on-command`."""
    if any(word in _NO_RUN_ARGUMENTS for word in words[1:]):
        return False
    while words:
        if _is_usual_test(words) or _matches_a_pattern(words, patterns):
            return True
        words = _wrapped_command(words)
    return False


def _matches_a_pattern(words: list[str], patterns: Sequence[str]) -> bool:
    """The pattern's program must be the command's first word, so that `cat ./ci/all` does not match `./ci/all`."""
    from crumbs.model.shell import runs

    for pattern in patterns:
        program = _first(pattern.split())
        if runs(program, words[:1]) and runs(pattern, words):
            return True
    return False


def _is_usual_test(words: list[str]) -> bool:
    program = _program_name(words[0])
    arguments = words[1:]
    operands = [word for word in arguments if not word.startswith(("-", "+"))]
    if program in _TEST_PROGRAMS:
        return True
    if program == "cargo" and _first(operands) == "nextest":
        return True
    if program in _PACKAGE_MANAGERS:
        return _names_test_script(operands)
    if program in _BUILD_TOOLS:
        may_skip_tests = "-n" in arguments or "-x" in arguments  # They are make's dry run and Gradle's exclusion.
        return not may_skip_tests and any(_is_test_target(operand) for operand in operands)
    if program in _WITH_TEST_COMMAND:
        return _first(operands) == "test"
    if program == "node" and "--test" in arguments:
        return True
    return _is_test_file(words[0])


def _names_test_script(operands: list[str]) -> bool:
    if _first(operands) in ("run", "run-script"):
        operands = operands[1:]
    script = _first(operands)
    return script.partition(":")[0] in _PACKAGE_SCRIPTS


def _is_test_target(target: str) -> bool:
    """True for `test`, and also for `:app:test` and `test-unit`."""
    name = target.rpartition(":")[2]
    return name.partition("-")[0] in _BUILD_TARGETS


def _is_test_file(word: str) -> bool:
    """True for a file that is run by itself, such as `run_tests.sh`, `bin/test` or `test_app.py`."""
    path = word.replace("\\", "/")
    name, _, suffix = _program_name(path).partition(".")
    if path.endswith("tests/run"):
        return True
    if name.startswith("test_"):
        return suffix == "py"
    if name not in _SCRIPT_NAMES:
        return False
    if suffix:
        return suffix in ("sh", "py")
    return "/" in path and "/usr/" not in path  # A bare `test` and `/usr/bin/test` are the shell's comparison.


def _wrapped_command(words: list[str]) -> list[str]:
    """Returns the command that this one starts, or an empty list."""
    program = _program_name(words[0])
    rest = words[1:]
    variable, equals_sign, _ = words[0].partition("=")
    if words[0] in _SHELL_KEYWORDS or (equals_sign and variable.isidentifier()):
        return rest
    if program in _CONTAINER_TOOLS and ("run" in rest[:2] or "exec" in rest[:2]):
        return _command_in_container(rest)
    is_manager = program in _ENVIRONMENT_MANAGERS or program in _PACKAGE_MANAGERS
    if is_manager and _first(rest) in ("run", "exec", "dlx"):
        return _after_flags(rest[1:], _VALUE_FLAGS)
    is_python = program.rstrip("0123456789.") in ("python", "py", "pypy")
    if program in _WRAPPERS or (is_python and _first(rest) != "-c"):
        return _after_flags(rest, _VALUE_FLAGS)
    return []


def _command_in_container(arguments: list[str]) -> list[str]:
    """The arguments have the form `[compose] run|exec [FLAGS] CONTAINER COMMAND`."""
    if arguments[0] == "compose":
        arguments = arguments[1:]
    container_and_command = _after_flags(arguments[1:], _CONTAINER_VALUE_FLAGS)
    return container_and_command[1:]


def _after_flags(words: list[str], value_flags: Sequence[str]) -> list[str]:
    """Drops the leading flags with their values, and numbers such as the seconds of `timeout`."""
    while words:
        if words[0] in value_flags:
            words = words[2:]
        elif words[0].startswith("-") or words[0][:1].isdigit():
            words = words[1:]
        else:
            break
    return words


def _program_name(word: str) -> str:
    file_name = word.replace("\\", "/").rpartition("/")[2]
    return file_name.removesuffix(".exe")


def _first(words: list[str]) -> str:
    return words[0] if words else ""

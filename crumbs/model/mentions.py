"""Finds what a text names: paths, code symbols, issue numbers, commits, commands and other notes.

This looks at the text alone. Whether a path is a real file is for `crumbs.anchors` to say. The prompt and tool hooks
use it, so it does without `re`.
"""

from __future__ import annotations

from itertools import compress, repeat

from crumbs.model.fences import split_at_fences
from crumbs.model.globs import alternatives

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Literal

    from crumbs.model.memory import Memory

    Kind = Literal["file", "folder", "symbol", "number", "commit", "link"]
    Mention = tuple[Kind, str]

COMMIT_LENGTH = 7  # Notes abbreviate hashes to different lengths, and none to fewer digits than this.

# Without a slash, only these endings tell `view.js` from `view.render`.
_EXTENSIONS = frozenset(
    "astro bash bat bazel bzl c cc cfg cjs clj cmake cmd conf cpp cs csproj css csv cts cxx dart dockerfile "  # noqa: SIM905
    "ejs elm entitlements erb erl ex exs fish fs gemspec gql go gradle graphql groovy h hbs hcl hpp hs htm html "
    "ini ipynb j2 java jinja jl js json json5 jsonc jsx kt kts less lock lua m md mdc mdx mjs mk ml mm mod mts "
    "nim nix patch pbxproj php pl plist png po prisma properties proto ps1 psd1 psm1 py pyi pyx r rake rb rs rst "
    "sass scala scss sh sln sol sql sum svelte svg swift tex tf tfvars tmpl toml tpl ts tsv tsx txt vim vue wasm "
    "xaml xml yaml yml zig zsh".split()
)
_FILES_WITHOUT_EXTENSION = ("Dockerfile", "Makefile", "Jenkinsfile", "Gemfile", "Rakefile", "Procfile", "Fastfile")
_PRODUCTS = ("node.js", "next.js", "vue.js", "nuxt.js", "three.js", "d3.js", "express.js", "react.js", "chart.js")
_WORDS_BEFORE_NUMBERS = ("issue", "issues", "pr", "prs", "ticket", "bug", "mr")
_NUMBERED_IN_URLS = ("issues", "pull", "merge_requests", "pull-requests")
_DEFINING_WORDS = frozenset(
    "async class const def enum fn fun func function impl interface let local private public static struct "  # noqa: SIM905
    "trait type val var".split()
)
_VARIABLE_WORDS = ("const ", "let ", "var ", "val ", "local ")
_PROGRAMS = frozenset(
    "adb alembic apt aws az bash bazel brew bun bundle cargo cmake composer curl deno docker dotnet flutter "  # noqa: SIM905
    "gcloud gh git go gradle helm jest just kubectl make mix mvn mypy nix node npm npx php pip pnpm podman poetry "
    "psql pwsh pytest python python3 rails rake rsync ruby ruff rustup sh ssh sudo swift systemctl terraform tox "
    "tsc uv vitest xcodebuild xcrun yarn".split()
)
_LONGEST_WORD = 300
_MOST_KNOWN_WORDS = 50_000
_LONGEST_QUOTATION = 400
_HEAD_WEIGHT = 3  # A mention in the title or description counts as this many in the body.

_WIDE_MARKS = "“”‘’«»→—–…，。、：；（）「」"
_BETWEEN_WORDS = bytes.maketrans(b"`\"'<>|=;!?\\", b"          /")
_PUNCTUATION = "".join(chr(code) for code in range(128) if not chr(code).isalnum() and chr(code) != "_")
# Each table has every ASCII character, since `str.translate` is slow on one that it does not find.
_BETWEEN_PATHS = [" " if chr(code) in "()[]{},:" else chr(code) for code in range(128)]
_BETWEEN_IDENTIFIERS = [" " if chr(code) in _PUNCTUATION else chr(code) for code in range(128)]
_known: dict[str, tuple[Mention, ...]] = {}


def mentions_in(text: str) -> dict[Mention, int]:
    """Counts how often the text names each thing. The keys are in the order of their first mention."""
    counts: dict[Mention, int] = {}
    words = _words_of(text)
    # Indexing runs this for every word, so those that are known to name nothing are passed over without a Python step.
    may_name = map(_known.get, words, repeat(True))
    for word, previous in compress(zip(words, ["", *words], strict=False), may_name):
        for mention in _known.get(word) or _mentions_in_word(word, previous):
            counts[mention] = counts.get(mention, 0) + 1
    return counts


def mentions_of(memory: Memory) -> dict[Mention, int]:
    """Counts what a memory names, with extra weight for its title and description. `derive: false` gives nothing."""
    if not memory.derive:
        return {}
    counts = mentions_in(memory.body)
    for path in _paths_with_spaces(memory.body):
        counts[path] = counts.get(path, 0) + 1
    head = memory.description
    if memory.has_own_title:
        head += " " + memory.title
    for mention in mentions_in(head):
        counts[mention] = counts.get(mention, 0) + _HEAD_WEIGHT
    # A title such as `blurry-pdf-5251` has the number without its sign.
    for part in memory.title.translate(_BETWEEN_IDENTIFIERS).split():
        if ("number", part) in counts:
            counts["number", part] += _HEAD_WEIGHT
    return counts


def names_of_kind(mentions: dict[Mention, int], wanted: Kind) -> list[str]:
    return [name for kind, name in mentions if kind == wanted]


def paths_in(mentions: dict[Mention, int]) -> list[str]:
    """Returns the names that git may know as a file or a folder. A folder's name alone says too little."""
    return [name for kind, name in mentions if kind == "file" or (kind == "folder" and "/" in name)]


def identifiers(code: str) -> list[str]:
    return code.translate(_BETWEEN_IDENTIFIERS).split()


def defined_symbols(code: str) -> set[str]:
    """Returns the names that follow a word such as `def` or `class`, in any of the usual languages."""
    lines = [line for line in code.split("\n") if not _is_local_or_imported(line)]
    names = identifiers("\n".join(lines))
    defined = {names[place + 1] for place in range(len(names) - 1) if names[place] in _DEFINING_WORDS}
    # A constant such as `MAX_USERS = 5` starts its line, and has no such word.
    for line in lines:
        if line[:1].isupper() and " = " in line:
            defined.add(line.partition(" ")[0].rstrip(":"))
    return {name for name in defined if is_symbol(name)}


def quotations(text: str, languages: tuple[str, ...]) -> list[str]:
    """Returns what stands between backticks or double quotes, and the lines of code blocks in these languages."""
    found = []
    for language, lines in split_at_fences(text):
        if language is None:
            for paragraph in "\n".join(lines).split("\n\n"):
                found += _quoted_in(paragraph)
        elif language in languages:
            found += [line.strip() for line in lines]
    return [quoted for quoted in found if 0 < len(quoted) <= _LONGEST_QUOTATION]


def is_command(quoted: str) -> bool:
    program, _, arguments = quoted.removeprefix("$ ").partition(" ")
    is_program = program in _PROGRAMS or program.startswith("./")
    return is_program and bool(arguments) and not arguments.startswith(("ERR", "error", "= "))


def commands_in(text: str) -> list[str]:
    quoted = quotations(text, ("", "sh", "bash", "zsh", "shell", "console", "powershell"))
    commands = [" ".join(line.removeprefix("$ ").split()) for line in quoted if is_command(line)]
    return list(dict.fromkeys(commands))


def is_symbol(word: str) -> bool:
    """True if a word is spelled as only code is: `getUser`, `UserStore`, `get_user` or `MAX_USERS`."""
    if len(word) < 5 or len(word) > 80 or not (word.isascii() and word.isidentifier()):
        return False
    if "_" in word.strip("_"):
        return True
    rest = word.lstrip("_")[1:].removesuffix("s")  # `PDFs` is a plural.
    return rest != rest.lower() and rest != rest.upper()


def note_name(memory: Memory) -> str:
    """Returns what other notes call it: the name of its source file, or else its title or its own file's name."""
    source = memory.source.partition("#")[0]
    if source.endswith(".md") and "#" not in memory.source:
        return link_name(source)
    if memory.id[:6] in memory.name:  # crumbs chose this file's name, and nobody links to that.
        return link_name(memory.title.replace("/", " "))
    return link_name(memory.name)


def link_name(name: str) -> str:
    """Returns one spelling for the ways in which notes refer to a note: `[[Job_Queue]]`, `job-queue.md`."""
    name = name.rpartition("/")[2].lower().removesuffix(".md")
    return "-".join(name.replace("_", " ").split())


def _is_local_or_imported(line: str) -> bool:
    """A variable inside a function only happens to have the name that a note means. An inner function does count."""
    text = line.lstrip()
    if text.startswith("import "):
        return True
    if text.startswith("type ") and text.rstrip().endswith(","):  # It is one line of a long import.
        return True
    is_variable = text != line and text.startswith(_VARIABLE_WORDS)
    return is_variable and not text.rstrip().endswith(("=> {", "useCallback("))


def _between(text: str, mark: str) -> list[str]:
    """Returns the pieces that a pair of these marks encloses."""
    return text.split(mark)[1:-1:2]


def _quoted_in(paragraph: str) -> list[str]:
    paragraph = paragraph.replace("“", '"').replace("”", '"')
    pieces = paragraph.split("`")
    # A double quote inside code neither opens nor closes a quotation around it.
    for place in range(1, len(pieces), 2):
        pieces[place] = pieces[place].replace('"', "'")
    return _between(paragraph, "`") + _between("".join(pieces), '"')


def _paths_with_spaces(text: str) -> list[Mention]:
    """Only backticks show that `docs/Release Notes.md` is one name."""
    found = []
    for code in _between(text, "`"):
        if " " not in code or code.rpartition(".")[2] not in _EXTENSIONS or len(code) > _LONGEST_WORD:
            continue
        first_word = code.partition(" ")[0]
        has_arguments = "." in first_word.rpartition("/")[2] or " -" in code or "\n" in code
        if "/" in first_word and not has_arguments and (path := _path(code)):
            found.append(path)
    return found


def _words_of(text: str) -> list[str]:
    """It works on bytes, since one dash or arrow makes `str.translate` many times slower."""
    if not text.isascii():
        for mark in _WIDE_MARKS:
            text = text.replace(mark, " ")
    return text.encode("utf-8", "surrogatepass").translate(_BETWEEN_WORDS).decode("utf-8", "surrogatepass").split()


def _mentions_in_word(word: str, previous: str) -> tuple[Mention, ...]:
    """The notes of one project repeat each other's words, so the result is kept unless it may depend on `previous`."""
    number = word.strip("#*.,:()") if word[0] in "#0123456789" else ""
    is_number = number.isascii() and number.isdigit()
    if is_number and previous.strip("*(").lower() in _WORDS_BEFORE_NUMBERS:
        return (("number", number),)
    mentions = tuple(_in_word(word)) if _may_name_something(word) else ()
    if len(_known) > _MOST_KNOWN_WORDS:
        _known.clear()
    if not is_number:
        _known[word] = mentions
    return mentions


def _may_name_something(word: str) -> bool:
    """A quick test that spares most words with punctuation, such as `well-known,` or `(NOT`, a closer look."""
    letters = word.strip(",:()*").rstrip(".").replace("-", "")
    if letters.isalpha() and (letters[1:].islower() or letters.isupper()):
        return letters in _FILES_WITHOUT_EXTENSION
    return 2 <= len(letters) <= _LONGEST_WORD


def _in_word(word: str) -> Iterator[Mention]:
    if "://" in word:
        yield from _in_url(word)
        return
    if "[[" in word:
        for link in word.split("[[")[1:]:
            yield "link", link_name(link.partition("]")[0].partition("#")[0])
        return
    bare = word.strip("*.,:()")
    if bare.isdigit():
        return
    if bare.isidentifier() and not word.lstrip("*(,:").startswith(".") and bare not in _FILES_WITHOUT_EXTENSION:
        yield from _symbols_and_commits(bare)  # Many words are one name, and need none of the steps below.
        return
    if "#" in word:
        yield from _numbers(word)
    if _is_ticket(bare):
        yield "number", bare
    for piece in _pieces(word):
        if path := _path(piece):
            yield path
        if path and path[1].endswith(".md"):
            yield "link", link_name(path[1])
        if not path or path[0] == "folder":  # `load/saveUser` may be two names with a slash between them.
            yield from _symbols_and_commits(piece)


def _in_url(url: str) -> Iterator[Mention]:
    parts = url.rstrip(".,:)*").partition("#")[0].split("/")
    for position, part in enumerate(parts[1:]):
        if parts[position] in _NUMBERED_IN_URLS and part.isdigit():
            yield "number", part


def _numbers(word: str) -> Iterator[Mention]:
    """Finds `#5251`, but not a colour, a step such as `#1`, or another repository's `lib#71`."""
    pieces = word.split("#")
    for place in range(1, len(pieces)):
        before = pieces[place - 1]
        rest = pieces[place].lstrip("0123456789")
        number = pieces[place].removesuffix(rest)
        is_ours = not before[-1:].isalpha() or before.lower().endswith(_WORDS_BEFORE_NUMBERS)
        is_colour = number.startswith("0") or (rest[:1].isascii() and rest[:1].isalpha())
        if is_ours and not is_colour and 2 <= len(number) <= 7:
            yield "number", number


def _is_ticket(word: str) -> bool:
    """True for a tracker's key, such as `SHOP-142`."""
    project, _, number = word.partition("-")
    if project in ("UTF", "SHA", "AES", "ISO", "RSA", "HTTP"):
        return False
    return 2 <= len(project) <= 10 and project.isalpha() and project.isupper() and number.isdigit() and len(number) > 1


def _pieces(word: str) -> list[str]:
    """Splits a word into the parts that could each be a path. A route such as `app/[id]/page.tsx` stays whole."""
    if "/[" in word or "/(" in word:
        return [word.lstrip("(*").rstrip(").,:*").partition(":")[0]]
    spellings = alternatives(word, 64) if "{" in word and "/" in word else [word]
    return " ".join(spellings).translate(_BETWEEN_PATHS).split()


def _path(piece: str) -> Mention | None:
    """Returns the piece as a path from some folder of the checkout, if it reads as one."""
    piece = piece.removeprefix("**").partition("#")[0].rstrip(".*")
    if piece.startswith(("~", "$", "/tmp/")) or "*" in piece:
        return None
    parts = piece.split("/")
    # All that is known of `../../src/a.ts` and `@/src/a.ts` is how they end.
    while len(parts) > 1 and parts[0].strip(".@") == "":
        del parts[0]
    name = parts[-1]
    stem, dot, extension = name.rpartition(".")
    if len(parts) == 1:
        is_dotfile = name.startswith(".") and (name.startswith((".env", ".git")) or name.endswith(("rc", "ignore")))
        has_extension = bool(stem) and extension in _EXTENSIONS and name.lower() not in _PRODUCTS
        if has_extension or is_dotfile or name in _FILES_WITHOUT_EXTENSION:
            return "file", name
        return None
    path = "/".join(parts).rstrip("/")
    if not path or "" in parts[:-1]:
        return None
    if (dot and extension[:1].isalpha() and extension.islower()) or name in _FILES_WITHOUT_EXTENSION:
        return "file", path
    return "folder", path


def _symbols_and_commits(piece: str) -> Iterator[Mention]:
    for name in identifiers(piece):
        if _is_commit(name):
            if "-" not in piece:  # The groups of a UUID look the same.
                yield "commit", name[:COMMIT_LENGTH]
        elif is_symbol(name):
            yield "symbol", name


def _is_commit(word: str) -> bool:
    is_hexadecimal = not word.strip("0123456789abcdef")
    return COMMIT_LENGTH <= len(word) <= 40 and is_hexadecimal and not word.isdigit() and not word.isalpha()

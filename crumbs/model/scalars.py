"""Reads YAML values as people write them, which is often not valid YAML, and writes them as valid YAML.

The caller says which shape it wants, so `title: [WIP] draft` is text and `tags: a, b` is a list.
Throughout, `first` is the rest of a key's line, and `more` are the lines that continue its value.
"""

from __future__ import annotations

from crumbs.model.times import INSTANT_LENGTH, parse_instant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Value = str | bool | int | float | Sequence[str] | Sequence[dict[str, str]]

_NULLS = ("", "~", "null", "Null", "NULL")
_RESERVED = frozenset(("true", "false", "yes", "no", "on", "off", "y", "n", "null"))
# The character after a backslash, and what the two stand for.
_ESCAPES = dict(zip('0abtnvfre "/\\N_LP', '\0\a\b\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029', strict=True))
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}
_FULL_LINE = 60  # YAML writers fold a long value at about 80 columns, so a shorter line than this was not folded.


def read_text(first: str, more: Sequence[str]) -> str:
    """Reads the whole value as text. A `#` in it is part of the text."""
    if not more and first[:1].isalnum():  # Nearly every value is like this.
        raw = first.strip()
        return "" if raw in _NULLS else raw
    if _opens_block(first):
        return _read_block(first, more)
    if not first.startswith(('"', "'")):
        more = [line for line in more if not line.lstrip().startswith("#")]
    raw = joined([first, *more])
    quoted = _read_quoted(raw, 0)
    if quoted:
        text, end = quoted
        if not without_comment(raw[end:]):
            return text
    return "" if raw in _NULLS else raw


def read_word(first: str, more: Sequence[str]) -> str:
    """Reads a keyword, a number or a date. Here, unlike in text, `#` starts a comment."""
    text = read_text(without_comment(first), [without_comment(line) for line in more])
    return without_comment(text)


def read_list(first: str, more: Sequence[str]) -> tuple[str, ...]:
    """Reads a list in brackets, with dashes, or only with commas. Empty and repeated items are dropped."""
    lines = [line.strip() for line in more if line.strip() and not line.lstrip().startswith("#")]
    if _opens_block(first):
        items = []
        for line in _read_block(first, more).split("\n"):
            items += _read_comma_list(line)
    elif lines and lines[0].startswith("-") and not without_comment(first):
        items = [_read_dash_item(start, rest) for start, *rest in block_items(more)]
    else:
        items = _read_inline_list(_joined_without_comments(first, lines))
    return tuple(dict.fromkeys(item for item in items if item.strip()))


def without_comment(raw: str) -> str:
    if raw.lstrip().startswith("#"):
        return ""
    return raw.partition(" #")[0].strip()


def trailing_comment(raw: str) -> str:
    """Returns the comment at the end of a value, with two spaces before it, or the empty text."""
    _, comment_start = _commas_and_comment(raw)
    comment = raw[comment_start:]
    return f"  {comment}" if comment else ""


def pairs(raw: str) -> list[str]:
    """Returns the `key: value` parts of `{a: b, c: d}`."""
    return _split_at_commas(raw.strip().removeprefix("{").removesuffix("}"))


def flow_items(first: str, more: Sequence[str]) -> list[str]:
    """Returns the items of `[a, b]`, or a lone `{a: b}`, as they are written."""
    raw = _joined_without_comments(first, more)
    if not raw.startswith("["):
        return [raw]
    return [item for item in _split_at_commas(raw[1:].removesuffix("]")) if item]


def block_items(more: Sequence[str]) -> list[list[str]]:
    """Returns the lines of each item of a `- ` list.

    People indent as they like, so a deeper `-` starts an item too, unless it may be part of a folded value.
    """
    items: list[list[str]] = []
    dash_column = 0
    text_column = 0
    may_be_folded = False
    for line in more:
        text = line.strip()
        if not text:
            continue
        indent = len(line) - len(line.lstrip())
        if items and may_be_folded and indent >= text_column:
            items[-1].append(line[text_column:])
        elif items and not text.startswith("-") and (indent > dash_column or ":" in text):
            items[-1].append(text)
        elif not text.startswith("#"):
            start = text.removeprefix("-").lstrip()
            items.append([start])
            dash_column = indent
            text_column = len(line.rstrip()) - len(start)
        last_word = text.rpartition(" ")[2]
        may_be_folded = len(line) > _FULL_LINE or _opens_block(last_word)
    return items


def joined(lines: Sequence[str]) -> str:
    """Joins folded lines with spaces. A blank line is a line break.

    In double quotes, a backslash at the end of a line joins it to the next without a space.
    """
    parts: list[str] = []
    gap = ""
    has_quote = False
    for line in map(str.strip, lines):
        if not line:
            if parts:
                gap = gap.strip(" ") + "\n"
            continue
        if has_quote and _ends_with_escape(parts[-1]):
            parts[-1] = parts[-1][:-1]
            gap = ""
        parts += [gap, line]
        gap = " "
        if '"' in line:
            has_quote = True
    return "".join(parts)


def dedented(lines: Sequence[str]) -> list[str]:
    """Removes the indent that all the lines share."""
    indent = min((len(line) - len(line.lstrip()) for line in lines if line.strip()), default=0)
    return [line[indent:] for line in lines]


def write_value(value: Value) -> str:
    """Returns all that follows a key's colon."""
    if isinstance(value, bool):
        return " true" if value else " false"
    if isinstance(value, int):
        return f" {value}"
    if isinstance(value, float):
        return f" {value:.6f}".rstrip("0").rstrip(".")
    if isinstance(value, str):
        needs_quotes = not (_is_plain(value, "") or _is_instant(value))
        return " " + (_quote(value) if needs_quotes else value)
    tables = [_write_table(item) for item in value if isinstance(item, dict)]
    if tables:
        return "".join(f"\n  - {table}" for table in tables)
    words = [_write_item(item) for item in value if isinstance(item, str)]
    return f" [{', '.join(words)}]"


def _write_table(table: dict[str, str]) -> str:
    return "{" + ", ".join(f"{key}: {_write_item(text)}" for key, text in table.items()) + "}"


def _write_item(text: str) -> str:
    """Writes a text that stands inside brackets or braces."""
    return text if _is_plain(text, ",[]{}:?'\"") else _quote(text)


def _is_plain(text: str, forbidden: str) -> bool:
    """True if YAML reads the text as itself without quotes, and it has none of the `forbidden` characters."""
    return (
        text[:1].isalpha()
        and text.isprintable()
        and text.lower() not in _RESERVED
        and not text.endswith((" ", ":"))
        and not any(mark in text for mark in (": ", " #", *forbidden))
    )


def _is_instant(text: str) -> bool:
    return len(text) == INSTANT_LENGTH and parse_instant(text) == text


def _quote(text: str) -> str:
    return '"' + "".join(map(_escape, text)) + '"'


def _escape(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    code = ord(character)
    is_control = code < 0x20 or 0x7F <= code <= 0x9F
    is_surrogate = 0xD800 <= code <= 0xDFFF
    if is_control or is_surrogate or character in "\u2028\u2029\ufeff\ufffe\uffff":
        return f"\\u{code:04x}"
    return character


def _ends_with_escape(line: str) -> bool:
    backslashes = len(line) - len(line.rstrip("\\"))
    return backslashes % 2 == 1


def _opens_block(first: str) -> bool:
    """True for `|` or `>`, with or without modifiers such as in `|-` and `>2`."""
    indicator = without_comment(first)
    return indicator[:1] in ("|", ">") and len(indicator) <= 3 and not indicator[1:].strip("+-123456789")


def _read_block(first: str, more: Sequence[str]) -> str:
    text = "\n".join(dedented(more)).strip()
    if first.startswith("|"):
        return text
    return "\n".join(paragraph.replace("\n", " ") for paragraph in text.split("\n\n"))


def _read_dash_item(start: str, rest: list[str]) -> str:
    is_folded_quote = bool(rest) and start[:1] in "\"'"  # Its first line may have a `#` that starts no comment.
    if not is_folded_quote:
        start = _before_comment(start)
    return read_text(start, rest)


def _read_inline_list(raw: str) -> list[str]:
    """Reads `[a, b]` or `a, b`. Either may be in quotes as a whole."""
    quoted = _read_quoted(raw, 0)
    if quoted:
        text, end = quoted
        if end == len(raw):
            raw = text
    if raw.startswith("[") and raw.endswith("]"):
        raw = raw[1:-1]
    return _read_comma_list(raw)


def _read_comma_list(raw: str) -> list[str]:
    if any(mark in raw for mark in "\"'{["):
        return [read_text(piece, ()) for piece in _split_at_commas(raw)]
    return [item.strip() for item in raw.split(",") if item.strip() not in _NULLS]


def _read_quoted(raw: str, start: int) -> tuple[str, int] | None:
    """Returns the quoted string that begins at `start` and the position after it, or None if there is none."""
    quote = raw[start : start + 1]
    if quote not in ('"', "'"):
        return None
    characters: list[str] = []
    position = start + 1
    while position < len(raw):
        character = raw[position]
        if quote == "'" and raw.startswith("''", position):
            position += 1  # In single quotes, two of them stand for one.
        elif character == quote:
            # Going through UTF-16 joins the escaped halves of a surrogate pair.
            text = "".join(characters).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            return text, position + 1
        elif character == "\\" and quote == '"':
            character, position = _unescape(raw, position)
        characters.append(character)
        position += 1
    return None


def _unescape(raw: str, position: int) -> tuple[str, int]:
    """Returns an escape's character and its last position. An unknown escape, as in C:\\Users, stays as written."""
    letter = raw[position + 1 : position + 2]
    if letter in _ESCAPES:
        return _ESCAPES[letter], position + 1
    if letter in _HEX_WIDTHS:
        width = _HEX_WIDTHS[letter]
        digits = raw[position + 2 : position + 2 + width]
        if len(digits) == width and not digits.lower().strip("0123456789abcdef"):
            return chr(min(int(digits, 16), 0x10FFFF)), position + 1 + width
    return "\\", position


def _commas_and_comment(raw: str) -> tuple[list[int], int]:
    """Returns the positions of the commas outside quotes and brackets, and where a trailing comment starts."""
    commas = []
    depth = 0
    position = 0
    is_value_start = True  # A quote counts only there, so the apostrophe in "don't" opens nothing.
    has_unclosed_quote = False  # After one, no other is looked for, since each search would read to the end.
    while position < len(raw):
        character = raw[position]
        if is_value_start and not has_unclosed_quote and character in "\"'":
            quoted = _read_quoted(raw, position)
            if quoted:
                _, position = quoted
                is_value_start = False
                continue
            has_unclosed_quote = True
        if character == "#" and _stands_alone(raw, position):
            break
        if character in "{[":
            depth += 1
        elif character in "}]":
            depth = max(0, depth - 1)
        elif character == "," and depth == 0:
            commas.append(position)
        if character != " ":
            is_value_start = character in ",["
        elif raw[position - 1] == ":":
            is_value_start = True
        position += 1
    return commas, position


def _stands_alone(raw: str, position: int) -> bool:
    before = raw[position - 1 : position]
    after = raw[position + 1 : position + 2]
    return before in ("", " ") and after in ("", " ")


def _before_comment(raw: str) -> str:
    """Unlike `without_comment`, this keeps a `#` that is in quotes or starts a word, such as a tag."""
    if "#" not in raw:
        return raw.strip()
    _, comment_start = _commas_and_comment(raw)
    return raw[:comment_start].strip()


def _joined_without_comments(first: str, more: Sequence[str]) -> str:
    return joined([line for line in map(_before_comment, (first, *more)) if line])


def _split_at_commas(raw: str) -> list[str]:
    commas, _ = _commas_and_comment(raw)
    pieces = []
    start = 0
    for end in (*commas, len(raw)):
        pieces.append(raw[start:end].strip())
        start = end + 1
    return pieces

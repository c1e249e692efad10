"""Shows in plain text what a document says by its looks: struck-out and raised text, boxes and symbols.

Programs cut a phrase into runs at will, so a run is first put between placeholders. These are Unicode's noncharacters,
which are set aside for such use. `finished` joins neighbouring runs and writes the real marks.
"""

from __future__ import annotations

import re
from typing import TypedDict

_STRUCK_START, _STRUCK_END = "\ufdd0", "\ufdd1"
_RAISED_START, _RAISED_END = "\ufdd2", "\ufdd3"
_GAP = "\ufdd4"  # It becomes a space if it stands between two words.
_PLACEHOLDER = re.compile("[\ufdd0-\ufdd4]")
_BETWEEN_STRUCK = re.compile(f"{_STRUCK_END}([ \t{_GAP}]*){_STRUCK_START}")
_RAISED = re.compile(f"{_RAISED_START}([^{_RAISED_START}{_RAISED_END}]*){_RAISED_END}")
_GAP_IN_WORD = re.compile(rf"(?<=[\w)]){_GAP}++(?=[\w(])")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "o", "a", "h")

_BOXES = {"☐": False, "☑": True, "☒": True, "🗹": True, "🗷": True}  # True for one that is ticked.
_BOX = re.compile(f"[{''.join(_BOXES)}]")
# These are only shapes in running text, but they are open boxes in front of a list's items.
_SQUARE_BULLETS = ("□", "◻", "❏", "❐", "❑", "❒")

# A symbol font draws its own pictures for the codes of ordinary letters, or for the same codes from U+F000 on.
_SYMBOL_FONTS = {
    "wingdings": dict(zip("opqr¨xýþüûJLßàçè", "☐☐☐☐☐☒☒☑✓✗☺☹←→←→", strict=True)),
    "wingdings 2": dict(zip("£*QRSTOP", "☐☐☒☑☒☒✗✓", strict=True)),
    "symbol": {
        **dict(zip("ABCDEFGHIKLMNOPQRSTUWXYZ", "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖ", strict=True)),
        **dict(zip("abcdefghijklmnopqrstuwxyz", "αβχδεφγηιϕκλμνοπθρστυωξψζ", strict=True)),
        **dict(zip('"$£¥«¬\xad®¯°±³´¶·¸¹º»', "∀∃≤∞↔←↑→↓°±≥×∂•÷≠≡≈", strict=True)),
        **dict(zip("ÆÇÈÌÎÏÒÓÔÖ×ØÙÚÛÜÞâãäåò", "∅∩∪⊂∈∉®©™√⋅¬∧∨⇔⇐⇒®©™∑∫", strict=True)),
        **{character: character for character in "0123456789!#%&()+,-./:;<=>?[]_{|}"},
    },
}
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")
_UNKNOWN_SYMBOL = "\ufffd"


class Look(TypedDict, total=False):
    """What a run of text or a style sets. The rest is inherited."""

    font: str
    is_struck: bool
    is_struck_twice: bool
    is_raised: bool
    is_hidden: bool


def shown(text: str, look: Look) -> str:
    """Returns a run of text with the marks that its look calls for."""
    if "font" in look:
        text = _in_font(text, look["font"])
    if not text.isascii():
        text = _BOX.sub(lambda found: box(_BOXES[found[0]]), text)
    if look.get("is_raised"):
        text = raised(text)
    if look.get("is_struck") or look.get("is_struck_twice"):
        text = struck(text)
    return text


def is_symbol_font(name: str) -> bool:
    return name.lower() in ("symbol", "webdings", "wingdings", "wingdings 2", "wingdings 3")


def with_symbols(text: str, font: str) -> str:
    """Reads only the codes from U+F000 on in this font, for a run that has another font for its letters."""
    return _SYMBOL_CODE.sub(lambda code: _in_font(code[0], font), text)


def struck(text: str) -> str:
    lines = []
    for line in text.replace(_STRUCK_START, "").replace(_STRUCK_END, "").split("\n"):
        words = line.strip()
        if words:
            line = line.replace(words, _STRUCK_START + words + _STRUCK_END, 1)
        lines.append(line)
    return "\n".join(lines)


def raised(text: str) -> str:
    return _RAISED_START + text + _RAISED_END if text.strip() else text


def set_apart(text: str) -> str:
    """Keeps a text, such as an equation, from running into the word before or after it."""
    return _GAP + text + _GAP if text else ""


def box(is_ticked: bool) -> str:
    return " [x] " if is_ticked else " [ ] "


def bullet_box(bullet: str, font: str = "") -> str:
    """Returns the box that a list's bullet is, or an empty string for any other bullet."""
    bullet = _in_font(bullet.strip(), font)
    if bullet in _BOXES:
        return box(_BOXES[bullet])
    return box(False) if bullet in _SQUARE_BULLETS else ""


def finished(text: str) -> str:
    """Returns the text with real marks in the place of the placeholders."""
    if text.isascii() or not _PLACEHOLDER.search(text):
        return text
    text = _BETWEEN_STRUCK.sub(r"\1", text)
    text = _RAISED.sub(_with_caret, text.replace(_RAISED_END + _RAISED_START, ""))
    text = _GAP_IN_WORD.sub(" ", text)
    text = text.replace(_STRUCK_START, "~~").replace(_STRUCK_END, "~~")
    return _PLACEHOLDER.sub("", text)


def _with_caret(match: re.Match[str]) -> str:
    """Marks a raised number or an exponent with `^`. Without a mark, ten to the third would read as 103."""
    text = match[1]
    is_number = text.lstrip("[-−+")[:1].isdigit()
    follows_number = match.string[match.start() - 1 : match.start()].isdigit()
    is_exponent = follows_number and text[:1].isalpha() and text.strip().lower() not in _ORDINAL_ENDINGS
    return f"^{text}{_GAP}" if is_number or is_exponent else text


def _in_font(text: str, font: str) -> str:
    """Returns the characters that a symbol font shows for a text. Any other font shows the text itself."""
    if not is_symbol_font(font):
        return text
    pictures = _SYMBOL_FONTS.get(font.lower(), {})
    characters = []
    for character in text:
        if _SYMBOL_CODE.match(character):
            character = chr(ord(character) - 0xF000)
        if character <= "\xff" and not character.isspace():
            character = pictures.get(character, _UNKNOWN_SYMBOL)
        characters.append(character)
    return "".join(characters)

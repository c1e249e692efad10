"""Removes what a reader of a text cannot see, and a model or a terminal would act on. Scripts and emoji stay whole."""

_REPLACEMENT = "\ufffd"
_FLAG = "\U0001f3f4"  # With a region's code in tag characters after it, this is a flag such as Scotland's.
_END_OF_FLAG = "\U000e007f"
_LONGEST_REGION = 7
_OVERRIDES = "\u202d\u202e"  # These show a text in another order than it is read in.
_ZERO_WIDTH = "\xad\u034f\u180e\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\u2064\ufeff"
_JOINERS = "\u034f\u180e\u200b\u200c\u200d\u2060\u2061\u2062\u2063\u2064\ufeff"
_FIRST_IDEOGRAPH = "\u2e80"
_MOST_IN_A_ROW = 2  # An emoji has a selector and a joiner side by side. A longer run can only spell something.
_MOST_STRAYS = 8  # So few zero-width characters cannot spell anything.
_LAYOUT = str.maketrans(dict.fromkeys("\n\t\ufdd0\ufdd1\ufdd2", " "))  # The last three mark the CLI's own styles.


def without_hidden(text: str) -> str:
    """Drops tag characters, overrides of direction, and runs of invisible ones. A control code becomes `\ufffd`."""
    if text.translate(_LAYOUT).isprintable() and (text.isascii() or not any(map(_is_selector, set(text)))):
        return text
    first, *after_flags = text.replace("\r\n", "\n").split(_FLAG)
    pieces = [_cleaned(first, " ")]
    for piece in after_flags:
        region, end, rest = piece.partition(_END_OF_FLAG)
        is_region = end and len(region) <= _LONGEST_REGION and all(map(_is_tag, region))
        pieces.append(region + end + _cleaned(rest, _FLAG) if is_region else _cleaned(piece, _FLAG))
    return _FLAG.join(pieces)


def hides_something(text: str) -> bool:
    """True if `without_hidden` drops more than a few stray zero-width characters, as a paste or a pattern has."""
    shown = without_hidden(text)
    if shown == text:
        return False
    dropped = [character for character in set(text) if text.count(character) > shown.count(character)]
    are_strays = all(character in _ZERO_WIDTH or character == "\ufe0f" for character in dropped)
    return not are_strays or len(text) - len(shown) > _MOST_STRAYS


def is_invisible(character: str) -> bool:
    is_direction_mark = "\u202a" <= character <= "\u202e" or "\u2066" <= character <= "\u2069"
    return character in _ZERO_WIDTH or is_direction_mark or _is_selector(character) or _is_tag(character)


def _cleaned(text: str, last_seen: str) -> str:
    """`last_seen` is the visible character before the text."""
    kept = []
    in_a_row = 0
    for character in text:
        if _is_tag(character) or character in _OVERRIDES or _is_idle_after(last_seen, character):
            continue
        if is_invisible(character):
            in_a_row += 1
        else:
            in_a_row = 0
            last_seen = character
        is_control = (character < " " and character not in "\n\t") or "\x7f" <= character <= "\x9f"
        if is_control:
            kept.append(_REPLACEMENT)
        elif in_a_row <= _MOST_IN_A_ROW:
            kept.append(character)
    return "".join(kept)


def _is_idle_after(base: str, character: str) -> bool:
    """True for a selector or a joiner after a character that has no use for one."""
    if "\U000e0100" <= character <= "\U000e01ef":
        return base < _FIRST_IDEOGRAPH
    is_keycap = character == "\ufe0f" and base in "0123456789#*"
    return base.isascii() and not is_keycap and (_is_selector(character) or character in _JOINERS)


def _is_tag(character: str) -> bool:
    return "\U000e0000" <= character <= "\U000e007f"


def _is_selector(character: str) -> bool:
    return "\ufe00" <= character <= "\ufe0f" or "\U000e0100" <= character <= "\U000e01ef"

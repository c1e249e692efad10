"""Turns files as people save them into text and back, and has the small helpers for text."""

MISREAD = "some characters may be wrong, as it is not in Unicode; save it as UTF-8"
# UTF-32 comes first, since its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (b"\xff\xfe\0\0", "utf-32-le"),
    (b"\0\0\xfe\xff", "utf-32-be"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
)


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32 with or without a byte-order mark, else Windows-1252."""
    may_be_wide = len(data) % 2 == 0 or data[0] in (0xFE, 0xFF)  # An odd length counts only after a byte-order mark.
    encoding = wide_encoding(data) if may_be_wide else ""
    if not encoding:
        try:
            return data.decode("utf-8").lstrip("\ufeff")
        except UnicodeDecodeError:
            encoding = "utf-8" if _is_mostly_utf8(data) else "cp1252"
    return data.decode(encoding, "replace").lstrip("\ufeff")


def _is_mostly_utf8(data: bytes) -> bool:
    """One stray byte in a UTF-8 file must not garble all its other characters."""
    text = data.decode("utf-8", "replace")
    beyond_ascii = sum(character > "\x7f" for character in text)
    return beyond_ascii > 2 * text.count("\ufffd")


def wide_encoding(data: bytes) -> str:
    """Returns the kind of UTF-16 or UTF-32 that a file starts in, or the empty text if it is neither."""
    head = data[:512]
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" not in head:
        return ""
    # In UTF-16, every other byte of Latin text is zero.
    even_zeros = head[::2].count(0)
    odd_zeros = head[1::2].count(0)
    if odd_zeros > 4 * even_zeros + 1:
        return "utf-16-le"
    if even_zeros > 4 * odd_zeros + 1:
        return "utf-16-be"
    return ""


def is_misread(data: bytes) -> bool:
    """True if `decode` loses a character, or has probably taken another code page for Windows-1252."""
    if data.isascii() or wide_encoding(data) or data.decode("utf-8", "ignore").encode() == data:
        return False
    import re

    # Text in Windows-1252 has its accented letters one or two at a time, and other scripts have long runs.
    return "\ufffd" in decode(data) or bool(re.search(rb"[\x80-\xff]{4}", data))


def encode(text: str) -> bytes:
    """Encodes as UTF-8 and never fails, though JSON and command lines can carry half a surrogate pair."""
    return text.encode("utf-8", "replace")


def without_surrogates(text: str) -> str:
    """Replaces each half of a surrogate pair, which JSON and command lines can carry and no file can hold."""
    return text if text.isascii() else encode(text).decode()


def cut_to_bytes(text: str, most: int) -> str:
    """Returns the longest start of the text that fits in this many bytes of UTF-8. No character is cut in two."""
    return encode(text[:most])[:most].decode("utf-8", "ignore")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_end(text: str) -> str:
    """Returns the line ending of the text's first line."""
    first_line = text[: text.find("\n") + 1]
    return "\r\n" if first_line.endswith("\r\n") else "\n"


def without_colours(text: str) -> str:
    """Removes the escape sequences that a terminal's log holds."""
    if "\x1b" not in text:
        return text
    import re

    return re.sub(r"\x1b\[[0-9;?]{0,30}[A-Za-z]", "", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """Returns at most `limit` characters, cut between words where possible, with an ellipsis if cut."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit)
    end = space if space > 0 else limit - 1
    return text[:end].rstrip(" ,;:") + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    """Returns a number with its noun, such as "1 file" or "2,000 files"."""
    if number != 1:
        noun = plural or noun + "s"
    return f"{number:,} {noun}"

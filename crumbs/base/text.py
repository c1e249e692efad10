"""Between bytes as people save them and text."""

MISREAD = "some characters may be wrong, as it is not in Unicode; save it as UTF-8"


def decode(data: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32 with or without a byte-order mark, else Windows-1252."""
    encoding = wide_encoding(data) if len(data) % 2 == 0 or data[0] > 0xFD else ""
    if not encoding:
        try:
            return data.decode("utf-8").lstrip("\ufeff")
        except UnicodeDecodeError:
            # One stray byte in a UTF-8 file must not garble all its other characters.
            lenient = data.decode("utf-8", "replace")
            stray = lenient.count("\ufffd")
            encoding = "utf-8" if sum(c > "\x7f" for c in lenient) > 2 * stray else "cp1252"
    return data.decode(encoding, "replace").lstrip("\ufeff")


def wide_encoding(data: bytes) -> str:
    """The kind of UTF-16 or UTF-32 that a file starts in, if any."""
    head = data[:512]
    if head.startswith((b"\xff\xfe\0\0", b"\0\0\xfe\xff")):
        return "utf-32-le" if head[0] else "utf-32-be"
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16-le" if head[0] == 0xFF else "utf-16-be"
    if b"\0" not in head:
        return ""
    even, odd = head[::2].count(0), head[1::2].count(0)
    return "utf-16-le" if odd > 4 * even + 1 else "utf-16-be" if even > 4 * odd + 1 else ""


def is_misread(data: bytes) -> bool:
    """Whether `decode` loses a character, or takes another code page for Windows-1252, where accents come singly."""
    if data.isascii() or wide_encoding(data) or data.decode("utf-8", "ignore").encode() == data:
        return False
    import re

    return "\ufffd" in decode(data) or bool(re.search(rb"[\x80-\xff]{4}", data))


def encode(text: str) -> bytes:
    """UTF-8 that cannot fail: JSON and command lines can carry half a surrogate pair."""
    return text.encode("utf-8", "replace")


def without_surrogates(text: str) -> str:
    """Replaces each half of a surrogate pair, which JSON and command lines can carry and no file can hold."""
    return text if text.isascii() else encode(text).decode()


def cut_to_bytes(text: str, most: int) -> str:
    """The longest start of the text that takes at most this many bytes in UTF-8. No character is cut in two."""
    return encode(text[:most])[:most].decode("utf-8", "ignore")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_end(text: str) -> str:
    """The kind that its first line has."""
    return "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"


def without_colours(text: str) -> str:
    """Without the escape sequences that a terminal's log holds."""
    if "\x1b" not in text:
        return text
    import re

    return re.sub(r"\x1b\[[0-9;?]{0,30}[A-Za-z]", "", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut between words where possible, with an ellipsis if cut."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit)
    return text[: space if space > 0 else limit - 1].rstrip(" ,;:") + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

"""Finds credentials in text and replaces them.

Each way of finding them has a module in `base.secrets`. Hooks redact too, so a module is loaded, and `re` with it, only
once a plain search of the text shows that it could find something. All of them take time in proportion to the text.
"""

from __future__ import annotations

from crumbs.base.digest import digest
from crumbs.base.secrets import hints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    # Where a secret starts and ends, and what kind it is.
    Span = tuple[int, int, str]


def redact(text: str, keep: Collection[str] = ()) -> tuple[str, list[str]]:
    """Returns the text with `[redacted KIND]` in the place of each credential, and the kinds that were found.

    `keep` has the `fingerprints` of values that the user has said are no secrets.
    """
    pieces = []
    kinds = []
    position = 0
    for start, end, kind in _find(text):
        if keep and _fingerprint(text[start:end]) in keep:
            continue
        pieces += [text[position:start], f"[redacted {kind}]"]
        kinds.append(kind)
        position = end
    pieces.append(text[position:])
    return "".join(pieces), kinds


def credential_warning(texts: Iterable[str], keep: Collection[str] = ()) -> str:
    """Returns what to say of a file whose texts hold a credential, or nothing if they hold none."""
    for text in texts:
        _, kinds = redact(text, keep)
        if kinds:
            return f"it seems to hold a credential ({kinds[0]}); remove that, or run `crumbs edit REF --not-secret`"
    return ""


def fingerprints(text: str) -> list[str]:
    """Returns a digest of each value that `redact` would replace."""
    return list(dict.fromkeys(_fingerprint(text[start:end]) for start, end, _ in _find(text)))


def _fingerprint(value: str) -> str:
    """Stored files hold it, so it may not change."""
    return digest(value, 5).hex()


def _find(text: str) -> list[Span]:
    lowered = hints.in_lower_case(text)
    found: list[Span] = []
    if any(hint in lowered for hint in hints.FORMATS):
        from crumbs.base.secrets.formats import in_known_formats

        found += in_known_formats(text, lowered)
    if any(hint in lowered for hint in hints.PROGRAMS):
        from crumbs.base.secrets.commands import in_commands

        found += in_commands(text)
    has_name = any(hint in lowered for hint in hints.NAMES)
    if has_name:
        from crumbs.base.secrets.named import after_names
        from crumbs.base.secrets.tables import in_columns

        found += after_names(text, lowered)
        found += in_columns(text)
    if has_name or any(hint in lowered for hint in hints.CUES):
        from crumbs.base.secrets.nearby import near_cues

        found += near_cues(text, lowered)
    if hints.has_long_jumble(text):
        from crumbs.base.secrets.unnamed import by_randomness

        found += by_randomness(text)
    if hints.has_password_shape(text):
        from crumbs.base.secrets.unnamed import in_bare_logins

        found += in_bare_logins(text)
    return _merged(found)


def _merged(spans: list[Span]) -> list[Span]:
    """Joins the spans that overlap. Of those with one start, the first that was found gives its kind."""
    merged: list[Span] = []
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            earlier_start, earlier_end, earlier_kind = merged[-1]
            merged[-1] = (earlier_start, max(end, earlier_end), earlier_kind)
        else:
            merged.append((start, end, kind))
    return merged

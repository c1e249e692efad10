"""Says what may travel between one person's machines, and how two copies are compared."""

from __future__ import annotations

from collections import Counter

from crumbs.base.redact import credential_warning, redact
from crumbs.base.text import encode, is_misread
from crumbs.model.fences import outside_fences
from crumbs.store.layout import MAX_FILE_BYTES
from crumbs.sync.layout import UNSAFE_NAME, is_allowed
from crumbs.sync.version import Replacement, Version, Versions

DAMAGED = "it is empty, is cut off or has NUL bytes, as a crash leaves a file"
_CONFLICT_START = "<<<<<<< "
_CONFLICT_END = ">>>>>>> "


class Rules:
    """The rules for a personal remote, where files go byte for byte. `TeamRules` overrides them for a shared one."""

    def by_key(self, local: Versions, *remote: Versions) -> list[Versions]:
        """Returns each side's files by key, without those that are the same on all sides and so need no parsing.

        Where a copied file repeats an id, those memories have their paths as keys.
        """
        same = {file for file, ours in local.items() if _is_on_every_side(ours, remote)}
        sides = []
        repeated: set[str] = set()
        for side in (local, *remote):
            differing = [version for file, version in side.items() if file not in same]
            sides.append(differing)
            counts = Counter(version.key for version in differing)
            repeated.update(key for key, count in counts.items() if count > 1)
        keyed_sides: list[Versions] = []
        for versions in sides:
            keyed = {}
            for version in versions:
                key = version.file if version.key in repeated else version.key
                keyed[key] = version
            keyed_sides.append(keyed)
        return keyed_sides

    def fingerprint(self, version: Version | None) -> str:
        """Returns a value that is equal for two copies when neither has anything to send to the other."""
        return f"{version.blob} {version.file}" if version else ""

    def content_digest(self, version: Version) -> str:
        """Returns a value that is equal for two copies that say the same, and so do not conflict."""
        return version.content_digest

    def why_held(self, version: Version) -> str:
        """Returns why a file may not be sent, or nothing if it may."""
        if version.is_link:
            return "it is a link; replace it with the file"
        if version.is_damaged:
            return f"{DAMAGED}; delete it, or run `crumbs sync --missing restore`"
        if not is_allowed(version.file):
            return UNSAFE_NAME
        sent = self.as_sent(version, None)
        if len(sent.content) > MAX_FILE_BYTES:
            return "it is larger than 1 MB; split it"
        if warning := credential_warning([sent.file, sent.text], sent.memory.not_secret):
            return warning
        if has_conflict_markers(sent.text):
            return "it holds merge conflict markers; keep one side"
        return ""

    def why_refused(self, version: Version) -> str:
        """Returns why a file may not be taken in, or nothing if it may."""
        if has_conflict_markers(version.text):
            return "it holds merge conflict markers"
        return ""

    def as_sent(self, ours: Version, theirs: Version | None) -> Version:
        """Returns our copy as it is written to the remote, in place of theirs."""
        return ours

    def as_received(self, theirs: Version, ours: Version | None) -> Version:
        """Returns their copy as it is written to the store, in place of ours."""
        return theirs

    def needs_consent(self, ours: Version) -> bool:
        """True if the remote's change to this memory must wait for the user."""
        return False

    def before_merge(self, local: Versions, remote: Versions) -> list[Replacement]:
        """Returns the local files to replace before the merge starts.

        A handoff quotes prompts that nobody chose to save, and may be from before a secret's form was known.
        """
        replacements = []
        for file, ours in local.items():
            is_sent_already = file in remote and remote[file].blob == ours.blob
            if not ours.is_handoff or ours.is_link or ours.is_damaged or is_misread(ours.content) or is_sent_already:
                continue
            text, secrets = redact(ours.text)
            if secrets:
                replacements.append(Replacement(ours, Version(file, encode(text))))
        return replacements


def _is_on_every_side(ours: Version, sides: tuple[Versions, ...]) -> bool:
    return all(ours.file in side and side[ours.file].blob == ours.blob for side in sides)


def has_conflict_markers(text: str) -> bool:
    """True if a conflict starts outside the code blocks, which may quote one.

    Its end counts anywhere, since the two sides of a conflict can leave a code block open.
    """
    if _CONFLICT_START not in text or f"\n{_CONFLICT_END}" not in text:
        return False
    return any(is_prose and line.startswith(_CONFLICT_START) for line, is_prose in outside_fences(text))

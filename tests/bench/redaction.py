"""Measures what redaction catches, and what it mangles.

    python -m tests.bench.redaction [--show] [FOLDER_OF_NOTES ...]

The labelled texts are in tests/base/forms. `--show` prints the mistakes in the tuning set and the changed lines of the
notes. It never prints those of the held-out set, so that they stay unseen.
"""

import argparse
from pathlib import Path

from crumbs.base.redact import redact
from tests.base.secret_forms import labelled

SEEDS = range(5)
_LEAST_LEAK = 6  # So many characters of a secret in a row count as a leak.


def has_leaked(value, text):
    length = min(_LEAST_LEAK, len(value))
    return any(value[start : start + length] in text for start in range(len(value) - length + 1))


def mistakes(prefix, seed):
    """Returns the secrets that got through, the innocent texts that were changed, and how many there are of each."""
    secrets = list(labelled(f"{prefix}secrets.txt", seed))
    innocent = list(labelled(f"{prefix}innocent.txt", seed))
    missed = [text for text, (value,) in secrets if has_leaked(value, redact(text)[0])]
    changed = [redact(text)[0] for text, _ in innocent if redact(text)[1]]
    return missed, changed, len(secrets), len(innocent)


def report_on_set(name, prefix, show):
    results = [mistakes(prefix, seed) for seed in SEEDS]
    missed = sum(len(result[0]) / result[2] for result in results) / len(SEEDS)
    changed = sum(len(result[1]) / result[3] for result in results) / len(SEEDS)
    print(f"{name}: {1 - missed:.1%} of {results[0][2]} caught, {changed:.1%} of {results[0][3]} innocent changed")
    if show:
        for missed_texts, changed_texts, _, _ in results:
            print(*(f"  missed  {text!r}" for text in missed_texts), sep="\n")
            print(*(f"  changed {text!r}" for text in changed_texts), sep="\n")


def report_on_notes(folder, show):
    notes = [path.read_text(encoding="utf-8", errors="replace") for path in sorted(Path(folder).rglob("*.md*"))]
    changed = []
    for note in notes:
        lines = set(redact(note)[0].split("\n"))
        changed += [line for line in note.split("\n") if line not in lines]
    total = sum(note.count("\n") for note in notes)
    print(f"{folder}: {len(changed)} of {total:,} lines changed in {len(notes):,} notes")
    if show:
        for line in changed:
            redacted, _ = redact(line)
            place = max(0, redacted.find("[redacted") - 60)
            print(f"  {line[place : place + 130]!r}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    report_on_set("Tuning set", "", arguments.show)
    if not arguments.show:
        report_on_set("Held-out set", "held_out_", False)
    for folder in arguments.folders:
        report_on_notes(folder, arguments.show)

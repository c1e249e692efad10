"""Words the results of the `secret` commands, for the CLI and MCP alike."""

from __future__ import annotations

from crumbs.secret_pointers.pointers import PointerChange, PointerData, PointerList

_VERBS = {"created": "Saved", "updated": "Updated", "unchanged": "Already known:", "removed": "Removed"}


def secrets_text(data: PointerList, now: float) -> str:
    if not data["secrets"]:
        return "No secret pointers. `crumbs secret add NAME --where env:VARIABLE` saves one."
    lines = []
    for pointer in data["secrets"]:
        lines.append(_line(pointer))
        if pointer["purpose"]:
            lines.append(f"    {pointer['purpose']}")
        if pointer["problem"]:
            lines.append(f"    {pointer['problem']}")
    return "\n".join(lines)


def secret_receipt(data: PointerChange) -> str:
    pointer = data["secret"]
    lines = [f"{_VERBS[data['outcome']]} {_line(pointer)}"]
    previous = data.get("previous")
    if previous and previous["where"] not in (None, pointer["where"]):
        lines.append(f"It pointed to {previous['where']}")
    return "\n".join(lines)


def _line(pointer: PointerData) -> str:
    name = pointer["name"] or "(name withheld)"
    place = pointer["where"] or "(no place)"
    if pointer["scope"] == "global":
        return f"{name}  {place}  (global)"
    return f"{name}  {place}"

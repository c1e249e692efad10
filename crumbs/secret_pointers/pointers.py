"""Saves, lists and removes pointers to where secrets live. No message here repeats what it was given."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple, NotRequired, TypedDict

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.redact import redact
from crumbs.base.text import decode, one_line, without_surrogates
from crumbs.core.stores import store_for, stores_in_view
from crumbs.model.types import Scope
from crumbs.secret_pointers import file as pointer_file
from crumbs.secret_pointers.values import holds_value, location
from crumbs.store.change import Change
from crumbs.store.layout import Store

_LONGEST = {"name": 100, "where": 300, "purpose": 500}
_MOST_BYTES = 64 * 1024


class PointerData(TypedDict):
    """A field that someone has put a secret's value in is null, and `problem` says so."""

    name: str | None
    where: str | None
    purpose: str | None
    created: str | None
    updated: str | None
    scope: Scope
    path: str
    problem: str | None


class PointerList(TypedDict):
    secrets: list[PointerData]


class PointerChange(TypedDict):
    outcome: Literal["created", "updated", "unchanged", "removed"]
    secret: PointerData
    previous: NotRequired[PointerData | None]  # What the pointer said before it was updated.


class _SavedFile(NamedTuple):
    file: str  # The path inside the store.
    text: str


def add_secret(
    ctx: Context, name: str, *, where: str, purpose: str | None = None, scope: str | None = None
) -> PointerChange:
    """Saves a pointer, or changes the one with this name."""
    fields = _validate_fields(ctx, name, where, purpose)
    store = store_for(ctx, _personal_scope(scope))
    # The journal keeps no record of it, since `log` and the web interface show the journal.
    with Change(ctx, store, "secret add", keep_record=False) as change:
        existing = _files_named(store, fields["name"])
        saved = existing[0] if existing else _SavedFile(_free_file(store, fields["name"]), "")
        if not saved.text:
            pointer = pointer_file.parse("", "") | fields | {"created": change.now}
            created = _write(ctx, change, saved.file, pointer_file.render(pointer))
            return {"outcome": "created", "secret": created, "previous": None}

        previous = _describe(ctx, store, saved)
        old = pointer_file.parse(saved.text, saved.file)
        withheld = _withheld_keys(ctx, old)
        if not withheld and old | fields == old:
            return {"outcome": "unchanged", "secret": previous, "previous": None}
        pointer = old | dict.fromkeys(withheld, "") | fields | {"updated": change.now}
        # A file with a value in one field may have it in a comment too, so nothing else of it is kept.
        original = "" if withheld else saved.text
        updated = _write(ctx, change, saved.file, pointer_file.render(pointer, original))
        return {"outcome": "updated", "secret": updated, "previous": previous}


def list_secrets(ctx: Context, *, scope: str | None = None) -> PointerList:
    """Lists the project's pointers by name, and then the global ones."""
    pointers = []
    for store in _own_stores(ctx, scope):
        pointers += [_describe(ctx, store, saved) for saved in _saved_files(store)]
    pointers.sort(key=lambda pointer: (pointer["scope"] == "global", (pointer["name"] or "").casefold()))
    return {"secrets": pointers}


def remove_secret(ctx: Context, name: str, *, scope: str | None = None) -> PointerChange:
    """Removes the project's pointer if it has one with this name, and otherwise the global one."""
    for store in _own_stores(ctx, scope):
        if not _files_named(store, name):
            continue
        with Change(ctx, store, "secret rm", keep_record=False) as change:
            for saved in _files_named(store, name):
                change.write(saved.file, None)
                return {"outcome": "removed", "secret": _describe(ctx, store, saved)}
    raise NotFound("No secret pointer has that name; `crumbs secret list` shows them.")


def _validate_fields(ctx: Context, name: str, where: str, purpose: str | None) -> dict[str, str]:
    fields = {"name": _validate_text(ctx, "name", name)}
    fields["where"] = location(_validate_text(ctx, "where", where), ctx.env)
    if purpose is not None:
        fields["purpose"] = _validate_text(ctx, "purpose", purpose)
    if not fields["name"]:
        raise UsageError("The name is empty; say what the secret is called.")
    if not fields["where"]:
        raise CrumbsError(
            "--where names no place, so it may be the value, and nothing was saved; write it like env:STRIPE_KEY, "
            "file:~/.netrc, op://Vault/Item, vault:kv/billing or other:ask the ops team."
        )
    # Fields that are harmless alone can spell a secret together.
    _, secrets_found = redact(pointer_file.render(pointer_file.parse("", "") | fields))
    if secrets_found:
        raise _refusal("pointer")
    return fields


def _validate_text(ctx: Context, key: str, given: str) -> str:
    text = one_line(without_surrogates(given))
    if holds_value(given, ctx.env) or holds_value(text, ctx.env):
        raise _refusal(key)
    if len(text) > _LONGEST[key] or any(character < " " for character in text):
        raise CrumbsError(f"The {_noun(key)} must be plain text of at most {_LONGEST[key]} characters; shorten it.")
    return text


def _refusal(key: str) -> CrumbsError:
    return CrumbsError(
        f"The {_noun(key)} seems to hold a secret's value, so nothing was saved; say only where the secret lives "
        "and what it is for, without long ids.",
        field=key,
    )


def _noun(key: str) -> str:
    return "place" if key == "where" else key


def _personal_scope(scope: str | None) -> str | None:
    if scope is None:
        return None
    if scope.lower() not in ("project", "global"):
        raise UsageError("Secret pointers are never shared; use the project or the global scope.")
    return scope.lower()


def _own_stores(ctx: Context, scope: str | None) -> list[Store]:
    return [store for store in stores_in_view(ctx, _personal_scope(scope), peers="none") if store.is_own]


def _saved_files(store: Store) -> list[_SavedFile]:
    """Reads every pointer of a store. A symlink could lead to the secret itself, so none is followed."""
    found = []
    for name in files.names_in(store.path(pointer_file.FOLDER)):
        file = f"{pointer_file.FOLDER}/{name}"
        path = store.path(file)
        is_pointer = name.endswith(".md") and not name.startswith(".") and os.path.isfile(path)
        if is_pointer and not os.path.islink(path) and os.path.getsize(path) <= _MOST_BYTES:
            found.append(_SavedFile(file, decode(files.read(path) or b"")))
    return found


def _files_named(store: Store, name: str) -> list[_SavedFile]:
    wanted = one_line(name).casefold()
    found = []
    for saved in _saved_files(store):
        if pointer_file.parse(saved.text, saved.file)["name"].casefold() == wanted:
            found.append(saved)
    return found


def _free_file(store: Store, name: str) -> str:
    """Returns a path that is not taken. A pointer that was renamed by hand still has the file of its old name."""
    file = pointer_file.file_for(name)
    while os.path.lexists(store.path(file)):
        file = file.removesuffix(".md") + "-2.md"
    return file


def _write(ctx: Context, change: Change, file: str, text: str) -> PointerData:
    change.write(file, text)
    return _describe(ctx, change.store, _SavedFile(file, decode(change.read(file) or b"")))


def _withheld_keys(ctx: Context, pointer: dict[str, str]) -> list[str]:
    """Returns the fields that must not be shown, since they may hold a secret's value."""
    withheld = [key for key in pointer_file.TEXTS if holds_value(pointer[key], ctx.env)]
    # The variable that it names need not be set here.
    variable = pointer["where"].removeprefix("env:")
    if "where" not in withheld and not location(pointer["where"], {variable: ""}):
        withheld.append("where")
    return withheld


def _describe(ctx: Context, store: Store, saved: _SavedFile) -> PointerData:
    pointer = pointer_file.parse(saved.text, saved.file)
    withheld = _withheld_keys(ctx, pointer)
    shown = pointer | dict.fromkeys(withheld, "")
    # The file's name repeats the pointer's.
    path = store.path(pointer_file.FOLDER if "name" in withheld else saved.file)
    problem = None
    if withheld:
        problem = f"Its {' and '.join(map(_noun, withheld))} may be missing or hold a value; correct it in {path}"
    return {
        "name": shown["name"] or None,
        "where": shown["where"] or None,
        "purpose": shown["purpose"] or None,
        "created": shown["created"] or None,
        "updated": shown["updated"] or None,
        "scope": store.scope,
        "path": path,
        "problem": problem,
    }

"""Pointers to where secrets live. No message here repeats what it was given."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from crumbs.base import files
from crumbs.base.context import Context
from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.base.redact import redact
from crumbs.base.text import decode, one_line, without_surrogates
from crumbs.core.stores import store_for, stores_in_view
from crumbs.secret_pointers import file as secret
from crumbs.secret_pointers.values import holds_value, location
from crumbs.store.change import Change
from crumbs.store.layout import Store

_LONGEST = {"name": 100, "where": 300, "purpose": 500}
_MOST_BYTES = 64 * 1024


def add_secret(
    ctx: Context, name: str, *, where: str, purpose: str | None = None, scope: str | None = None
) -> dict[str, Any]:
    """Saves a pointer, or changes the one with this name. `previous` is what that said."""
    given = {"name": name, "where": where, "purpose": purpose}
    fields = {key: _checked(ctx, key, text) for key, text in given.items() if text is not None}
    fields["where"] = location(fields["where"], ctx.env)
    if not fields["name"]:
        raise UsageError("The name is empty; say what the secret is called.")
    if not fields["where"]:
        raise CrumbsError(
            "--where names no place, so it may be the value, and nothing was saved; write it like env:STRIPE_KEY, "
            "file:~/.netrc, op://Vault/Item, vault:kv/billing or other:ask the ops team."
        )
    if redact(secret.render(secret.parse("", "") | fields))[1]:
        raise _refusal("pointer")
    store = store_for(ctx, _personal(scope))
    # The journal keeps no record, since `log` and the web interface show it.
    with Change(ctx, store, "secret add", keep_record=False) as change:
        file, original = next(_named(store, fields["name"]), (_free_file(store, fields["name"]), ""))
        previous = _data(ctx, store, file, original) if original else None
        old = {key: (previous and previous[key]) or "" for key in (*secret.TEXTS, "created", "updated")}
        if previous and not previous["problem"] and old | fields == old:
            return {"outcome": "unchanged", "secret": previous, "previous": None}
        pointer = old | fields | {"updated" if previous else "created": change.now}
        change.write(file, secret.render(pointer, original if previous and not previous["problem"] else ""))
        saved = _data(ctx, store, file, decode(change.read(file) or b""))
        return {"outcome": "updated" if previous else "created", "secret": saved, "previous": previous}


def list_secrets(ctx: Context, *, scope: str | None = None) -> dict[str, Any]:
    """By name, the project's first. A field that someone put a value in is null, and `problem` says so."""
    found = [_data(ctx, store, *pointer) for store in _stores(ctx, scope) for pointer in _files(store)]
    return {"secrets": sorted(found, key=lambda one: (one["scope"] == "global", (one["name"] or "").casefold()))}


def remove_secret(ctx: Context, name: str, *, scope: str | None = None) -> dict[str, Any]:
    """Where both stores have the name, the project's goes."""
    for store in _stores(ctx, scope):
        if any(_named(store, name)):
            with Change(ctx, store, "secret rm", keep_record=False) as change:
                for file, text in _named(store, name):
                    change.write(file, None)
                    return {"outcome": "removed", "secret": _data(ctx, store, file, text)}
    raise NotFound("No secret pointer has that name; `crumbs secret list` shows them.")


def _checked(ctx: Context, key: str, given: str) -> str:
    text = one_line(without_surrogates(given))
    if holds_value(given, ctx.env) or holds_value(text, ctx.env):
        raise _refusal(key)
    if len(text) > _LONGEST[key] or any(character < " " for character in text):
        raise CrumbsError(f"The {_called(key)} must be plain text of at most {_LONGEST[key]} characters; shorten it.")
    return text


def _refusal(key: str) -> CrumbsError:
    return CrumbsError(
        f"The {_called(key)} seems to hold a secret's value, so nothing was saved; say only where the secret lives "
        "and what it is for, without long ids.",
        field=key,
    )


def _called(key: str) -> str:
    return "place" if key == "where" else key


def _personal(scope: str | None) -> str | None:
    if scope is not None and scope.lower() not in ("project", "global"):
        raise UsageError("Secret pointers are never shared; use the project or the global scope.")
    return scope and scope.lower()


def _stores(ctx: Context, scope: str | None) -> list[Store]:
    return [store for store in stores_in_view(ctx, _personal(scope), peers="none") if store.is_own]


def _files(store: Store) -> Iterator[tuple[str, str]]:
    """Each pointer's file and text. A link could lead to the secret itself, and is not followed."""
    for name in files.names_in(store.path(secret.FOLDER)):
        path = store.path(file := f"{secret.FOLDER}/{name}")
        is_pointer = name.endswith(".md") and not name.startswith(".") and os.path.isfile(path)
        if is_pointer and not os.path.islink(path) and os.path.getsize(path) <= _MOST_BYTES:
            yield file, decode(files.read(path) or b"")


def _free_file(store: Store, name: str) -> str:
    """A pointer that was renamed by hand still has the file of its old name."""
    file = secret.file_for(name)
    while os.path.lexists(store.path(file)):
        file = file.removesuffix(".md") + "-2.md"
    return file


def _named(store: Store, name: str) -> Iterator[tuple[str, str]]:
    wanted = one_line(name).casefold()
    return ((file, text) for file, text in _files(store) if secret.parse(text, file)["name"].casefold() == wanted)


def _data(ctx: Context, store: Store, file: str, text: str) -> dict[str, Any]:
    pointer = secret.parse(text, file)
    withheld = [key for key in secret.TEXTS if holds_value(pointer[key], ctx.env)]
    if not location(pointer["where"], {pointer["where"].removeprefix("env:"): ""}):
        withheld = list(dict.fromkeys((*withheld, "where")))
    path = store.path(secret.FOLDER if "name" in withheld else file)
    problem = f"Its {' and '.join(map(_called, withheld))} may be missing or hold a value; correct it in {path}"
    shown = {key: None if key in withheld else value or None for key, value in pointer.items()}
    return shown | {"scope": store.scope, "path": path, "problem": problem if withheld else None}

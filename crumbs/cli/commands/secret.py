"""The `secret` commands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from crumbs.base.errors import UsageError
from crumbs.cli.command import Command, Operand, Option
from crumbs.secret_pointers.pointers import add_secret, list_secrets, remove_secret
from crumbs.secret_pointers.wording import secret_receipt, secrets_text

_NAME = Operand("name", "What the secret is called.")
_SCOPE = Option("--scope", "Whose pointers.", "SCOPE", usual=("project", "global"))


class _Discreet(Command):
    """A command whose usage errors do not quote a stray word, since that may well be the secret."""

    def parse(self, words: Sequence[str], subcommands: Sequence[str] = ()) -> dict[str, Any]:
        try:
            return super().parse(words)
        except UsageError as error:
            if " needs " in str(error):
                raise
            usage = "use `crumbs secret add`, `list` or `rm`."
            if self.operands:
                usage = f"write it like: {self.examples[0]}"
            raise UsageError(f"`crumbs {self.name}` takes no such argument, and never a value; {usage}") from None


def _listing(name: str, summary: str) -> Command:
    return _Discreet(
        name,
        summary,
        list_secrets,
        lambda data, ctx: secrets_text(data, ctx.clock()),
        [_SCOPE],
        examples=[f"crumbs {name}"],
    )


COMMANDS = (
    _listing("secret", "Note where secrets live, never their values."),
    _listing("secret list", "List the pointers."),
    _Discreet(
        "secret add",
        "Save a pointer, or change the one with this name.",
        add_secret,
        lambda data, ctx: secret_receipt(data),
        [
            _NAME,
            Option(
                "--where", "Such as env:VARIABLE, file:PATH, op://VAULT/ITEM or other:TEXT.", "PLACE", required=True
            ),
            Option("--purpose", "What it is for.", "TEXT"),
            _SCOPE,
        ],
        details="Anything that looks like a value is refused. Pointers are never injected, searched, synced or "
        "exported; an agent sees them only by listing them.",
        examples=['crumbs secret add stripe --where env:STRIPE_KEY --purpose "Charges in the billing service"'],
    ),
    _Discreet(
        "secret rm",
        "Remove a pointer. The secret itself is not touched.",
        remove_secret,
        lambda data, ctx: secret_receipt(data),
        [_NAME, _SCOPE],
        examples=["crumbs secret rm stripe"],
    ),
)

import json
import random
import string
from pathlib import Path

import pytest

from crumbs.base.errors import CrumbsError, NotFound, UsageError
from crumbs.importing.export import export
from crumbs.memories.remember import remember
from crumbs.recall.recall import list_memories, recall
from crumbs.records.timeline import timeline
from crumbs.secret_pointers.pointers import add_secret, list_secrets, remove_secret
from crumbs.secret_pointers.values import holds_value, location
from crumbs.sync.run import sync
from tests.sandbox import snapshot
from tests.sync.machines import Remote

VALUES = [
    "sk_live_" + "4eC39HqLyjWDarjtT1zdp7dc",
    "ghp_" + "a1B2c3D4" * 5,
    "AKIA" + "Q3EGRZ7XK2M4TB6N",
    "postgres://app:hunter2@db.example.com/app",
    "9f86d081884c7d659a2feaa0c55ad015",
    "3f2b8c1e-7a4d-4e9b-b1c6-5d8e0f7a2c94",
    "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzq8Lm2Vt0Rk",
    "c2VjcmV0LXZhbHVlLWhlcmU=",
    "xKqPzLmWvRtYbNcD",
    "Tr0ub4dor&3",
    "S3cret!pw",
    "password=swordfish",
    "STRIPE=abcdef",
    "4111111111111111",
    "-----BEGIN RSA PRIVATE KEY-----\nMIIEow",
]
PLACES = [
    "env:STRIPE_KEY",
    "env:AWS_SECRET_ACCESS_KEY",
    "env:TF_VAR_db_password",
    "env:AUTH0_CLIENT_SECRET",
    "env:S3_SECRET_KEY",
    "file:~/.ssh/id_ed25519",
    "file:.env.production#DATABASE_PASSWORD",
    "file:C:\\Users\\ana\\secrets\\token.txt",
    "op://Engineering/Stripe/credential",
    "1Password: Engineering / Stripe live key",
    "vault:secret/data/prod/postgres16#password",
    "keychain:github-token",
    "keychain:iOSSigning",
    "aws:myS3Bucket/Route53Key/e2etests",
    "aws:us-east-1/prod/oauth2/clientSecret",
    "k8s:billing/stripe-api-key",
    "gcp:projects/acme-123456/secrets/signing-key/versions/latest",
    "https://dashboard.stripe.com/apikeys",
    "github:actions/NPM_TOKEN",
    "the team vault, under Stripe",
    "other:ask ana2@example.com",
]
PURPOSES = [
    "Charges in the billing service",
    "API key for PostgreSQL backups; rotate every 90 days (last 2026-03-01).",
    "Signs JWTs with HS256 for OAuth2 and 2FA, see ticket OPS-1234!",
    "Token that GitHubActions uses for the internationalization CDN",
    "Schlüssel für die Zahlungsabwicklung, 支付密钥",
]


def test_a_pointer_is_added_changed_listed_and_removed(box):
    said = box.run("secret", "add", "Stripe", "--where", "$STRIPE_KEY", "--purpose", "Charges: live").stdout
    assert said == "Saved Stripe  env:STRIPE_KEY\n"
    assert add_secret(box.ctx(), "Stripe", where="env:STRIPE_KEY")["outcome"] == "unchanged"
    moved = add_secret(box.ctx(), "stripe", where="op://Eng/Stripe")
    assert (moved["previous"]["where"], moved["secret"]["purpose"]) == ("env:STRIPE_KEY", "Charges: live")
    add_secret(box.ctx(), "stripe", where="~/.stripe", scope="global")
    listed = box.json("secret", "list")["secrets"]
    assert [(one["scope"], one["where"]) for one in listed] == [
        ("project", "op://Eng/Stripe"),
        ("global", "file:~/.stripe"),
    ]
    path = Path(listed[0]["path"])
    assert (path.parent.name, path.suffix) == ("secrets", ".md")
    assert box.json("secret", "rm", "STRIPE")["secret"]["scope"] == "project"
    assert not path.exists() and remove_secret(box.ctx(), "stripe")["secret"]["scope"] == "global"
    with pytest.raises(NotFound):
        remove_secret(box.ctx(), "stripe")


def test_listing_creates_nothing_and_the_team_scope_is_refused(box):
    assert list_secrets(box.ctx()) == {"secrets": []}
    with pytest.raises(UsageError, match="never shared"):
        add_secret(box.ctx(), "stripe", where="env:STRIPE_KEY", scope="team")
    assert not box.crumbs_home.exists() and not (box.project / ".crumbs").exists()


def test_real_places_and_purposes_are_saved_verbatim(box):
    for number, place in enumerate(PLACES):
        purpose = PURPOSES[number % len(PURPOSES)]
        saved = add_secret(box.ctx(), f"API_TOKEN_{number}", where=place, purpose=purpose)["secret"]
        assert (saved["where"], saved["purpose"], saved["problem"]) == (place, purpose, None)


def test_a_value_is_refused_in_every_field_and_leaves_no_trace(box):
    ctx, sound = box.ctx(), {"name": "stripe", "where": "env:STRIPE_KEY", "purpose": "Charges"}
    for value in VALUES:
        forms = [("name", value), ("where", value), ("where", f"other:{value}"), ("purpose", f"It is {value}.")]
        for key, text in forms:
            with pytest.raises(CrumbsError, match="seems to hold") as refusal:
                add_secret(ctx, **sound | {key: text})
            assert value not in f"{refusal.value} {refusal.value.details}"
    assert not box.crumbs_home.exists()


@pytest.mark.parametrize("more", ["", "+/", "-_", "!@#$%^&*"])
def test_generated_keys_are_known_without_any_prefix(more):
    chance = random.Random(1)
    keys = ["".join(chance.choices(string.ascii_letters + string.digits + more, k=32)) for _ in range(300)]
    assert [key for key in keys if not holds_value(key, {})] == []


@pytest.mark.parametrize("where", ["hunter2", "admin:hunter2", "env:hunter2", "env:", "correct horse battery staple"])
def test_what_names_no_place_is_taken_for_a_value(where):
    assert location(where, {}) == ""


def test_a_value_that_the_shell_expanded_is_known_by_the_environment():
    env = {"DB_PASSWORD": "blue-heron-lake", "KEYRING_BACKEND": "keychain", "TOKEN_FILE": "/run/token"}
    assert holds_value("other:blue-heron-lake", env) and not holds_value("other:blue-heron-lake", {})
    assert not holds_value("keychain:db", env) and not holds_value("file:/run/token", env)


@pytest.mark.parametrize(
    "words",
    [
        "add stripe @ --where env:STRIPE_KEY",
        "add stripe --where @",
        "add stripe --where env:STRIPE_KEY --value=@",
        "add stripe --where env:STRIPE_KEY --scope @",
        "add stripe --where env:STRIPE_KEY -@",
        "rm @",
        "get @",
        "@",
    ],
)
def test_no_error_repeats_what_was_typed(box, words):
    done = box.run("--json", "secret", *words.replace("@", "hunter2").split(), code=None)
    assert done.returncode in (1, 2) and "hunter2" not in done.stdout + done.stderr
    assert not box.crumbs_home.exists()


def test_a_value_put_in_by_hand_is_withheld_and_never_journalled(box):
    path = Path(add_secret(box.ctx(), "db", where="env:DB_PASSWORD")["secret"]["path"])
    for repair in (lambda: add_secret(box.ctx(), "db", where="env:DB_PW"), lambda: remove_secret(box.ctx(), "db")):
        path.write_bytes(f"---\r\nname: db\r\nwhere: {VALUES[4]}\r\n---\r\n".encode("utf-16"))
        (listed,) = list_secrets(box.ctx())["secrets"]
        assert listed["where"] is None and str(path) in listed["problem"]
        assert VALUES[4] not in json.dumps(repair())
        assert not any(b"9f86" in content.replace(b"\0", b"") for content in snapshot(box.crumbs_home).values())
    (path.parent / "bare.md").write_text("hunter2\n")
    assert "hunter2" not in json.dumps(list_secrets(box.ctx()))


def test_a_change_keeps_what_was_added_by_hand(box):
    path = Path(add_secret(box.ctx(), "db", where="env:DB_PASSWORD")["secret"]["path"])
    path.write_text(path.read_text().replace("where:", "owner: ana\nwhere:") + "\nRotate in May.\n")
    add_secret(box.ctx(), "db", where="vault:db")
    assert "owner: ana" in path.read_text() and path.read_text().count("Rotate in May.") == 1


def test_a_pointer_that_was_renamed_by_hand_is_not_overwritten(box):
    path = Path(add_secret(box.ctx(), "db", where="env:OLD_DB")["secret"]["path"])
    path.write_text(path.read_text().replace("name: db", "name: old db"))
    add_secret(box.ctx(), "db", where="env:NEW_DB")
    assert [one["where"] for one in list_secrets(box.ctx())["secrets"]] == ["env:NEW_DB", "env:OLD_DB"]


def test_pointers_reach_no_hook_recall_export_remote_or_team(box):
    ctx, remote = box.ctx(user_present=True), Remote(box)
    for scope in ("project", "global"):
        add_secret(ctx, "zanzibar", where="env:ZANZIBAR_KEY", purpose="Zanzibar billing deploys", scope=scope)
    for scope in ("project", "global", "team"):
        remember(ctx, f"Billing deploys on Fridays ({scope}).", scope=scope, paths=["**"])
    sync(ctx, remote=str(remote))
    tool = {"tool_name": "Edit", "tool_input": {"file_path": str(box.project / "app.py")}, "session_id": "t"}
    outputs = {
        "start": box.hook("claude", "SessionStart"),
        "subagent": box.hook("claude", "SubagentStart", {"session_id": "a"}),
        "prompt": box.hook(
            "claude", "UserPromptSubmit", {"prompt": "zanzibar billing deploys on Fridays", "session_id": "p"}
        ),
        "tool": box.hook("claude", "PreToolUse", tool) + box.hook("claude", "PostToolUse", tool),
        "recall": recall(ctx, "zanzibar billing", history=True)["memories"],
        "list": list_memories(ctx, all=True),
        "export": export(ctx, out="-"),
        "remote": remote.everything,
        "team": snapshot(box.project / ".crumbs"),
        "grep": snapshot(box.memory_folder),
        "state": snapshot(box.crumbs_home / "state" / "journal") | snapshot(box.crumbs_home / "state" / "cache"),
    }
    assert [name for name, output in outputs.items() if "Fridays" not in str(output)] == []
    assert [name for name, output in outputs.items() if "zanzibar" in str(output).lower()] == []
    assert timeline(ctx)["entries"] == [] and len(list_secrets(ctx)["secrets"]) == 2
    assert ["secret pointers" in one["reason"] for one in export(ctx, out=str(box.root))["skipped"]] == [True, True]

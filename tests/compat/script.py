"""What a user does to fill a home with one of everything, and the commands that read it back."""

import json

APP = "import redis\n\nPOOL_SIZE = 20\nQUEUE = 'dramatiq'\n"
HANDBOOK = "# Handbook\n\n## Refunds\n\nRefunds take five days.\n"
NOTE = "---\nname: Staging host\ntype: reference\n---\n\nStaging is at staging.example.com.\n"
BY_HAND = (
    "---\r\nName: Café rule  # mine\r\ntype: feedback\r\nreviewer: Ana\r\ntags: a, b\r\n---\r\n\r\n日本語で答える\r\n"
)
SAID = [("user", "Why do invoices round wrongly?"), ("assistant", "They used floats, so I moved them to cents.")]
TRANSCRIPT = "".join(
    json.dumps({"type": role, "sessionId": "s1", "uuid": role, "message": {"role": role, "content": text}}) + "\n"
    for role, text in SAID
)
FILES = {
    "shop/app.py": APP,
    "by hand.md": BY_HAND,
    "handbook.md": HANDBOOK,
    "notes/staging.md": NOTE,
    "talks/s1.jsonl": TRANSCRIPT,
    "mobile/package.json": "{}\n",
}
ORIGIN = "https://example.com/acme/shop.git"

WRITES = [
    *("config set context.budget 9000", "config set tasks.test_commands check,smoke", "config set recall.limit 7"),
    "backend openai --url http://localhost:8080 --model small --key-variable LOCAL_KEY",
    "remember 'Jobs run on Celery.' --title Celery --type decision --tag jobs --confirmed",
    "remember 'Jobs run on Dramatiq.' --title Dramatiq --supersedes Celery --keyword queue --option RQ --pin"
    " --description 'The job queue' --subject queue --cite app.py:4 --basis measured --evidence 'make load'"
    " --volatility slow --verify-with 'grep dramatiq app.py' --on-path 'jobs/**' --on-command 'make worker'"
    " --confirmed",
    "(a file is put in by hand)",
    "edit Dramatiq --outcome 'No task lost since.' --confirmed",
    "verify --accept Dramatiq",
    "remember 'Workers use four threads.' --title Threads --subject queue --refines Dramatiq --expires 2999-01-01",
    "remember 'Deploys lose tasks.' --title 'Lost tasks' --type problem --tag jobs",
    "relate Dramatiq solves 'Lost tasks' --evidence '40 deploys' --confirmed",
    "relate Dramatiq depends_on --to-entity Redis",
    "remember 'The port is 5433.' --title Port",
    "remember 'The port is 5434.' --title 'Other port' --coexists Port",
    "relate Port contradicts 'Other port' --confirmed",
    "remember 'Use the old API.' --title 'Old API'",
    *("forget 'Old API'", "restore 'Old API'", "supersede 'Old API' --by Threads"),
    *("remember 'A passing thought.' --title Thought", "forget Thought", "forget Thought --hard --apply"),
    "remember 'Tag it, then push.' --title 'Release a version' --type skill",
    "remember 'Answer briefly.' --title Brief --type preference --scope global --aspect taste --confirmed",
    "remember 'Ask before a deploy.' --title Ask --type rule --scope global --risk normal --policy ladder"
    " --unattended skip --applies-to releases --confirmed",
    "consent confirm Ask --confirmed",
    *("remember 'Prefer tabs.' --title Tabs --type rule --scope global", "inbox reject Tabs"),
    *("remember 'Use UTC.' --title UTC --type rule --scope global", "inbox accept UTC"),
    "remember 'Never force-push.' --title Force --type rule --scope global",
    *("remember 'Squash on merge.' --title Squash --type rule", "share Squash"),
    *("feedback Dramatiq used", "feedback Threads stale --note 'Eight now.'"),
    "session 'Moved the jobs.' --decision 'Retries back off.' --lesson 'Drain first.' --next 'Remove Celery'",
    "task new 'Retry uploads' --description 'For 503s.' --priority high --criterion '`pytest` passes' --activate",
    "task new 'Document retries' --parent 'Retry uploads'",
    "task new 'Announce retries' --blocked-by 'Retry uploads'",
    "task log 'Retries work.' --decision 'Three tries at most.'",
    "task evidence --file app.py --command pytest --exit 0",
    *("task new 'Drop Celery' --criterion '`make check` passes'", "task claim 'Drop Celery' --owner runner"),
    *("task renew --owner runner", "task evidence --owner runner --command 'make check' --exit 0"),
    "task release --owner runner --verdict done --pr 7",
    *("task new 'Rewrite it all'", "task block 'Rewrite it all' --why Later", "task cancel 'Rewrite it all'"),
    "handoff --next 'Finish the retries.'",
    "secret add stripe --where env:STRIPE_KEY --purpose Charges",
    *("ingest ../handbook.md", "import --from ../notes --apply"),
    *("source add wiki --kind mcp --command 'wiki-server --stdio' --mode live", "source policy choose"),
    *("profile add work --private", "remember 'Work hours are nine to five.' --title Hours --profile work"),
    "remember 'Indent with spaces.' --title Spaces --type preference --pass-to all --confirmed",
    *("roots add ../notes --name notes --kind folder", "index", "remember 'By mistake.'", "undo"),
    "remember 'Never push to main.' --title Main --type rule --on-command 'git push' --enforce ask --confirmed",
    "remember 'Migrations often lack a rollback.' --title Rollbacks --role reviewer --manual --no-derive",
    *("profile add reviewer --template reviewer", "project link ../mobile --related"),
    *("task evidence --artifact app.py", "task fitness 'Retry uploads' --set human --confirmed"),
    "import --from ../talks --apply",
    *("sync --remote ../remote.git --documents", "export --out ../export.json", "backup --out ../backup.zip"),
]

# Their values, too, must stay.
STORED = [
    *("list --all", "list --all --profile work", "inbox", "show Dramatiq", "show Handbook", "ingest --list"),
    *("task list --all", "task show", "task show 'Drop Celery'", "task ripe", "handoff", "secret list", "skill list"),
    *("config", "source list", "source policy", "profile list", "roots", "consent --all"),
    *("graph --history --no-hints", "timeline", "verify", "log --scope global", "log --scope project --limit 200"),
]
# Only their keys must stay, since ranking, wording and advice may improve.
DERIVED = [
    *("recall dramatiq", "recall refunds", "recall celery --history", "context", "status", "path", "doctor", "project"),
    *("project list", "project common", "review", "conflicts", "organize", "decay", "prune", "taste", "task stats"),
    *("task fitness", "handoff list", "graph around Dramatiq", "graph path Dramatiq 'Lost tasks'", "graph doctor"),
    *("graph entities", "backup list", "backup restore ../backup.zip", "sync status", "backend", "import"),
    *("ingest --remove Handbook", "recall invoices --type conversation", "recall --path app.py"),
    *("recall dramatiq --related", "graph path Dramatiq 'Lost tasks' --directed"),
    *("dashboard --no-open", "install --agent claude --dry-run", "uninstall --dry-run", "skill export --out -"),
]

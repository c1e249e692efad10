"""The entries under state/ as a type.

Generated from `state.py` by `python -m tests.reference`. Hooks import this only for the type checker.
"""

from typing import Literal

StateName = Literal[
    "approved",
    "autobackup",
    "autosync",
    "backend",
    "backups",
    "cache",
    "cleaned",
    "consent",
    "conversations",
    "crumbs.log",
    "crumbs.log.1",
    "distilled",
    "drafts",
    "followed",
    "given",
    "git-history",
    "heartbeats",
    "installed.json",
    "journal",
    "keeping",
    "last-change",
    "learned",
    "locks",
    "next-start",
    "organize",
    "review",
    "sources",
    "switches.json",
    "sync",
    "tasks",
    "tokens",
    "triggers",
    "typed",
    "unsaved",
    "use",
    "worker",
]

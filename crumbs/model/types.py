"""The words that a memory's fields can hold, as types. Hooks import this only for the type checker."""

from typing import Literal

MemoryType = Literal[
    "rule", "preference", "decision", "lesson", "problem", "goal", "fact", "reference", "skill", "session"
]
# Tasks, and the pages of documents and conversations, are found as if they were memories.
SearchedType = Literal[MemoryType, "task", "document", "conversation"]
Status = Literal["active", "pending", "superseded", "archived", "deleted"]
Authority = Literal["user", "agent", "import"]
Aspect = Literal["taste", "personality", "judgment"]
Basis = Literal["measured", "inferred", "reported", "unverified"]
Volatility = Literal["immutable", "slow", "volatile"]
Risk = Literal["harmless", "normal", "sensitive"]
Policy = Literal["ladder", "always_ask", "always_auto"]
Unattended = Literal["apply", "skip", "by_trust"]
Enforce = Literal["first", "ask", "deny"]
Scope = Literal["project", "global", "team", "parent", "peer"]
LinkKind = Literal["parents", "related"]  # How a project is linked to others.

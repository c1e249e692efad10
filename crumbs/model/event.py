"""A host's lifecycle event and the answer to it, in terms that belong to no host."""

from __future__ import annotations

# The kinds of event.
START = "start"
SUBAGENT_START = "subagent start"
PROMPT = "prompt"
BEFORE_TOOL = "before tool"
AFTER_TOOL = "after tool"
BEFORE_COMPACT = "before compact"
AFTER_COMPACT = "after compact"
STOP = "stop"
END = "end"


class Event:
    """A dialect fills in what its host tells; the rest keep these defaults."""

    session = ""
    cwd = ""
    transcript = ""  # The host's own record of the conversation, if it is in a format that crumbs reads.
    subagent = ""  # Its id, when the event comes from one.
    source = ""  # Of a start: startup, resume, clear, compact or fork. Of an end: clear, or anything else.
    prompt = ""  # What the user typed.
    paths: tuple[str, ...] = ()  # The files that a tool reads or edits.
    edits = False  # Whether it edits them.
    command = ""  # The shell command that it runs.
    failed: bool | None = None  # Whether the tool failed, where the host says.
    output = ""  # What a failed command printed.
    printed = ""  # What any other printed, where the host says.
    is_inconclusive = False  # Whether a command that did not fail may not have succeeded, as one in the background.
    call = ""  # The tool call's id, where only the transcript has its exit code.
    reply = ""  # The agent's last words in this turn.
    tokens = 0  # How many tokens the context holds, where the payload says.
    window = 0  # How many it can hold.
    is_attended = False  # Whether a person is known to be watching.
    is_unattended = False  # Whether the host says that nobody is. Where it says nothing, neither is set.
    is_continued = False  # Whether a hook has already forced this turn.
    can_inject = False  # Whether text given in reply reaches the model.
    can_continue = False  # Whether the reply can ask for one more turn.
    can_notify = False  # Whether it can show the user a notice.
    is_briefed_at_start = True  # Whether the host has a start event that can inject.
    is_told_before_tool = False  # Whether it has an event before each tool that can.
    compacts_unannounced = False  # Whether only the transcript shows that the host has compacted.
    forgets = False  # Whether the host drops injected text after each turn.

    def __init__(self, kind: str, **fields: object) -> None:
        self.kind = kind
        vars(self).update(fields)


class HookReply:
    """`context` is text for the model. `continue_with` asks it to take one more turn. `notice` is for the user."""

    def __init__(self, context: str = "", continue_with: str = "", notice: str = "") -> None:
        self.context, self.continue_with, self.notice = context, continue_with, notice

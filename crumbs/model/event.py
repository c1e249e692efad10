"""A host's lifecycle event and the answer to it, in a form that is the same for every host."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final, Literal, TypedDict, Unpack

    EventKind = Literal[
        "start",
        "subagent start",
        "prompt",
        "before tool",
        "after tool",
        "before compact",
        "after compact",
        "stop",
        "end",
    ]

    class EventFields(TypedDict, total=False):
        """The keyword arguments of `Event`, which explains each."""

        session: str
        cwd: str
        started_in: str
        transcript: str
        host_record: str
        subagent: str
        agent_type: str
        source: str
        prompt: str
        paths: tuple[str, ...]
        edits: bool
        command: str
        folder: str
        failed: bool | None
        output: str
        printed: str
        is_inconclusive: bool
        call: str
        reply: str
        tokens: int
        window: int
        is_attended: bool
        is_unattended: bool
        is_continued: bool
        holds_start_context: bool | None
        unreported_marks: tuple[bytes, ...]
        prompt_hook_mark: bytes
        can_inject: bool
        can_continue: bool
        can_notify: bool
        can_ask: bool
        taken: tuple[str, ...]
        is_briefed_at_start: bool
        is_told_before_tool: bool
        may_skip_before_command: bool
        compacts_unannounced: bool
        is_briefed_after_tool: bool
        kills_tool_hooks: bool
        stands_for_prompt: bool
        tells_no_prompt: bool
        tells_no_result: bool
        tells_no_end: bool


START: Final = "start"
SUBAGENT_START: Final = "subagent start"
PROMPT: Final = "prompt"
BEFORE_TOOL: Final = "before tool"
AFTER_TOOL: Final = "after tool"
BEFORE_COMPACT: Final = "before compact"
AFTER_COMPACT: Final = "after compact"
STOP: Final = "stop"
END: Final = "end"


class Event:
    """One call of a hook. A dialect fills in what its host reports, and the other attributes keep these defaults."""

    # The conversation.
    session = ""
    cwd = ""
    started_in = ""  # The folder that it started in, for a host whose `cwd` follows the shell.
    transcript = ""  # The path of the host's own record of the conversation, if crumbs can read its format.
    host_record = ""  # Where the host keeps the conversation, if that is no transcript and `tells_no_prompt`.
    subagent = ""  # The subagent's id, when the event comes from one.
    agent_type = ""  # The kind of agent or subagent that it comes from, such as "reviewer".
    source = ""  # Why it started (startup, resume, clear, compact or fork) or ended (clear, or anything else).
    prompt = ""  # What the user typed.
    reply = ""  # The agent's last message in this turn.
    tokens = 0  # How many tokens the context holds, if the host says.
    window = 0  # How many tokens the context can hold, if the host says.
    is_attended = False  # True if a person is known to be watching.
    is_unattended = False  # True if the host says that nobody is. If it says nothing, neither is set.
    is_continued = False  # True if a hook has already forced this turn.
    holds_start_context: bool | None = None  # Whether the context still holds it, or None if the host does not show.

    # The tool call.
    paths: tuple[str, ...] = ()  # The files that the tool reads or edits.
    edits = False  # True if it edits them.
    command = ""  # The shell command that it runs.
    folder = ""  # Where it runs that command, if the call names a folder.
    failed: bool | None = None  # Whether the tool failed, or None if the host does not say.
    output = ""  # What a failed command printed.
    printed = ""  # What any other command printed, if the host says.
    is_inconclusive = False  # True if the command did not fail but may not have succeeded, as in the background.
    call = ""  # The tool call's id, for a host that has the exit code only in its transcript.

    # For a host that sends no hook for a failed command, a compaction, or some prompts.
    unreported_marks: tuple[bytes, ...] = ()  # Its transcript's lines about those have one of these.
    prompt_hook_mark = b""  # Its transcript has this before a prompt that did have a hook.

    # What the reply to this event can do.
    can_inject = False  # Its text reaches the model.
    can_continue = False  # It can ask for one more turn.
    can_notify = False  # It can show the user a notice.
    can_ask = False  # It can have the host ask the user whether the tool may run.

    taken: tuple[str, ...] = ()  # The ids of the memories that have been chosen for the reply, until it is recorded.

    # How the host behaves.
    is_briefed_at_start = True  # It has a start event whose reply reaches the model.
    is_told_before_tool = False  # It has an event before each tool whose reply reaches the model.
    may_skip_before_command = False  # Before a shell command, that runs only once some memory has a trigger.
    compacts_unannounced = False  # Only its transcript shows that it has compacted.
    is_briefed_after_tool = False  # After a compaction, the reply after a tool can carry the start context.
    kills_tool_hooks = False  # True if the host does not wait for tool hooks, and ends them with the turn.
    stands_for_prompt = False  # No reply to a prompt reaches the model, so this event also does a prompt's work.
    tells_no_prompt = False  # Only its own record of the conversation has the prompts and the compactions.
    tells_no_result = False  # Only that record has what tools did, and no event marks the end of a turn.
    tells_no_end = False  # No event marks the end of a conversation.

    def __init__(self, kind: EventKind, **fields: Unpack[EventFields]) -> None:
        self.kind = kind
        vars(self).update(fields)


class HookReply:
    """What a hook answers. Most replies have one of these at most."""

    def __init__(
        self, context: str = "", continue_with: str = "", notice: str = "", refusal: str = "", question: str = ""
    ) -> None:
        self.context = context  # Text for the model.
        self.continue_with = continue_with  # Asks the model to take one more turn.
        self.notice = notice  # Text for the user.
        self.refusal = refusal  # Stops a tool's call, and tells the model why.
        self.question = question  # Has the host ask the user whether the tool may run.

    @property
    def is_empty(self) -> bool:
        return not any(vars(self).values())

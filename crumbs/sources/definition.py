"""What sources.json says of one source."""

from typing import Literal, Required, TypedDict

# A source is searched `live`, copied into a `mirror` among the documents, or both.
Mode = Literal["live", "mirror", "hybrid"]
MODES: tuple[Mode, ...] = ("live", "mirror", "hybrid")

# When sources disagree, an agent is told to `ask` the user or to `choose` by itself.
DisagreementPolicy = Literal["ask", "choose"]
POLICIES: tuple[DisagreementPolicy, ...] = ("ask", "choose")
DEFAULT_POLICY: DisagreementPolicy = "ask"

DEFAULT_TIMEOUT = 30
LONGEST_TIMEOUT = 600


class PlainSettings(TypedDict, total=False):
    """The settings that are stored in the form in which the user gives them."""

    url: str
    key_variable: str  # The name of the environment variable that holds the token.
    env: list[str]  # The names of other variables that its program gets.
    search_tool: str
    fetch_tool: str
    app_id: str
    spaces: list[str]
    knowledge_id: str
    queries: list[str]  # If there are any, the mirror holds only what they find.
    timeout: int


class Settings(PlainSettings, total=False):
    command: list[str]  # The program and its arguments.
    arguments: dict[str, str]  # Fixed arguments of the MCP tools.


class Definition(Settings, total=False):
    """The user may have edited the file, so the settings have these types only after `kinds.check_definition`."""

    kind: Required[str]
    projects: Required[dict[str, Mode]]  # Its mode in each project that it is bound to.

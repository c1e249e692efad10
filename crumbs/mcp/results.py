"""The parts of replies that the MCP specification defines, as far as crumbs uses them."""

from typing import Literal, NotRequired, TypedDict

ArgumentKind = Literal["string", "array", "integer", "boolean"]


class ArgumentSchema(TypedDict):
    type: ArgumentKind
    items: NotRequired["ArgumentSchema"]
    enum: NotRequired[list[str]]
    description: NotRequired[str]


class InputSchema(TypedDict):
    type: Literal["object"]
    properties: dict[str, ArgumentSchema]
    required: NotRequired[list[str]]


class ToolHints(TypedDict):
    readOnlyHint: bool
    destructiveHint: bool
    openWorldHint: bool


class ToolListing(TypedDict):
    name: str
    description: str
    inputSchema: InputSchema
    annotations: ToolHints


class TextContent(TypedDict):
    type: Literal["text"]
    text: str


class ToolResult(TypedDict):
    content: list[TextContent]
    isError: bool
    structuredContent: NotRequired[object]  # The operation's result, as `--json` prints it.


class Resource(TypedDict):
    uri: str
    name: str
    mimeType: str


class ResourcePage(TypedDict):
    resources: list[Resource]
    nextCursor: NotRequired[str]


class ResourceTemplate(TypedDict):
    uriTemplate: str
    name: str
    description: str
    mimeType: str


class ResourceText(TypedDict):
    uri: str
    mimeType: str
    text: str


class PromptArgument(TypedDict):
    name: str
    required: bool
    description: NotRequired[str]


class PromptListing(TypedDict):
    name: str
    description: str
    arguments: list[PromptArgument]


class PromptMessage(TypedDict):
    role: Literal["user"]
    content: TextContent


class FilledPrompt(TypedDict):
    description: str
    messages: list[PromptMessage]

"""The official SDK as an independent client."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.mcp.talk import site
from tests.sandbox import CHECKOUT, CRUMBS

pytestmark = pytest.mark.slow


@asynccontextmanager
async def over_stdio(box):
    yield mcp.stdio_client(mcp.StdioServerParameters(command=CRUMBS[0], args=[*CRUMBS[1:], "mcp"], cwd=box.project))


@asynccontextmanager
async def over_http(box):
    with site(box) as server:
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {server.token}"}) as client:
            yield streamable_http_client(server.url, http_client=client)


def test_this_folder_does_not_shadow_the_sdk():
    assert Path(mcp.__file__).parent not in (CHECKOUT / "tests" / "mcp", CHECKOUT / "crumbs" / "mcp")


@pytest.mark.parametrize("reach", [over_stdio, over_http])
@pytest.mark.parametrize(
    ("mode", "version"), [("legacy", "2025-11-25"), ("2026-07-28", "2026-07-28"), ("auto", "2026-07-28")]
)
def test_the_sdk_uses_tools_resources_and_prompts(box, reach, mode, version):
    async def converse():
        async with reach(box) as transport, mcp.Client(transport, mode=mode) as client:
            assert client.protocol_version == version
            assert "remember" in [tool.name for tool in (await client.list_tools()).tools]
            saved = await client.call_tool("remember", {"text": "Jobs run on Dramatiq", "tags": ["jobs"]})
            id = saved.structured_content["memory"]["id"]
            assert id in (await client.call_tool("recall", {"query": "job"})).content[0].text
            assert (await client.call_tool("show", {"ref": "nothing"})).is_error
            uri = f"crumbs://memory/{id}"
            assert uri in [str(resource.uri) for resource in (await client.list_resources()).resources]
            assert "tags: [jobs]" in (await client.read_resource(uri)).contents[0].text
            assert (await client.list_resource_templates()).resource_templates[0].name == "memory"
            assert "recall" in [prompt.name for prompt in (await client.list_prompts()).prompts]
            assert (
                "which queue" in (await client.get_prompt("recall", {"text": "which queue"})).messages[0].content.text
            )
            with pytest.raises(mcp.MCPError, match="no tool 'erase'"):
                await client.call_tool("erase", {})
            return id

    id = asyncio.run(converse())
    assert box.json("show", id)["memory"]["title"] == "Jobs run on Dramatiq"

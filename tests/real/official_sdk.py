"""The official Python SDK's client walks the main path. Usage: official_sdk.py PATH-TO-trw-mcp"""

import asyncio
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters, types


async def walk(server: str, scratch: Path) -> None:
    project = scratch / "project"
    (project / ".git").mkdir(parents=True)
    (project / "ledger.py").write_text("def round_invoice_total(lines): ...\n")
    notices: asyncio.Queue[object] = asyncio.Queue()

    async def on_message(message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            notices.put_nowait(message)

    launch = StdioServerParameters(command=server, cwd=project, env={"HOME": str(scratch)})
    async with Client(launch, message_handler=on_message, read_timeout_seconds=120) as client:

        async def listed() -> set[str]:
            return {tool.name for tool in (await client.list_tools()).tools}

        async def listed_after_notice() -> set[str]:
            await asyncio.wait_for(notices.get(), 20)
            return await listed()

        async def call(tool: str, fails_with: str | None = None, **arguments: object) -> dict:
            result = await client.call_tool(tool, arguments)
            code = result.structured_content["error"]["code"] if result.is_error else None
            assert code == fails_with, result
            return result.structured_content

        kernel = await listed()
        assert "trw_init" in kernel and "trw_code_search" not in kernel

        await call("trw_init", task_name="fix-rounding", task_type="coding")
        coding = await listed_after_notice()
        assert {"trw_code_search", "trw_build_check", "trw_review"} <= coding - kernel

        found = await call("trw_code_search", query="invoice totals")
        assert found["results"][0]["path"] == "ledger.py"

        await call("trw_query_events", "tool_not_in_surface")
        reason = "To read what this run has done"
        await call("trw_request_tool_access", tool_name="trw_query_events", reason=reason)
        assert await listed_after_notice() - coding == {"trw_query_events"}
        assert (await call("trw_query_events"))["events"][-1]["reason"] == reason

        await call("trw_deliver", "delivery_blocked")
        await call("trw_build_check", tests_passed=True, static_checks_clean=True)
        assert (await call("trw_deliver"))["success"]
        assert await listed_after_notice() == kernel


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(walk(str(Path(sys.argv[1]).resolve()), Path(folder)))
    print("The official Python SDK's client completed the path.")

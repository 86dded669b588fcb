"""The pack's tools. Nothing here needs WebAssembly, so `python -m unittest` runs it."""

from typing import Annotated

from trw_pack import Json, Pack

pack = Pack(
    name="my_pack",
    version="0.1.0",
    description="Counts the lines of a file",
    task_types=["coding"],
    # Each capability is also an import in wit/world.wit.
    capabilities=["workspace"],
)


@pack.tool
def my_pack_count_lines(path: Annotated[str, "Relative to the workspace."]) -> Json:
    """Count the lines of a file in the workspace."""
    return {"lines": len(pack.workspace.read_text(path).splitlines())}

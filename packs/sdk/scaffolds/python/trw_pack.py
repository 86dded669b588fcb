"""Turns typed functions into a trw-mcp pack. The manifest and the schemas are derived."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol, TypeVar, get_args, get_origin, get_type_hints

Json = dict[str, Any]
Tool = TypeVar("Tool", bound=Callable[..., Json])

SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", dict: "object"}


class Failure(Exception):
    """What happened, under a code in snake_case, and what the calling agent can do about it."""

    def __init__(self, code: str, message: str, *next_steps: str) -> None:
        super().__init__(message)
        self.code, self.message, self.next_steps = code, message, list(next_steps)


class Workspace(Protocol):
    def list_files(self) -> list[str]: ...

    def read_text(self, path: str) -> str: ...


@dataclass
class FakeWorkspace:
    """Stands in for the host under plain Python."""

    files: dict[str, str] = field(default_factory=dict)

    def list_files(self) -> list[str]:
        return sorted(self.files)

    def read_text(self, path: str) -> str:
        if path not in self.files:
            raise Failure("not_found", f"{path} does not exist")
        return self.files[path]


def schema_of(kind: Any) -> Json:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return schema_of(parts[0]) | {"description": parts[1]}
    if origin is Literal:
        return schema_of(type(parts[0])) | {"enum": list(parts)}
    if origin is list:
        return {"type": "array", "items": schema_of(parts[0])}
    if len(parts) == 2 and type(None) in parts:
        # An optional argument is simply left out.
        return schema_of(next(part for part in parts if part is not type(None)))
    return {"type": SCALARS[origin or kind]}


@dataclass
class Pack:
    name: str
    version: str
    description: str
    task_types: list[str]
    capabilities: list[Any]
    workspace: Workspace = field(default_factory=FakeWorkspace)
    tools: dict[str, Callable[..., Json]] = field(default_factory=dict)

    def tool(self, function: Tool) -> Tool:
        """The docstring is what the model reads. `Annotated[str, "..."]` describes an argument."""
        self.tools[function.__name__] = function
        return function

    def describe(self) -> str:
        keys = ["name", "version", "description", "task_types", "capabilities"]
        tools = [describe_tool(function) for function in self.tools.values()]
        return json.dumps({key: getattr(self, key) for key in keys} | {"tools": tools})

    def call(self, tool: str, arguments: str) -> str:
        return json.dumps(self.tools[tool](**json.loads(arguments)), allow_nan=False)


def describe_tool(function: Callable[..., Json]) -> Json:
    hints = get_type_hints(function, include_extras=True)
    parameters = inspect.signature(function).parameters
    return {
        "name": function.__name__,
        "description": " ".join((function.__doc__ or "").split()),
        "effect": "read",
        "input_schema": {
            "type": "object",
            "properties": {name: schema_of(hints[name]) for name in parameters},
            "required": [name for name, one in parameters.items() if one.default is one.empty],
            "additionalProperties": False,
        },
    }

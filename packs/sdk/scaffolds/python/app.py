"""Joins tools.py to the host. `componentize-py -d wit -w pack bindings .` shows what it imports."""

from collections.abc import Iterator
from contextlib import contextmanager

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports import tools as answers
from wit_world.imports import types, workspace

from tools import pack
from trw_pack import Failure

CODES: dict[type, str] = {
    types.Error_Denied: "access_denied",
    types.Error_NotFound: "not_found",
    types.Error_Invalid: "invalid_arguments",
    types.Error_TooLarge: "limit_exceeded",
    types.Error_NoWorkspace: "no_workspace",
    types.Error_NoRun: "no_active_run",
    types.Error_Unreachable: "unreachable",
}


@contextmanager
def host_errors() -> Iterator[None]:
    try:
        yield
    except Err as error:
        code = CODES.get(type(error.value), "storage_failed")
        raise Failure(code, getattr(error.value, "value", code)) from None


class HostWorkspace:
    def list_files(self) -> list[str]:
        with host_errors():
            return [file.path for file in workspace.list_files()]

    def read_text(self, path: str) -> str:
        with host_errors():
            return workspace.read(path).decode("utf-8", "replace")


class Tools(exports.Tools):
    def describe(self) -> str:
        return pack.describe()

    def call(self, tool: str, arguments: str) -> answers.Reply:
        pack.workspace = HostWorkspace()
        try:
            return answers.Reply_Output(answers.Output(pack.call(tool, arguments), [], False))
        except Failure as failure:
            raise Err(answers.Failure(failure.code, failure.message, failure.next_steps)) from None

//! The packs `requirements`, `run_maintenance` and `platform`.

mod instructions;
mod maintenance;
mod platform;
mod requirements;

use crate::support::*;

const EVERY_TOOL: &str = "tool_resolution_mode: all\n";

fn start_writing(project: &Project) -> Client {
    project.start_with(|command| _ = command.args(["--allow-writes", "build"]))
}

fn apply(client: &mut Client, plan: &Value) -> Result<Value, Value> {
    client.call("trw_apply", json!({"plan": plan["plan"]}))
}

/// What `trw-mcp call` answers, once any plan is applied.
#[track_caller]
fn from_the_command_line(project: &Project, arguments: &[&str]) -> Value {
    serde_json::from_str(&succeed(
        project.trw().arg("call").args(arguments).args(["--json", "--yes"]),
    ))
    .unwrap()
}

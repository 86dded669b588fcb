//! A trw-mcp pack. Doc comments are what the model reads, and the structs give the schemas.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use trw_pack::{Capability, Result, tool, workspace};

#[derive(Deserialize, JsonSchema)]
struct CountLines {
    /// Relative to the workspace.
    path: String,
}

#[derive(Serialize)]
struct LineCount {
    lines: usize,
}

/// Count the lines of a file in the workspace.
#[tool]
fn my_pack_count_lines(args: CountLines) -> Result<LineCount> {
    let text = workspace::read_to_string(&args.path)?;
    Ok(LineCount { lines: text.lines().count() })
}

trw_pack::pack! {
    name: "my_pack",
    tools: [my_pack_count_lines],
    task_types: ["coding"],
    capabilities: [Capability::Workspace],
}

#[cfg(test)]
mod tests {
    use trw_pack::fake;

    use super::*;

    #[test]
    fn a_last_line_without_an_end_counts() {
        fake::workspace::write("notes.txt", "one\ntwo");
        assert_eq!(my_pack_count_lines(CountLines { path: "notes.txt".into() }).unwrap().lines, 2);
    }
}

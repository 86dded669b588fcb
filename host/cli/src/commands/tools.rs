//! `trw-mcp tools`.

use anyhow::Result;
use serde_json::json;

use super::say;
use crate::launch::Launch;
use crate::mcp::listing_bytes;

#[derive(clap::Args)]
pub(crate) struct Tools {
    /// For programs
    #[arg(long)]
    json: bool,
}

impl Tools {
    pub(crate) fn run(self, launch: &Launch) -> Result<()> {
        let surfaces = launch.settled_kernel()?.surfaces();
        if self.json {
            let rows = surfaces.iter().map(|(task_type, tools)| {
                json!({"task_type": task_type, "bytes": listing_bytes(tools), "tools": tools.iter().map(|tool| &tool.name).collect::<Vec<_>>()})
            });
            say!("{:#}", rows.collect::<serde_json::Value>());
            return Ok(());
        }
        say!("{:<12} {:>5} {:>7}  NAMES", "TASK TYPE", "TOOLS", "BYTES");
        for (task_type, tools) in &surfaces {
            let is_new = |name| {
                task_type.is_none() || surfaces[0].1.iter().all(|always| always.name != name)
            };
            let names: Vec<_> = tools
                .iter()
                .filter(|tool| is_new(tool.name.clone()))
                .map(|tool| tool.name.as_str())
                .collect();
            let (label, plus) = task_type.as_ref().map_or(("(no run)", ""), |name| {
                (name.as_str(), if names.is_empty() { "" } else { "+ " })
            });
            say!(
                "{label:<12} {:>5} {:>7}  {plus}{}",
                tools.len(),
                listing_bytes(tools),
                names.join(", ")
            );
        }
        Ok(())
    }
}

//! Chooses the door, and opens it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

use trw_kernel::{Door, Writes};

use crate::launch::{Launch, report_problems};
use crate::{http, stdio};

#[derive(clap::Args)]
pub(crate) struct Serve {
    /// Serve on standard input and output, as is the default
    #[arg(long, conflicts_with = "http")]
    stdio: bool,
    /// Also offer MCP revision 2026-07-28, in which packs are reached through trw_call and run_id
    #[arg(long)]
    stateless: bool,
    /// Serve /mcp over HTTP, on loopback, in both kinds of revision
    #[arg(long)]
    http: bool,
    /// Offer trw_apply, which writes to the workspace and to environments at the stage build
    #[arg(long, value_name = "STAGE", value_parser = only_build, conflicts_with = "http")]
    allow_writes: Option<()>,
    /// Have trw_apply make every check and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    listener: http::Listener,
}

fn only_build(stage: &str) -> Result<(), &'static str> {
    (stage == "build")
        .then_some(())
        .ok_or("only `build` is taken: other stages are for a person, with `trw-mcp call`")
}

impl Serve {
    pub(crate) fn is_given(&self) -> bool {
        self.stdio || self.stateless || self.http || self.allow_writes.is_some() || self.dry_run
    }

    pub(crate) async fn run(self, launch: &Launch) -> Result<()> {
        // Every write is durable before its reply, so a signal ends the server with no tidying up.
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_shutdown(
                signal,
                0,
                Arc::new(AtomicBool::new(true)),
            )?;
        }
        let writes = match (self.allow_writes, self.dry_run) {
            (None, _) => Writes::Off,
            (Some(()), true) => Writes::Rehearsed,
            (Some(()), false) => Writes::On,
        };
        // HTTP clients share one workspace, so none of them may choose it.
        let kernel = if self.http {
            launch.settled(Door::Mcp, writes)?
        } else {
            launch.kernel(Door::Mcp, writes)?
        };
        kernel.reload().await?;
        report_problems(&kernel)?;
        if self.http {
            self.listener.serve(kernel).await
        } else {
            stdio::serve(kernel, self.stateless).await
        }
    }
}

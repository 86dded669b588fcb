//! Chooses the door, and opens it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::Result;
use signal_hook::consts::{SIGINT, SIGTERM};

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
    #[command(flatten)]
    listener: http::Listener,
}

impl Serve {
    pub(crate) fn is_given(&self) -> bool {
        self.stdio || self.stateless || self.http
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
        // HTTP clients share one workspace, so none of them may choose it.
        let kernel = if self.http { launch.settled_kernel()? } else { launch.kernel()? };
        report_problems(&kernel)?;
        if self.http {
            self.listener.serve(kernel).await
        } else {
            stdio::serve(kernel, self.stateless).await
        }
    }
}

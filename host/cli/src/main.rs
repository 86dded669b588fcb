//! The `trw-mcp` binary: the MCP door and the operator's commands.

mod args;
mod bundled;
mod commands;
mod launch;
mod mcp;
mod stdio;

use std::process::exit;

use clap::Parser;

use crate::args::{Args, Command};

fn main() {
    let args = Args::parse();
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(args.log_level())
        .with_target(false)
        .init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.unwrap_or_else(|error| fail(&error.into()));
    // Exits with the runtime still up: shutting it down would wait for guests and for stdin.
    match runtime.block_on(run(args)) {
        Ok(()) => exit(0),
        Err(error) => fail(&error),
    }
}

async fn run(args: Args) -> anyhow::Result<()> {
    let Args { command, launch, .. } = args;
    match command {
        None | Some(Command::Serve) => stdio::serve(launch.kernel_for_serving()?).await,
        Some(Command::Trust(trust)) => trust.run(&launch),
        Some(Command::Export(export)) => export.run(launch),
        Some(Command::ImportLearnings(import)) => import.run(launch),
        Some(Command::Pack(pack)) => pack.run(&launch).await,
    }
}

fn fail(error: &anyhow::Error) -> ! {
    eprintln!("trw-mcp: {error:#}");
    exit(1)
}

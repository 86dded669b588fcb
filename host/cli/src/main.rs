//! The `trw-mcp` binary: the MCP door and the operator's commands.

mod args;
mod bundled;
mod commands;
mod flags;
mod http;
mod launch;
mod mcp;
mod parse;
mod serve;
mod stdio;

use std::process::exit;

use crate::args::{Args, Command};
use crate::commands::{completions, reference};

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.unwrap_or_else(|error| fail(&error.into()));
    // Exits with the runtime still up: shutting it down would wait for guests and for stdin.
    match runtime.block_on(run()) {
        Ok(status) => exit(status),
        Err(error) => fail(&error),
    }
}

async fn run() -> anyhow::Result<i32> {
    let args = parse::arguments().await?;
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(args.log_level())
        .with_target(false)
        .init();
    let Args { command, launch, serve, .. } = args;
    match command {
        None => serve.run(&launch).await,
        Some(_) if serve.is_given() => {
            anyhow::bail!("--stdio, --stateless, --http, --allow-writes and --dry-run go after `serve`, or with no command")
        }
        Some(Command::Serve(serve)) => serve.run(&launch).await,
        Some(Command::Call(call)) => return call.run(&launch).await,
        Some(Command::Check(check)) => return check.run(&launch),
        Some(Command::Shell(shell)) => return shell.run(&launch),
        Some(Command::Config(config)) => config.run(&launch),
        Some(Command::InitProject(install)) => install.init(launch).await,
        Some(Command::UpdateProject(install)) => install.update(launch).await,
        Some(Command::Uninstall(uninstall)) => uninstall.run(launch),
        Some(Command::Doctor(doctor)) => doctor.run(launch),
        Some(Command::Tools(tools)) => tools.run(&launch),
        Some(Command::Runs(runs)) => runs.run(&launch),
        Some(Command::Gc(gc)) => gc.run(&launch),
        Some(Command::Trust(trust)) => trust.run(&launch),
        Some(Command::Export(export)) => export.run(launch),
        Some(Command::ImportLearnings(import)) => import.run(launch),
        Some(Command::Pack(pack)) => pack.run(&launch).await,
        Some(Command::Completions { shell }) => completions::print(shell, &launch),
        Some(Command::Reference { page }) => reference::print(page, &launch),
    }
    .map(|()| 0)
}

fn fail(error: &anyhow::Error) -> ! {
    eprintln!("trw-mcp: {}", commands::harmless(&format!("{error:#}")));
    exit(1)
}

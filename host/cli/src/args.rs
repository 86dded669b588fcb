//! The command line.

use clap::{ArgAction, Parser, Subcommand};
use tracing::level_filters::LevelFilter;

use crate::commands::{
    call, conduits, config, doctor, export, gc, import, install, pack, reference, runs, tools,
    trust,
};
use crate::launch::Launch;
use crate::serve::Serve;

/// An MCP server that gives coding agents runs, project memory and sandboxed tools.
///
/// With no command it serves MCP on standard input and output.
#[derive(Parser)]
#[command(name = "trw-mcp", version)]
pub(crate) struct Args {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) launch: Launch,
    #[command(flatten)]
    pub(crate) serve: Serve,
    /// Log more to standard error; repeat for still more
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
    /// The same as -v; the Python server's installer puts it in client configs
    #[arg(long, global = true, hide = true)]
    debug: bool,
    /// Log only errors
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Serve MCP, as with no command
    Serve(Serve),
    /// Run any tool; `call --help` lists them
    Call(call::Call),
    /// Run your tests, and record their outcome for the delivery gate
    Check(conduits::Check),
    /// Open a shell in an environment's folder
    Shell(conduits::Shell),
    /// Read and change the config
    #[command(subcommand)]
    Config(config::Config),
    /// Register the server with this project's clients
    InitProject(install::Install),
    /// Bring the project's registrations up to date, the Python server's too
    UpdateProject(install::Install),
    /// Remove what init-project wrote
    Uninstall(install::Uninstall),
    /// Check that the clients can start the server, and that the project is sound
    Doctor(doctor::Doctor),
    /// Show the tools of each task type, and the size of their list
    Tools(tools::Tools),
    /// List the runs, or show one's timeline
    Runs(runs::Runs),
    /// Mark stale runs abandoned, and clear dead caches
    Gc(gc::Gc),
    /// Review and accept this project's environments, outside packs and the like
    Trust(trust::Trust),
    /// Write out the project's learnings, as JSON or CSV
    Export(export::Export),
    /// Add the learnings of an export, ours or the Python server's, that the project lacks
    ImportLearnings(import::Import),
    /// Write, test, share and add packs
    #[command(subcommand)]
    Pack(pack::Pack),
    /// Print a script that completes commands, tools and flags
    Completions { shell: clap_complete::Shell },
    /// Print a page of docs/reference/
    #[command(hide = true)]
    Reference { page: reference::Page },
}

impl Args {
    pub(crate) fn log_level(&self) -> LevelFilter {
        match self.verbose.max(self.debug.into()) {
            0 if self.quiet => LevelFilter::ERROR,
            0 => LevelFilter::WARN,
            1 => LevelFilter::INFO,
            _ => LevelFilter::DEBUG,
        }
    }
}

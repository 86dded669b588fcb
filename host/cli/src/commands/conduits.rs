//! `trw-mcp check` and `trw-mcp shell`, which hand the terminal to another program and forward its
//! exit status. They are never tools.

use std::ffi::OsString;
use std::io::{IsTerminal, stdin};
use std::process::{Command, ExitStatus};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use trw_state::runs::RunId;

use super::printable;
use crate::launch::Launch;

/// As a shell's, for a program that is not found.
const NOT_STARTED: i32 = 127;

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The run to record it for [default: TRW_SESSION_ID's, else the only active one]
    #[arg(long, value_parser = RunId::from_path)]
    run_id: Option<RunId>,
    /// The program and its arguments, after --
    #[arg(last = true, required = true, value_name = "COMMAND")]
    words: Vec<OsString>,
}

#[derive(clap::Args)]
pub(crate) struct Shell {
    environment: String,
    /// A program to run there in place of the shell, after --
    #[arg(last = true, value_name = "COMMAND")]
    words: Vec<String>,
}

impl Check {
    pub(crate) fn run(self, launch: &Launch) -> Result<i32> {
        let check = launch.settled_kernel()?.observe(self.run_id.as_ref())?;
        let (run, started) = (check.run.id.clone(), Instant::now());
        // Windows does not find a `.cmd`, such as npm, by itself.
        let found = which::which(&self.words[0]).map_or_else(|_| self.words[0].clone(), Into::into);
        let Some(status) = hand_over(Command::new(found).args(&self.words[1..]))? else {
            return Ok(NOT_STARTED);
        };
        // Runs are committed, and a later argument may be a token.
        let is_plain = |word: &&std::borrow::Cow<'_, str>| {
            word.len() <= 40 && word.chars().all(|c| c.is_ascii_lowercase() || "-_./:".contains(c))
        };
        let words: Vec<_> = self.words.iter().map(|word| word.to_string_lossy()).collect();
        let program =
            std::path::Path::new(&self.words[0]).file_name().unwrap_or_default().to_string_lossy();
        let shown = words[1..]
            .iter()
            .take_while(|word| is_plain(word) && !word.starts_with('-'))
            .take(3)
            .fold(program.into_owned(), |line, word| line + " " + word);
        let details = json!({"command": shown, "exit_code": code_of(status), "duration_ms": started.elapsed().as_millis()});
        let summary = format!("`{shown}` ended with {status}");
        let changed = check.record(
            status.success(),
            summary,
            details.as_object().cloned().unwrap_or_default(),
        )?;
        eprintln!(
            "trw-mcp: recorded a {} check for the run {run}",
            if status.success() { "passed" } else { "failed" }
        );
        if let (true, Some(first)) = (status.success(), changed.first()) {
            eprintln!(
                "trw-mcp: it is stale already: {} file(s) changed while it ran, such as {}. If the check writes them, have git ignore them.",
                changed.len(),
                printable(first, 200)
            );
        }
        Ok(code_of(status))
    }
}

impl Shell {
    pub(crate) fn run(self, launch: &Launch) -> Result<i32> {
        let sites = launch.settled_kernel()?.sites()?;
        let mut shell = sites.get(&self.environment)?.shell(&self.words, stdin().is_terminal());
        Ok(hand_over(&mut shell)?.map_or(NOT_STARTED, code_of))
    }
}

/// `None` if it could not be started.
fn hand_over(command: &mut Command) -> Result<Option<ExitStatus>> {
    // Ctrl-C is for the program, and we wait to see how that ends.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::default())?;
    Ok(command
        .status()
        .inspect_err(|error| {
            eprintln!("trw-mcp: cannot start {}: {error}", command.get_program().display())
        })
        .ok())
}

fn code_of(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}

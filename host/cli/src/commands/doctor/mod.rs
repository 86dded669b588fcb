//! `trw-mcp doctor`: each check says what it found, and if that is a trouble, what to do next.

mod clients;
mod project;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::{printable, say};
use crate::launch::Launch;

#[derive(clap::Args)]
pub(crate) struct Doctor {
    /// The project's folder
    dir: Option<PathBuf>,
    /// For programs
    #[arg(long)]
    json: bool,
    /// Also start registered commands that are not plainly your own trw-mcp
    #[arg(short, long)]
    yes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Pass,
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    message: String,
    next_step: Option<String>,
}

impl Check {
    fn pass(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.into(), status: Status::Pass, message: message.into(), next_step: None }
    }

    fn warn(name: &str, message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self {
            status: Status::Warn,
            next_step: Some(next_step.into()),
            ..Self::pass(name, message)
        }
    }

    fn fail(name: &str, message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { status: Status::Fail, ..Self::warn(name, message, next_step) }
    }
}

impl Doctor {
    pub(crate) fn run(self, launch: Launch) -> Result<()> {
        let launch = launch.in_folder(self.dir);
        let (opened, kernel) = (launch.open_project()?, launch.settled_kernel()?);
        let mut checks =
            vec![Check::pass("workspace", opened.project.folder().root().display().to_string())];
        checks.extend(project::config(&opened, &kernel));
        checks.extend(clients::registrations(opened.project.folder(), self.yes));
        checks.extend(project::runs(&opened).unwrap_or_else(|error| {
            vec![Check::fail("runs", error.to_string(), "Mend that file or folder.")]
        }));
        checks.push(project::schemas(&opened, &kernel));
        let failed = checks.iter().filter(|check| check.status == Status::Fail).count();
        if self.json {
            say!("{:#}", json!({"ok": failed == 0, "checks": checks}));
        } else {
            for Check { name, status, message, next_step } in &checks {
                say!(
                    "{}  {name}: {}",
                    format!("{status:?}").to_uppercase(),
                    printable(message, 2000)
                );
                next_step.iter().for_each(|step| say!("      {}", printable(step, 2000)));
            }
        }
        ensure!(failed == 0, "{failed} of {} checks failed", checks.len());
        Ok(())
    }
}

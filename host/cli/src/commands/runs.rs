//! `trw-mcp runs`.

use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use trw_state::runs::RunId;

use super::{printable, say};
use crate::launch::{Launch, Opened};

#[derive(clap::Args)]
pub(crate) struct Runs {
    /// Show this run's timeline
    #[arg(value_parser = RunId::from_path)]
    run_id: Option<RunId>,
    /// For programs
    #[arg(long)]
    json: bool,
}

impl Runs {
    pub(crate) fn run(self, launch: &Launch) -> Result<()> {
        let opened = launch.open_project()?;
        match &self.run_id {
            Some(id) => self.timeline(&opened, id),
            None => self.list(&opened),
        }
    }

    fn list(&self, Opened { project, config, .. }: &Opened) -> Result<()> {
        let (listing, pins) = (project.runs(config).all()?, project.pins().current()?);
        listing.unreadable.iter().for_each(|error| eprintln!("{error}"));
        let mut rows = Vec::new();
        for run in &listing.runs {
            let holder = project.pins().holder(&pins, &run.id).filter(|_| !run.is_finished());
            let (idle, is_live) = (
                run.idle_for(project),
                holder.as_ref().is_some_and(|holder| holder.process_is_alive),
            );
            if self.json {
                let session = holder.map(|holder| holder.session);
                rows.push(json!({"run_id": run.id, "task": run.task, "task_type": run.task_type, "status": run.status, "idle_seconds": idle.as_secs(), "session_id": session, "live": is_live}));
            } else {
                let status = if is_live { "live".into() } else { printable(&run.status, 20) };
                say!(
                    "{}  {:<9} {status:<10} {:>8} ago  {}",
                    run.id,
                    run.task_type,
                    roughly(idle),
                    printable(&run.task, 128)
                );
            }
        }
        if self.json {
            say!("{:#}", json!(rows));
        } else if listing.runs.is_empty() {
            say!("There are no runs.");
        }
        Ok(())
    }

    fn timeline(&self, Opened { project, config, .. }: &Opened, id: &RunId) -> Result<()> {
        let run = project
            .runs(config)
            .find(id)?
            .with_context(|| format!("there is no run {id}; `trw-mcp runs` lists them"))?;
        let events = run.events(project)?.collect::<Result<Vec<_>, _>>()?;
        if self.json {
            say!(
                "{:#}",
                json!({"run_id": id, "task": run.task, "status": run.status, "objective": run.objective, "events": events})
            );
            return Ok(());
        }
        say!(
            "{}",
            printable(
                &format!("{} ({}, {}): {}", run.task, run.task_type, run.status, run.objective),
                1000
            )
        );
        for mut event in events {
            let text =
                |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let [time, name] =
                ["ts", "event"].map(|key| event.shift_remove(key).map(text).unwrap_or_default());
            let fields: Vec<_> =
                event.into_iter().map(|(key, value)| format!("{key}={}", text(value))).collect();
            say!("{}", printable(&format!("{time:.19}  {name:<22} {}", fields.join(" ")), 240));
        }
        Ok(())
    }
}

pub(super) fn roughly(time: Duration) -> String {
    match time.as_secs() / 60 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} h", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}

//! `trw-mcp export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use jiff::civil::Date;
use serde_json::json;

use super::spreadsheet;
use crate::launch::Launch;

#[derive(clap::Args)]
pub(crate) struct Export {
    /// The project's folder
    dir: Option<PathBuf>,
    /// JSON keeps every field; CSV has the main ones [default: csv for an output named *.csv, else json]
    #[arg(long)]
    format: Option<Format>,
    /// Write here, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only learnings created on or after this day
    #[arg(long, value_name = "YYYY-MM-DD")]
    since: Option<Date>,
    /// Only learnings with at least this impact
    #[arg(long, default_value_t = 0.0)]
    min_impact: f64,
    /// What to export
    #[arg(long, value_parser = ["learnings"], default_value = "learnings")]
    scope: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Csv,
}

impl Export {
    pub(crate) fn run(self, launch: Launch) -> Result<()> {
        let project = launch.in_folder(self.dir).open_project()?.project;
        let (mut records, skipped) = project.memory().records()?;
        records.retain(|(_, learning)| {
            learning.impact >= self.min_impact && learning.created_on() >= self.since
        });
        let is_named_csv = self
            .output
            .as_ref()
            .and_then(|file| file.extension())
            .is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
        let content = match self.format.unwrap_or(if is_named_csv {
            Format::Csv
        } else {
            Format::Json
        }) {
            Format::Csv => spreadsheet::write(records.iter().map(|(_, learning)| learning))?,
            Format::Json => {
                let metadata = json!({"export_date": trw_state::timestamp(), "scope": self.scope, "learnings_count": records.len()});
                let learnings: Vec<_> = records.into_iter().map(|(record, _)| record).collect();
                let status = if skipped.is_empty() { "ok" } else { "partial" };
                format!(
                    "{:#}\n",
                    json!({"metadata": metadata, "status": status, "learnings": learnings})
                )
                .into_bytes()
            }
        };
        match &self.output {
            Some(file) => {
                save(file, &content).with_context(|| format!("cannot write {}", file.display()))?
            }
            None => match std::io::stdout().write_all(&content) {
                Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => {}
                written => written?,
            },
        }
        skipped.iter().for_each(|error| eprintln!("{error}"));
        ensure!(skipped.is_empty(), "the export lacks the {} file(s) above", skipped.len());
        Ok(())
    }
}

/// In one step, so that a full disk does not cost the previous export.
fn save(file: &Path, content: &[u8]) -> Result<()> {
    if file.exists() && !file.is_file() {
        return Ok(std::fs::write(file, content)?);
    }
    let file = dunce::canonicalize(file).or_else(|_| std::path::absolute(file))?;
    let (folder, name) = file
        .parent()
        .zip(file.file_name().and_then(|name| name.to_str()))
        .context("it names no file")?;
    Ok(trw_state::Folder::existing(folder.to_owned()).replace(name, content)?)
}

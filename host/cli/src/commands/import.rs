//! `trw-mcp import-learnings`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use trw_manifest::Object;
use trw_state::learnings::{Imported, Importer};

use super::spreadsheet;
use crate::launch::Launch;

const MAX_BYTES: u64 = 1 << 30;

#[derive(clap::Args)]
pub(crate) struct Import {
    /// An export, in JSON or CSV
    file: PathBuf,
    /// The project's folder
    dir: Option<PathBuf>,
    /// Only learnings with at least this impact
    #[arg(long, default_value_t = 0.0)]
    min_impact: f64,
    /// Only learnings with one of these tags
    #[arg(long, value_delimiter = ',', value_name = "TAG,...")]
    tags: Vec<String>,
    /// Say what would be added, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Import {
    pub(crate) fn run(self, launch: Launch) -> Result<()> {
        let project = launch.in_folder(self.dir).open_project()?.project;
        let records =
            read(&self.file).with_context(|| format!("cannot import {}", self.file.display()))?;
        let mut importer = project.memory().importer(self.dry_run);
        let [mut added, mut present, mut filtered, mut refused] = [0; 4];
        let is_wanted = |tag: &String| {
            self.tags.iter().any(|wanted| wanted.trim().to_lowercase() == tag.to_lowercase())
        };
        for (place, mut record) in records {
            match Importer::check(&mut record) {
                Err(error) => {
                    eprintln!("{}, {place}: {error}", self.file.display());
                    refused += 1;
                }
                Ok(learning)
                    if learning.impact < self.min_impact
                        || !(self.tags.is_empty() || learning.tags.iter().any(is_wanted)) =>
                {
                    filtered += 1;
                }
                Ok(learning) => match importer
                    .add(record, learning)
                    .with_context(|| format!("stopped at {place}; importing again is safe"))?
                {
                    Imported::Added => added += 1,
                    Imported::AlreadyHere => present += 1,
                    Imported::EditedHere => {
                        eprintln!(
                            "{}, {place}: the project has this id with another text, which is kept",
                            self.file.display()
                        );
                        present += 1;
                    }
                },
            }
        }
        importer.finish()?;
        let verb = if self.dry_run { "Would add" } else { "Added" };
        println!(
            "{verb} {added}; {present} already here; {filtered} filtered out; {refused} refused."
        );
        ensure!(refused == 0, "mend the learnings named above and import again");
        Ok(())
    }
}

/// Each record, with its place in the file.
fn read(file: &Path) -> Result<Vec<(String, Object)>> {
    ensure!(file.metadata()?.len() <= MAX_BYTES, "it is larger than {} GiB", MAX_BYTES >> 30);
    let bytes = std::fs::read(file)?;
    let (text, _, is_garbled) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_garbled && !text.contains('\0'), "it is not UTF-8 text; save it as UTF-8");
    if !text.trim_start().starts_with(['{', '[']) {
        return spreadsheet::read(&text);
    }
    let mut document: Value = serde_json::from_str(&text)?;
    let Value::Array(items) = document.get_mut("learnings").map(Value::take).unwrap_or(document)
    else {
        bail!("it has no list of `learnings`");
    };
    let records = items.into_iter().zip(1..).map(|(item, number)| match item {
        Value::Object(record) => Ok((format!("learning {number}"), record)),
        _ => bail!("learning {number} is not an object"),
    });
    records.collect()
}

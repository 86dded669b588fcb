//! The project being changed: reads and writes its files, and keeps the ledger and the report.

use std::path::Path;

use anyhow::{Context, Result};
use trw_state::{Folder, Project};

use crate::ledger::{self, Change, Ledger};

/// Far above any client's config or instruction file.
const MAX_BYTES: u64 = 4 << 20;

#[derive(Debug, Default)]
pub struct Report {
    /// What was done, or would be.
    pub changes: Vec<String>,
    pub notes: Vec<String>,
    /// Files that were left alone, and what to do by hand.
    pub failures: Vec<String>,
}

pub struct Site<'a> {
    pub(crate) project: &'a Project,
    pub(crate) dry_run: bool,
    pub(crate) ledger: Ledger,
    pub(crate) report: Report,
}

impl<'a> Site<'a> {
    pub fn new(project: &'a Project, dry_run: bool) -> Self {
        // Without a ledger, entries and blocks are still found and removed, only not to the byte.
        let text = read_text(project.folder(), ledger::PATH).ok().flatten();
        let ledger = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        Self { project, dry_run, ledger, report: Report::default() }
    }

    pub(crate) fn read(&self, path: &str) -> Result<Option<String>> {
        read_text(self.project.folder(), path)
    }

    /// A file that has nothing of ours is none of our business, whatever state it is in.
    pub(crate) fn read_if_it_mentions(
        &self,
        path: &str,
        is_ours: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        if mentions(self.project.folder(), path, is_ours) { self.read(path) } else { Ok(None) }
    }

    /// Where `path` leads: `CLAUDE.md` is often a link to `AGENTS.md`, and must stay one.
    pub(crate) fn real_path(&self, path: &str) -> Result<String> {
        let folder = self.project.folder();
        match folder.resolve(path)? {
            Some(real)
                if real.starts_with(".git") || real.extension() != Path::new(path).extension() =>
            {
                anyhow::bail!("it is a link to {}, which is another kind of file", real.display())
            }
            Some(real) => Ok(real.to_string_lossy().replace('\\', "/")),
            None if folder.absolute(path).is_symlink() => anyhow::bail!("it is a link to nothing"),
            None => Ok(path.to_owned()),
        }
    }

    pub(crate) fn change_of(&self, path: &str) -> Change {
        self.ledger.files.get(path).cloned().unwrap_or_default()
    }

    pub(crate) fn write(&mut self, path: &str, text: &str, what: &str) -> Result<()> {
        let folder = self.project.folder();
        let above = Path::new(path).ancestors().skip(1).filter_map(Path::to_str);
        let missing: Vec<_> =
            above.filter(|above| !folder.absolute(above).exists()).map(str::to_owned).collect();
        if !self.dry_run {
            folder.replace(path, text.as_bytes())?;
        }
        self.ledger.created_folders.extend(missing);
        self.report.changes.push(format!("{path}: {what}"));
        Ok(())
    }

    pub(crate) fn delete(&mut self, path: &str) -> Result<()> {
        if !self.dry_run {
            self.project.folder().remove(path)?;
        }
        self.report.changes.push(format!("{path}: delete"));
        Ok(())
    }

    /// One file's failure does not stop the others.
    pub(crate) fn attempt(
        &mut self,
        path: &str,
        advice: &str,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) {
        if let Err(error) = work(self) {
            self.report.failures.push(format!("{path} was left alone: {error:#}{advice}"));
        }
    }
}

pub(crate) fn read_text(project: &Folder, path: &str) -> Result<Option<String>> {
    project
        .read(path, MAX_BYTES)?
        .map(String::from_utf8)
        .transpose()
        .ok()
        .context("it is not UTF-8 text")
}

pub(crate) fn mentions(project: &Folder, path: &str, is_ours: impl Fn(&str) -> bool) -> bool {
    project
        .read(path, MAX_BYTES)
        .ok()
        .flatten()
        .is_some_and(|bytes| is_ours(&String::from_utf8_lossy(&bytes)))
}

pub(crate) fn names_trw(text: &str) -> bool {
    text.to_lowercase().contains("trw")
}

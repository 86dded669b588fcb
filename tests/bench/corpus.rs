//! Real code and real English that every checkout has: the sources of our dependencies.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use trw_harness::{Scratch, succeed};

/// Every `.rs` file of every crate that this workspace depends on.
pub(crate) fn dependency_sources() -> Vec<PathBuf> {
    fn walk(folder: &Path, found: &mut Vec<PathBuf>) {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                walk(&path, found);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                found.push(path);
            }
        }
    }
    let metadata =
        succeed(Command::new(env!("CARGO")).args(["metadata", "--format-version=1", "--locked"]));
    let metadata: Value = serde_json::from_str(&metadata).unwrap();
    let mut files = Vec::new();
    for package in metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|package| package["source"].is_string())
    {
        walk(Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap(), &mut files);
    }
    files.sort();
    files
}

/// Writes `count` of them, evenly chosen and if need be repeated, under `folder`. Returns their paths.
pub(crate) fn write_sources(scratch: &Scratch, folder: &str, count: usize) -> Vec<String> {
    let sources = dependency_sources();
    let last = &sources[sources.len() - 1];
    let common = sources[0].ancestors().find(|folder| last.starts_with(folder)).unwrap();
    let chosen = (0..).flat_map(|copy| sources.iter().map(move |source| (copy, source)));
    let written =
        chosen.step_by((sources.len() / count).max(1)).take(count).map(|(copy, source)| {
            let path =
                format!("{folder}/{copy}/{}", source.strip_prefix(common).unwrap().display());
            scratch.write(&path, std::fs::read(source).unwrap());
            path
        });
    written.collect()
}

pub(crate) struct Note {
    pub(crate) summary: String,
    pub(crate) detail: String,
    pub(crate) tag: String,
}

impl Note {
    /// Four of its words, common ones and all.
    pub(crate) fn query(&self) -> String {
        let words = self.summary.split(' ').filter(|word| word.contains(char::is_alphanumeric));
        words.skip(1).take(4).collect::<Vec<_>>().join(" ")
    }
}

/// Each distinct comment of six words or more, in a seeded order. Its first line is the summary, the
/// rest and the line of code after it are the detail, and the file's name is the tag.
pub(crate) fn comments() -> Vec<Note> {
    let (mut notes, mut seen) = (Vec::new(), BTreeSet::new());
    for file in dependency_sources() {
        let source = std::fs::read_to_string(&file).unwrap_or_default();
        let mut comment = Vec::new();
        for line in source.lines().map(str::trim) {
            if line.starts_with("//") {
                comment.push(line.trim_start_matches(['/', '!', ' ']));
            } else if let [summary, rest @ ..] = std::mem::take(&mut comment).as_slice()
                && summary.split(' ').count() >= 6
                && summary.len() < 300
                && seen.insert(summary.to_string())
            {
                let detail = [rest, &[line]].concat().join("\n").chars().take(1500).collect();
                notes.push(Note {
                    summary: summary.to_string(),
                    detail,
                    tag: file.file_stem().unwrap().to_string_lossy().into(),
                });
            }
        }
    }
    fastrand::Rng::with_seed(1).shuffle(&mut notes);
    notes
}

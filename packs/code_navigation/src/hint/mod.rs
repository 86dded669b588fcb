//! `trw_before_edit_hint`.

mod learnings;
mod tests_of;
mod together;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_code_common::{Role, Scope, stem};
use trw_pack::page::{LIST_BYTES, fitting};
use trw_pack::{Error, Result, tool};

use crate::index::{self, Document, View, Vocabulary};

const MAX_FILES: usize = 50;
/// A name that more files than this hold says little about the one that defines it.
const MAX_HOLDERS: usize = 40;
const MAX_NAMES: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Edit {
    file_path: Option<String>,
    #[serde(default)]
    file_paths: Vec<String>,
    repo_root: Option<String>,
}

/// A file that is about to be edited.
struct Subject<'a> {
    path: &'a str,
    /// Absent for a new file.
    document: Option<&'a Document>,
    /// What it defines under names that are its own.
    names: Vec<&'a str>,
}

/// Before editing files: learnings about them, their tests, and files that usually change with them.
#[tool]
pub(crate) fn trw_before_edit_hint(edit: Edit) -> Result<Value> {
    let paths = edit.paths()?;
    let history = together::History::read(&paths);
    let mut known = learnings::Known::read()?;
    index::consult(&Scope::new(None, None)?, |view, answer| {
        let mut hints = Vec::new();
        for path in &paths {
            let subject = Subject::new(path, view)?;
            let partners = history.partners(path, view);
            let tests = tests_of::find(&subject, &partners, view);
            let (learnings, count) = known.about(&subject)?;
            let mut hint = json!({
                "file_path": path,
                "learnings_count": count,
                "learnings": fitting(learnings, LIST_BYTES / 2 / paths.len().min(4)),
                "tests": tests,
                "changes_with": together::shown(&partners),
            });
            if subject.document.is_none() {
                hint["note"] = "There is no such file yet, or it is ignored or private.".into();
            }
            hints.push(hint);
        }
        if let ([Value::Object(hint)], true) = (&hints[..], edit.file_paths.is_empty()) {
            hint.iter().for_each(|(key, value)| answer[key] = value.clone());
        } else {
            let hints = fitting(hints, LIST_BYTES);
            if hints.len() < paths.len() {
                answer["ask_again_for"] = json!(paths[hints.len()..]);
            }
            answer["files"] = hints.into();
        }
        history.describe(answer);
        Ok(())
    })
}

impl Edit {
    fn paths(&self) -> Result<Vec<String>> {
        let given = self.file_path.iter().chain(&self.file_paths);
        if !(1..=MAX_FILES).contains(&given.clone().count()) {
            return Err(Error::invalid_arguments(format!("Name from 1 to {MAX_FILES} files."))
                .next_step("Give file_path for one file, or file_paths for several."));
        }
        let mut paths: Vec<String> = Vec::new();
        for path in given {
            let scope = Scope::new(self.repo_root.as_deref(), Some(path))?;
            if !paths.iter().any(|known| known == scope.path()) {
                paths.push(scope.path().to_owned());
            }
        }
        Ok(paths)
    }
}

impl<'a> Subject<'a> {
    fn new<'b: 'a>(path: &'a str, view: &View<'b>) -> Result<Self> {
        let folder = format!("{path}/");
        if path.is_empty() || view.all.keys().any(|other| other.starts_with(&folder)) {
            return Err(Error::invalid_arguments(format!("./{path} is a folder."))
                .next_step("Name the files in it that you will edit."));
        }
        let document = view.all.get(path);
        let symbols = document.into_iter().flat_map(|document| document.outline.symbols());
        let mut symbols: Vec<_> =
            symbols.filter(|it| it.kind().is_type() || it.kind().is_callable()).collect();
        symbols.sort_by_key(|symbol| !symbol.kind().is_type());
        let mut names = Vec::new();
        for name in symbols.into_iter().map(|symbol| symbol.name()).take(4 * MAX_NAMES) {
            // A name of one word is also a word of English.
            let terms = Vocabulary::of_query(name);
            if let [_, _, .., joined] = terms[..]
                && names.len() < MAX_NAMES
                && !names.contains(&name)
            {
                let postings = view.files.iter().filter_map(|(other, document)| {
                    let is_rival = document.role == Role::Own && stem(other) != stem(path);
                    Some(document.posting(joined)?.is_in_defined_name() && is_rival)
                });
                let rivals: Vec<_> = postings.take(MAX_HOLDERS + 1).collect();
                if rivals.len() <= MAX_HOLDERS && !rivals.contains(&true) {
                    names.push(name);
                }
            }
        }
        Ok(Self { path, document, names })
    }
}

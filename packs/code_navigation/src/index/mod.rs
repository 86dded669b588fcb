//! What each file holds. A call asks the host what has changed, and reads only that.

mod document;
mod store;
mod trigrams;
mod vocabulary;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub(crate) use document::{Document, Posting};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
pub(crate) use trigrams::Requirement;
use trw_code_common::{Role, Scope, Unread};
use trw_pack::workspace::{self, File};
use trw_pack::{Result, host};
use trw_symbols::Language;
pub(crate) use vocabulary::{Term, Vocabulary};

/// Well inside the time limit. The next call goes on from there.
const INDEXING_TIME: Duration = Duration::from_secs(20);
const DEFAULT_INDEX_MB: u32 = 512;

thread_local!(static INDEX: RefCell<Index> = RefCell::default());

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Settings {
    /// The most that the index may hold, in MiB: 512 by default. Keep it a third below the pack's
    /// memory limit.
    #[schemars(range(min = 1, max = 3000))]
    max_index_mb: Option<u32>,
}

#[derive(Default)]
struct Index {
    documents: BTreeMap<String, Document>,
    /// Listed, and not read yet.
    waiting: BTreeMap<String, File>,
    cursor: Option<u64>,
    bytes: usize,
    store: store::Store,
    vocabulary: Vocabulary,
}

pub(crate) type Entry<'a> = (&'a str, &'a Document);

/// The index as one call sees it.
pub(crate) struct View<'a> {
    /// The files in scope that have text, sorted by path.
    pub(crate) files: Vec<Entry<'a>>,
    pub(crate) all: &'a BTreeMap<String, Document>,
    pub(crate) vocabulary: &'a mut Vocabulary,
}

/// Answers from a fresh index. `answer` adds its members to an object that says what was searched.
pub(crate) fn consult(
    scope: &Scope,
    answer: impl FnOnce(&mut View<'_>, &mut Value) -> Result<()>,
) -> Result<Value> {
    let max_mb = host::settings::<Settings>()?.max_index_mb.unwrap_or(DEFAULT_INDEX_MB);
    INDEX.with_borrow_mut(|index| {
        index.take_changes()?;
        let limit = index.read_waiting(scope, max_mb);
        let (mut files, mut too_long) = (Vec::new(), 0);
        for (path, document) in index.documents.iter().filter(|(path, _)| scope.holds(path)) {
            match document.unread {
                None => files.push((path.as_str(), document)),
                Some(unread) => too_long += usize::from(unread == Unread::TooLong),
            }
        }
        let left_out = index.waiting.keys().filter(|path| scope.holds(path)).count();
        scope.require_files(files.len() + left_out)?;
        let mut result = json!({"status": "ok", "files_searched": files.len()});
        if too_long > 0 {
            result["files_huge_or_minified"] = too_long.into();
        }
        if left_out > 0 {
            result["status"] = "partial".into();
            result["files_left_out"] = left_out.into();
            result["remediation"] = limit.into();
        }
        let (all, vocabulary) = (&index.documents, &mut index.vocabulary);
        answer(&mut View { files, all, vocabulary }, &mut result)?;
        Ok(result)
    })
}

impl Index {
    fn take_changes(&mut self) -> Result<()> {
        let changes = workspace::changes(self.cursor)?;
        if changes.is_everything {
            let mut known = std::mem::take(&mut self.documents);
            if self.cursor.is_none() {
                known = self.store.load(&changes.files);
            }
            self.waiting.clear();
            // Both are sorted by path, so one pass finds what still holds.
            let mut listed = changes.files.into_iter().peekable();
            let mut outdated = Vec::new();
            known.retain(|path, document| {
                outdated.extend(std::iter::from_fn(|| listed.next_if(|file| file.path < *path)));
                listed.next_if(|file| file.path == *path && document.is_of(file)).is_some()
            });
            self.waiting.extend(outdated.into_iter().chain(listed).map(|it| (it.path.clone(), it)));
            self.bytes = known.values().map(Document::bytes).sum();
            self.documents = known;
        } else {
            for path in changes.removed.iter().chain(changes.files.iter().map(|file| &file.path)) {
                self.bytes -= self.documents.remove(path).map_or(0, |document| document.bytes());
                self.waiting.remove(path);
            }
            self.waiting.extend(changes.files.into_iter().map(|file| (file.path.clone(), file)));
        }
        self.cursor = Some(changes.cursor);
        Ok(())
    }

    /// Reads what is in scope, the project's own code first. If it has to stop, says what to do.
    fn read_waiting(&mut self, scope: &Scope, max_mb: u32) -> Option<&'static str> {
        let started = Instant::now();
        let mut groups: BTreeMap<_, Vec<String>> = BTreeMap::new();
        for path in self.waiting.keys().filter(|path| scope.holds(path)) {
            let order = (Language::of(path, "").is_none(), Role::of(path));
            groups.entry(order).or_default().push(path.clone());
        }
        let total = groups.values().map(|paths| paths.len() as u64).sum();
        let mut limit = None;
        for (done, path) in groups.into_values().flatten().enumerate() {
            if self.bytes >> 20 >= max_mb as usize && !self.make_room(scope) {
                limit = Some(
                    "The index is full. Give a narrower path, or raise packs.code_navigation.settings.max_index_mb.",
                );
            } else if started.elapsed() > INDEXING_TIME {
                limit = Some("Indexing is not finished. Call again to go on, or give a path.");
            }
            let Some(file) = limit.is_none().then(|| self.waiting.remove(&path)).flatten() else {
                break;
            };
            if done % 256 == 255 {
                host::progress(done as u64, Some(total), "indexing");
            }
            let document = Document::read(&file, &mut self.vocabulary);
            self.bytes += document.bytes();
            self.store.note(&path, &document);
            self.documents.insert(path, document);
        }
        self.store.save(&self.documents);
        limit
    }

    /// Forgets the files that are out of scope, and says whether there were any.
    fn make_room(&mut self, scope: &Scope) -> bool {
        let before = self.documents.len();
        for (path, document) in self.documents.extract_if(.., |path, _| !scope.holds(path)) {
            self.bytes -= document.bytes();
            self.waiting.insert(path.clone(), document.file(path));
        }
        self.documents.len() < before
    }
}

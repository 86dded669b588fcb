//! Which terms each file holds. Only files that have changed are read again.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use trw_pack::workspace::{self, File};
use trw_pack::{Result, host};
use trw_terms::Purpose;

use crate::definition::defined_name;
use crate::vocabulary::{Term, Vocabulary};

/// Anything larger is generated, or data.
const MAX_FILE_BYTES: u64 = 1_000_000;
/// Beyond this average a file is minified.
const MAX_MEAN_LINE_BYTES: usize = 2000;
/// Six bytes each, which leaves half of the default memory limit for the rest.
const MAX_POSTINGS: usize = 20_000_000;
/// Well inside the default time limit. The next call goes on from there.
const INDEXING_TIME: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Index {
    pub(crate) documents: BTreeMap<String, Document>,
    pub(crate) vocabulary: Vocabulary,
}

#[derive(Default)]
pub(crate) struct Document {
    /// Size and change time, if they vouch for the content.
    version: Option<(u64, u64)>,
    /// In terms; zero for a file that is not source text.
    pub(crate) length: u32,
    /// The low halves of the terms' hashes, sorted. A collision only earns a file a closer look.
    terms: Box<[u32]>,
    postings: Box<[Posting]>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Posting {
    pub(crate) count: u8,
    places: u8,
}

const IN_PATH: u8 = 1;
const IN_DEFINED_NAME: u8 = 2;

impl Posting {
    pub(crate) fn is_in_path(self) -> bool {
        self.places & IN_PATH != 0
    }

    pub(crate) fn is_in_defined_name(self) -> bool {
        self.places & IN_DEFINED_NAME != 0
    }
}

impl Index {
    /// Returns how many files had to be left out for lack of time or memory.
    pub(crate) fn refresh(&mut self) -> Result<usize> {
        let started = Instant::now();
        let mut files = workspace::list_files()?;
        files.retain(|file| file.size <= MAX_FILE_BYTES);
        // Both are sorted by path, so one pass finds what is gone or changed.
        let mut listed = files.iter().peekable();
        let mut outdated = Vec::new();
        self.documents.retain(|path, document| {
            outdated.extend(std::iter::from_fn(|| listed.next_if(|file| file.path < *path)));
            listed
                .next_if(|file| {
                    file.path == *path && document.version == Some((file.size, file.changed))
                })
                .is_some()
        });
        outdated.extend(listed);
        let mut postings: usize =
            self.documents.values().map(|document| document.terms.len()).sum();
        for (done, file) in outdated.iter().enumerate() {
            if done % 64 == 63 {
                if postings > MAX_POSTINGS || started.elapsed() > INDEXING_TIME {
                    return Ok(outdated.len() - done);
                }
                host::progress(done as u64, Some(outdated.len() as u64), "indexing");
            }
            let document = Document::of(file, &mut self.vocabulary);
            postings += document.terms.len();
            self.documents.insert(file.path.clone(), document);
        }
        Ok(0)
    }
}

impl Document {
    fn of(file: &File, vocabulary: &mut Vocabulary) -> Self {
        let version = file.settled.then_some((file.size, file.changed));
        let Some(text) = source_text(&file.path) else {
            return Self { version, ..Self::default() };
        };
        let mut occurrences: Vec<u64> = Vec::with_capacity(text.len() / 6);
        let mut add = |text: &str, place: u8| {
            vocabulary.for_each_term(text, Purpose::Document, |term| {
                occurrences.push((term << 32) | u64::from(place))
            });
        };
        add(&file.path, IN_PATH);
        for line in text.lines() {
            add(line, 0);
            defined_name(line).into_iter().for_each(|name| add(name, IN_DEFINED_NAME));
        }
        occurrences.sort_unstable();
        let (terms, postings): (Vec<_>, Vec<_>) = occurrences
            .chunk_by(|a, b| a >> 32 == b >> 32)
            .map(|same| {
                let places = same.iter().fold(0, |places, occurrence| places | *occurrence as u8);
                ((same[0] >> 32) as u32, Posting { count: same.len().min(255) as u8, places })
            })
            .unzip();
        Self {
            version,
            length: occurrences.len() as u32,
            terms: terms.into(),
            postings: postings.into(),
        }
    }

    pub(crate) fn posting(&self, term: Term) -> Option<Posting> {
        self.terms.binary_search(&(term as u32)).ok().map(|at| self.postings[at])
    }
}

/// `None` for a file that is binary, minified, or gone since it was listed.
pub(crate) fn source_text(path: &str) -> Option<String> {
    let text = workspace::read_to_string(path).ok()?;
    let is_source =
        !text.contains('\0') && text.len() <= MAX_MEAN_LINE_BYTES * (text.lines().count() + 1);
    is_source.then_some(text)
}

//! What has happened to a file or a symbol, and the score that follows from it.

use serde_json::{Value, json};
use trw_code_common::rounded;
use trw_pack::history::Commit;

const FIX_WORDS: &[&str] = &[
    "fix",
    "fixes",
    "fixed",
    "fixing",
    "bug",
    "bugs",
    "bugfix",
    "hotfix",
    "regression",
    "crash",
    "crashes",
    "leak",
    "leaks",
    "panic",
    "deadlock",
    "revert",
];
/// A fix of these is no sign of a fault in the code.
const COSMETIC_WORDS: &[&str] = &[
    "typo",
    "typos",
    "spelling",
    "grammar",
    "doc",
    "docs",
    "docstring",
    "docstrings",
    "documentation",
    "javadoc",
    "comment",
    "comments",
    "lint",
    "linter",
    "clippy",
    "checkstyle",
    "formatting",
    "whitespace",
    "indentation",
    "changelog",
    "readme",
];

/// Of churn, fixes, size and coupling.
const WEIGHTS: [f64; 4] = [0.4, 0.2, 0.3, 0.1];

pub(crate) fn is_fix(commit: &Commit) -> bool {
    let subject = commit.subject.to_ascii_lowercase();
    let words = || subject.split(|c: char| !c.is_alphanumeric() && c != '_');
    words().any(|word| FIX_WORDS.contains(&word)) && !words().any(|it| COSMETIC_WORDS.contains(&it))
}

#[derive(Default)]
pub(crate) struct Record<'a> {
    commits: u32,
    fixes: u32,
    /// The same two, with old commits counting for less.
    recent_commits: f64,
    recent_fixes: f64,
    last_fix: Option<&'a Commit>,
    /// In bytes for a file, in lines for a symbol.
    pub(crate) size: u64,
    /// How many others of its kind keep changing with it.
    pub(crate) coupling: usize,
}

impl<'a> Record<'a> {
    pub(crate) fn of_size(size: u64) -> Self {
        Self { size, ..Self::default() }
    }

    /// Commits come newest first.
    pub(crate) fn add(&mut self, commit: &'a Commit, is_fix: bool, recency: f64) {
        self.commits += 1;
        self.recent_commits += recency;
        if is_fix {
            self.fixes += 1;
            self.recent_fixes += recency;
            self.last_fix.get_or_insert(commit);
        }
    }

    fn factors(&self, size_unit: f64) -> [f64; 4] {
        [self.recent_commits, self.recent_fixes, self.size as f64 / size_unit, self.coupling as f64]
            .map(f64::ln_1p)
    }

    /// Adds the figures and, in words, the reasons. `size` and `partners` are in the caller's units.
    pub(crate) fn describe(&self, result: &mut Value, score: f64, size: String, partners: &str) {
        let count = |count: usize, one: &str, many: &str| match count {
            0 => None,
            1 => Some(format!("1 {one}")),
            _ => Some(format!("{count} {many}")),
        };
        let last_fix = self.last_fix.map(|fix| {
            let subject = &fix.subject[..fix.subject.floor_char_boundary(72)];
            format!("last fixed in {}: {subject}", fix.id.get(..8).unwrap_or(&fix.id))
        });
        let reasons = [
            count(self.commits as usize, "commit", "commits"),
            count(self.fixes as usize, "fix", "fixes"),
            Some(size),
            count(self.coupling, partners, &format!("{partners}s"))
                .map(|others| format!("changes with {others}")),
            last_fix,
        ];
        result["score"] = rounded(score).into();
        result["commits"] = self.commits.into();
        result["fixes"] = self.fixes.into();
        result["reasons"] = json!(reasons.into_iter().flatten().collect::<Vec<_>>());
    }
}

/// The riskiest first, each with a score from 0 to 1. Every factor counts by its logarithm, as a
/// share of the highest among those ranked; a size below `size_unit` hardly counts.
pub(crate) fn ranked<'a, T>(
    all: Vec<(T, Record<'a>)>,
    size_unit: f64,
) -> Vec<(f64, T, Record<'a>)> {
    let mut highest = [f64::MIN_POSITIVE; 4];
    for (_, record) in &all {
        let factors = record.factors(size_unit);
        highest = std::array::from_fn(|at| highest[at].max(factors[at]));
    }
    let scored = all.into_iter().map(|(item, record)| {
        let factors = record.factors(size_unit);
        ((0..4).map(|at| WEIGHTS[at] * factors[at] / highest[at]).sum::<f64>(), item, record)
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
}

//! How much of what Universal Ctags finds is among our first three results.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trw_harness::Scratch;

use super::{Repository, Tag, serve};
use crate::measure::{header, row, verdict};

const SAMPLE: usize = 1000;

pub(super) fn run(repositories: &[Repository]) {
    header(&[
        "Repository",
        "Files",
        "Tags",
        "By `name`: a definition of it",
        "By `Scope.name`: that very one",
        "By `name`: that very one (best possible)",
        "By `name` and file",
        "Target",
    ]);
    let scratch = Scratch::default();
    for repository in repositories {
        let mut client = serve(&scratch, &repository.root);
        let mut namesakes: BTreeMap<&str, Vec<&Tag>> = BTreeMap::new();
        repository.tags.iter().for_each(|tag| namesakes.entry(&tag.name).or_default().push(tag));
        let mut ask = |symbol: &str, path: &str| {
            let arguments = json!({"symbol": symbol, "path": path, "top_k": 3});
            client.call("trw_code_symbol", arguments).unwrap_or_default()
        };
        let (sample, mut sums) = (repository.sample(SAMPLE), [0.0; 5]);
        for tag in &sample {
            let (bare, others) = (ask(&tag.name, ""), &namesakes[&*tag.name]);
            let qualified = tag.scope.as_ref().map(|it| ask(&format!("{it}.{}", tag.name), ""));
            let found = [
                f64::from(others.iter().any(|other| is_among(other, &bare))),
                f64::from(is_among(tag, qualified.as_ref().unwrap_or(&bare))),
                f64::from(is_among(tag, &bare)),
                best_possible(others),
                f64::from(is_among(tag, &ask(&tag.name, &tag.path))),
            ];
            sums = std::array::from_fn(|at| sums[at] + found[at]);
        }
        let shares = sums.map(|sum| 100.0 * sum / sample.len() as f64);
        let [any, qualified, bare, ceiling, in_file] = shares.map(|share| format!("{share:.1}%"));
        let counts = [repository.files.len(), repository.tags.len()].map(|it| it.to_string());
        let target = verdict("97% in the first", shares[0] >= 97.0);
        let figures = [any, qualified, format!("{bare} ({ceiling})"), in_file, target];
        row(&repository.name, counts.into_iter().chain(figures));
    }
}

/// Ctags gives some definitions by their first line and some by their last.
fn is_among(tag: &Tag, answer: &Value) -> bool {
    answer["results"].as_array().into_iter().flatten().any(|result| {
        let line = |end: &str| result["line_range"][end].as_u64().unwrap();
        let is_overload =
            result["also_at"].as_array().is_some_and(|it| it.contains(&tag.line.into()));
        result["path"] == tag.path
            && result["symbol_name"] == tag.name.replace("operator ", "operator")
            && ((line("start")..=line("end")).contains(&tag.line) || is_overload)
    })
}

/// The share of one name's definitions that three results can hold, with overloads as one.
fn best_possible(namesakes: &[&Tag]) -> f64 {
    let mut groups: BTreeMap<_, usize> = BTreeMap::new();
    namesakes.iter().for_each(|tag| *groups.entry((&tag.path, &tag.scope)).or_default() += 1);
    let mut sizes: Vec<_> = groups.into_values().collect();
    sizes.sort_unstable();
    sizes.iter().rev().take(3).sum::<usize>() as f64 / namesakes.len() as f64
}

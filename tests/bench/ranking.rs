//! The quality of `trw_recall`'s order, on public test collections, beside plain BM25.
//! `TRW_COLLECTIONS` names a folder that holds their files; `docs/performance.md` lists them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rusqlite::Connection;
use serde_json::json;
use trw_harness::{Client, Link};

use crate::corpus::Note;
use crate::measure::{header, row};
use crate::{memory, servers};

/// How deep each ranking is read.
const DEPTH: usize = 100;

/// The numbered records of a SMART file: its `.T` part as the summary and its `.W` part as the detail.
fn records(file: &Path) -> Vec<Note> {
    let (mut records, mut part) = (Vec::<Note>::new(), "");
    let text = std::fs::read_to_string(file).unwrap();
    for line in text.lines().map(str::trim) {
        match (line, part, records.last_mut()) {
            _ if line.starts_with(".I ") => records.push(Note {
                summary: String::new(),
                detail: String::new(),
                tag: String::new(),
            }),
            (".T" | ".A" | ".B" | ".W" | ".X" | ".K" | ".C", ..) => part = line,
            (_, ".T", Some(record)) => record.summary.extend([line, " "]),
            (_, ".W", Some(record)) => record.detail.extend([line, " "]),
            _ => {}
        }
    }
    records
}

/// The relevant documents of each query, both numbered from 1. Cranfield marks one that is not with -1.
fn judgements(file: &Path) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut relevant = BTreeMap::<_, BTreeSet<_>>::new();
    for line in std::fs::read_to_string(file).unwrap().lines() {
        if let [query, document, grade, ..] =
            line.replace(',', " ").split_whitespace().collect::<Vec<_>>()[..]
            && grade != "-1"
        {
            relevant.entry(query.parse().unwrap()).or_default().insert(document.parse().unwrap());
        }
    }
    assert!(!relevant.is_empty(), "no judgements in {}", file.display());
    relevant
}

/// nDCG at 10 and average precision at `DEPTH`, with binary relevance.
fn quality(ranked: &[usize], relevant: &BTreeSet<usize>) -> [f64; 2] {
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let ranks: Vec<_> =
        (0..ranked.len()).filter(|rank| relevant.contains(&ranked[*rank])).collect();
    let found: f64 = ranks.iter().filter(|rank| **rank < 10).map(|rank| gain(*rank)).sum();
    let precisions: f64 =
        ranks.iter().zip(1..).map(|(rank, hits)| f64::from(hits) / (rank + 1) as f64).sum();
    [found / (0..relevant.len().min(10)).map(gain).sum::<f64>(), precisions / relevant.len() as f64]
}

/// SQLite's own BM25 and Porter stemmer over title and text as one field, with our stop words.
fn baseline(documents: &[Note]) -> impl FnMut(&str) -> Vec<usize> + use<> {
    fn words(text: &str) -> Vec<String> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase);
        words.filter(|word| !word.is_empty() && trw_terms::term_of(word).is_some()).collect()
    }
    let sql = Connection::open_in_memory().unwrap();
    sql.execute_batch("CREATE VIRTUAL TABLE plain USING fts5 (text, tokenize = 'porter')").unwrap();
    for Note { summary, detail, .. } in documents {
        sql.execute(
            "INSERT INTO plain VALUES (?)",
            [words(&format!("{summary} {detail}")).join(" ")],
        )
        .unwrap();
    }
    move |query| {
        let mut select = sql
            .prepare(&format!(
                "SELECT rowid FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT {DEPTH}"
            ))
            .unwrap();
        let rows =
            select.query_map([words(query).join(" OR ")], |row| row.get::<_, u32>(0)).unwrap();
        rows.map(|number| number.unwrap() as usize).collect()
    }
}

pub(crate) fn run() {
    let Some(folder) = std::env::var_os("TRW_COLLECTIONS") else {
        return println!("Not run: TRW_COLLECTIONS is not set.");
    };
    header(&["Collection", "Queries", "Ranker", "nDCG@10", "MAP@100"]);
    for (name, files) in [
        ("Cranfield", ["cran.all.1400", "cran.qry", "cranqrel"]),
        ("CISI", ["CISI.ALL", "CISI.QRY", "CISI.REL"]),
    ] {
        let [documents, queries, labels] = files.map(|file| Path::new(&folder).join(file));
        let (documents, queries, relevant) =
            (records(&documents), records(&queries), judgements(&labels));
        let scratch = memory::store((1..).map(|number| format!("L-{number}")).zip(&documents));
        let mut client = Client::connect(servers::ours(&scratch), Link::Pipes);
        let mut ours = |query: &str| {
            let answer = client.ok("trw_recall", json!({"query": query, "max_results": DEPTH, "compact": true, "token_budget": 100_000}));
            answer["learnings"]
                .as_array()
                .unwrap()
                .iter()
                .map(|found| found["id"].as_str().unwrap()[2..].parse().unwrap())
                .collect()
        };
        type Ranker<'a> = &'a mut dyn FnMut(&str) -> Vec<usize>;
        let rankers: [(_, Ranker<'_>); 2] =
            [("`trw_recall`", &mut ours), ("plain BM25", &mut baseline(&documents))];
        for (ranker, rank) in rankers {
            let scores: Vec<_> = relevant
                .iter()
                .map(|(query, relevant)| quality(&rank(&queries[query - 1].detail), relevant))
                .collect();
            let mean = |measure: usize| {
                format!(
                    "{:.4}",
                    scores.iter().map(|score| score[measure]).sum::<f64>() / scores.len() as f64
                )
            };
            row(name, [scores.len().to_string(), ranker.into(), mean(0), mean(1)]);
        }
    }
}

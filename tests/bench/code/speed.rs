//! A call's time beside ripgrep's for the same word, and how time and memory grow.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use trw_harness::{Client, Scratch};

use super::{Repository, serve};
use crate::measure::{figure, header, median, median_ms, milliseconds, row, verdict};

const WORDS: usize = 25;

type Call = (&'static str, &'static str, fn(&str) -> Value);

const CALLS: [Call; 5] = [
    ("Search", "trw_code_search", |word| json!({"query": word})),
    ("Search, literal", "trw_code_search", |word| json!({"query": word, "mode": "literal"})),
    (
        "Search, regex",
        "trw_code_search",
        |word| json!({"query": format!(r"\b{word}\s*\("), "mode": "regex"}),
    ),
    ("Definitions", "trw_code_symbol", |word| json!({"symbol": word})),
    ("References", "trw_code_symbol", |word| json!({"symbol": word, "references": true})),
];

fn ripgrep_ms(root: &Path, word: &str) -> f64 {
    let mut ripgrep = Command::new("rg");
    ripgrep.current_dir(root).args(["--no-config", "--line-number", "--fixed-strings", word, "."]);
    milliseconds(|| drop(ripgrep.stdin(Stdio::null()).output().expect("ripgrep is installed")))
}

fn call_ms(client: &mut Client, (_, tool, arguments): Call, word: &str) -> f64 {
    milliseconds(|| assert_eq!(client.ok(tool, arguments(word))["status"], "ok"))
}

/// The time of a new server's first call, and that server.
fn first_call(scratch: &Scratch, root: &Path, word: &str) -> (f64, Client) {
    let mut client = serve(scratch, root);
    (call_ms(&mut client, CALLS[0], word), client)
}

/// A home in which the pack is compiled already, as it is after its first use in any project.
fn compiled() -> Scratch {
    let scratch = Scratch::default();
    first_call(&scratch, &scratch.project, "anything");
    scratch
}

fn words(repository: &Repository) -> Vec<&str> {
    let names = repository.sample(4 * WORDS).into_iter().map(|tag| tag.name.as_str());
    let is_word =
        |name: &&str| name.len() > 4 && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    names.filter(is_word).take(WORDS).collect()
}

pub(super) fn beside_ripgrep(repository: &Repository) {
    let (scratch, root, words) = (compiled(), &repository.root, words(repository));
    let (cold, mut client) = first_call(&scratch, root, "anything");
    println!("\n{}: the first call ever takes {} ms.\n", repository.name, figure(cold));
    header(&["Call", "Median, ms", "ripgrep, ms", "Median ratio", "Worst ratio", "Target"]);
    let peer: Vec<_> = words.iter().map(|word| ripgrep_ms(root, word)).collect();
    let report = |label: &str, ours: Vec<f64>, target: f64| {
        let ratios: Vec<_> = ours.iter().zip(&peer).map(|(ours, peer)| ours / peer).collect();
        let (ratio, worst) = (median(ratios.clone()), ratios.into_iter().fold(0.0, f64::max));
        let figures = [median(ours), median(peer.clone()), ratio, worst].map(figure);
        row(label, figures.into_iter().chain([verdict(&target.to_string(), ratio <= target)]));
    };
    for call in CALLS {
        report(call.0, words.iter().map(|word| call_ms(&mut client, call, word)).collect(), 0.5);
    }
    drop(client);
    let restarts = words.iter().take(7).map(|word| first_call(&scratch, root, word).0);
    report("First search after a restart", restarts.collect(), 2.0);
}

/// On copies of the repository's files, side by side.
pub(super) fn growth(repository: &Repository) {
    println!();
    header(&[
        "Files",
        "First call ever, s",
        "After a restart, ms",
        "Warm, ms",
        "After an edit, ms",
        "ripgrep, ms",
        "Server's memory, MiB",
    ]);
    let (scratch, words) = (compiled(), words(repository));
    let mut files: Vec<_> = repository.files.iter().collect();
    fastrand::Rng::with_seed(1).shuffle(&mut files);
    let mut copies = (0..).flat_map(|copy| files.iter().map(move |path| (copy, path)));
    let mut written = 0;
    for count in [5000, 15_000, 50_000] {
        for (copy, path) in copies.by_ref().take(count - written) {
            let content = std::fs::read(repository.root.join(path)).unwrap_or_default();
            scratch.write(format!("{copy}/{path}"), content);
        }
        written = count;
        let peer = median(words.iter().take(3).map(|word| ripgrep_ms(&scratch.project, word)));
        std::fs::remove_dir_all(scratch.cache().join("workspaces")).ok();
        let mut client = serve(&scratch, &scratch.project);
        let query = json!({"query": "anything"});
        let cold =
            milliseconds(|| while client.ok("trw_code_search", query.clone())["status"] != "ok" {});
        drop(client);
        let restart = median((0..3).map(|n| first_call(&scratch, &scratch.project, words[n]).0));
        let (_, mut client) = first_call(&scratch, &scratch.project, "anything");
        let warm = median(words.iter().map(|word| call_ms(&mut client, CALLS[0], word)));
        let edited = median_ms(words.len(), |n| {
            scratch.write("edited.txt", words[n]);
            call_ms(&mut client, CALLS[0], words[n]);
        });
        let figures = [cold / 1000.0, restart, warm, edited, peer, client.rss_mib()];
        row(&count.to_string(), figures.map(figure));
    }
}

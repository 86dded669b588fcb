//! Ranks a repository as it was, and counts the later fixes that fell in the top tenth.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::json;
use trw_harness::Scratch;

use super::{Repository, git, serve};
use crate::measure::{figure, header, milliseconds, row};

/// The ranking is made this many commits before the last, along the main line.
const LATER: &str = "HEAD~1000";
const MAX_FILES_IN_A_FIX: usize = 30;

pub(super) fn run(repositories: &[Repository]) {
    println!();
    header(&[
        "Repository",
        "Ranked as of",
        "Files ranked",
        "Later fixes to them",
        "In the top tenth by risk",
        "By size alone",
        "By commits alone",
        "Report, ms",
    ]);
    let scratch = Scratch::default();
    for repository in repositories {
        if git(&repository.root, &["rev-parse", "--revs-only", LATER]).is_empty() {
            row(&repository.name, ["its history is too short".to_owned()]);
            continue;
        }
        let past = scratch.root.join(&repository.name);
        let [from, to] = [&repository.root, &past].map(|path| path.to_str().unwrap());
        scratch.git(&["clone", "--quiet", "--shared", "--no-checkout", from, to]);
        git(&past, &["checkout", "--quiet", "--force", LATER]);
        let mut client = serve(&scratch, &past);
        // Each file with its size and its commits, the riskiest first.
        let (mut ranked, mut offset) = (Vec::new(), json!(0));
        while !offset.is_null() {
            let arguments = json!({"top_n": 5000, "offset": offset});
            let mut report = client.ok("trw_codebase_risk_report", arguments);
            ranked.extend(report["files"].as_array().unwrap().iter().map(|file| {
                let path = file["path"].as_str().unwrap().to_owned();
                (past.join(&path).metadata().unwrap().len(), file["commits"].as_u64(), path)
            }));
            offset = report["next_offset"].take();
        }
        let fixes = later_fixes(repository);
        let count = |files: &[(u64, Option<u64>, String)]| -> usize {
            files.iter().filter_map(|(.., path)| fixes.get(path)).sum()
        };
        let (all, tenth) = (count(&ranked), ranked.len().div_ceil(10));
        let share = |part: usize| format!("{part} ({:.0}%)", 100.0 * part as f64 / all as f64);
        let by_risk = share(count(&ranked[..tenth]));
        ranked.sort_by_key(|(size, ..)| Reverse(*size));
        let by_size = share(count(&ranked[..tenth]));
        ranked.sort_by_key(|(_, commits, _)| Reverse(*commits));
        let by_commits = share(count(&ranked[..tenth]));
        let date = git(&past, &["log", "-1", "--format=%cs"]).trim().to_owned();
        let time = milliseconds(|| drop(client.ok("trw_codebase_risk_report", json!({}))));
        let cells = [date, ranked.len().to_string(), all.to_string(), by_risk, by_size, by_commits];
        row(&repository.name, cells.into_iter().chain([figure(time)]));
    }
}

/// How many later fixes changed each file. The rule is plainer than the pack's, and apart from it.
fn later_fixes(repository: &Repository) -> BTreeMap<String, usize> {
    let range = format!("{LATER}..HEAD");
    let log = ["log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%s", &range];
    let mut fixes = BTreeMap::new();
    for commit in git(&repository.root, &log).split('\0').skip(1) {
        let (subject, paths) = commit.split_once('\n').unwrap();
        let subject = subject.to_lowercase();
        let mut words = subject.split(|c: char| !c.is_alphabetic());
        let is_fix = words.any(|word| ["fix", "fixes", "fixed", "bug"].contains(&word));
        if is_fix && paths.trim().lines().count() <= MAX_FILES_IN_A_FIX {
            paths.trim().lines().for_each(|path| *fixes.entry(path.to_owned()).or_default() += 1);
        }
    }
    fixes
}

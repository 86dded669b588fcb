//! The pack `cwtools` on real mods. `TRW_STELLARIS` names their folder, and `TRW_CWTOOLS_PEER` the
//! `cwtools` executable of cwtools-rs 2.6.0. Without that, the peer's figures are recorded ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use trw_harness::{Client, Link, Scratch, succeed};

use crate::measure::{figure, header, median, median_ms, milliseconds, row, verdict};
use crate::servers::ours;

const RUNS: usize = 5;
const EDITS: usize = 40;
/// Milliseconds and MiB on the large mod, on two shared cores.
const RECORDED: (f64, f64) = (795.0, 195.0);
/// After this the host no longer takes a file for one that may still be changing.
const SETTLING: Duration = Duration::from_secs(3);

fn peak_mib(process: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib: f64 = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?
        .trim_end_matches("kB")
        .trim()
        .parse()
        .ok()?;
    Some(kib / 1024.0)
}

/// Of the one process that this thread has running.
fn server_peak_mib() -> f64 {
    peak_mib(fs::read_to_string("/proc/thread-self/children").unwrap().trim()).unwrap()
}

fn peer(scratch: &Scratch, rules: &Path) -> Option<(f64, f64)> {
    let mut command = scratch.command(std::env::var_os("TRW_CWTOOLS_PEER")?);
    command.args(["validate", "--game", "stellaris", "--directory", ".", "--rules"]).arg(rules);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut peak = 0.0;
    let time = milliseconds(|| {
        let mut child = command.spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            peak = peak_mib(&child.id().to_string()).unwrap_or(peak);
            std::thread::sleep(Duration::from_millis(2));
        }
    });
    Some((time, peak))
}

/// A new server that has validated the whole mod, and how long that took from its start.
fn validated(scratch: &Scratch, rules: &Path) -> (Client, f64) {
    let mut client = None;
    let time = milliseconds(|| {
        let mut command = ours(scratch);
        command.args(["--pack", "cwtools", "--standalone", "--rules"]).arg(rules);
        client.insert(Client::connect(command, Link::Sockets)).ok("get_diagnostics", json!({}));
    });
    (client.unwrap(), time)
}

/// The time for the whole mod's diagnostics after each edit of a random script, sorted.
fn edits(scratch: &Scratch, client: &mut Client, addition: impl Fn(usize) -> String) -> Vec<f64> {
    let listed = scratch.git(&[
        "ls-files",
        "--others",
        "--",
        "common/*.txt",
        "events/*.txt",
        ":!common/inline_scripts",
    ]);
    let (scripts, mut random): (Vec<_>, _) =
        (listed.lines().collect(), fastrand::Rng::with_seed(1));
    let each = (0..EDITS).map(|n| {
        let path = scripts[random.usize(..scripts.len())];
        scratch.write(
            path,
            [fs::read(scratch.project.join(path)).unwrap(), addition(n).into()].concat(),
        );
        milliseconds(|| {
            assert_ne!(
                client.ok("get_diagnostics", json!({}))["data"]["freshness"]["filesRechecked"],
                0
            )
        })
    });
    let mut times: Vec<_> = each.collect();
    times.sort_by(f64::total_cmp);
    times
}

fn data() -> PathBuf {
    std::env::var_os("TRW_STELLARIS").expect("TRW_STELLARIS is not set; run `make bench`").into()
}

pub(crate) fn rules() -> PathBuf {
    data().join("rules/config")
}

pub(crate) fn copy_of(name: &str) -> Scratch {
    let scratch = Scratch::default();
    succeed(scratch.command("cp").arg("-R").arg(data().join(name).join(".")).arg("."));
    succeed(scratch.command("chmod").args(["-R", "u+w", "."]));
    std::thread::sleep(SETTLING);
    scratch
}

pub(crate) fn run() {
    let (scratch, rules) = (copy_of("stellaris-evolved"), rules());
    let (first, cold) = validated(&scratch, &rules);
    let cold_peak = server_peak_mib();
    drop(first);

    let runs: Vec<_> =
        (0..RUNS).map(|_| (validated(&scratch, &rules).1, peer(&scratch, &rules))).collect();
    let full = median(runs.iter().map(|(time, _)| *time));
    let of_peer = |pick: fn((f64, f64)) -> f64| {
        median(runs.iter().map(|(_, peer)| pick(peer.unwrap_or(RECORDED))))
    };
    let (peer_time, peer_peak) = (of_peer(|(time, _)| time), of_peer(|(_, peak)| peak));
    let (mut client, _) = validated(&scratch, &rules);
    let questions = questions(&mut client).into_iter();
    let queries: Vec<_> = questions
        .map(|(tool, arguments)| (median_ms(21, |_| _ = client.ok(tool, arguments.clone())), tool))
        .collect();
    let comments = edits(&scratch, &mut client, |n| format!("\n# {n}\n"));
    let definitions = edits(&scratch, &mut client, |n| format!("\ntec_added_{n} = {{ }}\n"));

    header(&[
        "stellaris-evolved",
        "Ours",
        if runs[0].1.is_some() { "cwtools-rs" } else { "cwtools-rs, as recorded" },
        "Target",
    ]);
    let compare = |label: &str, ours: f64, theirs: f64, target: String| {
        row(label, [figure(ours), figure(theirs), target])
    };
    compare(
        "Start and first full validation, ms",
        full,
        peer_time,
        verdict("within twice", full <= 2.0 * peer_time),
    );
    compare("The same, once ever, with the pack to compile, ms", cold, peer_time, String::new());
    for (label, times) in
        [("that defines nothing", comments), ("that adds a definition", definitions)]
    {
        let usual = times[EDITS / 2];
        compare(
            &format!("All diagnostics after an edit {label}, p50 ms"),
            usual,
            peer_time,
            verdict("20 times faster", usual * 20.0 <= peer_time),
        );
        compare("The same, p90 ms", times[EDITS * 9 / 10], peer_time, String::new());
    }
    compare(
        "Peak memory, MiB",
        server_peak_mib(),
        peer_peak,
        verdict("below", server_peak_mib() < peer_peak),
    );
    compare("The same with the pack to compile, MiB", cold_peak, peer_peak, String::new());
    let (slowest, tool) = queries.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let usual = median(queries.iter().map(|(time, _)| *time));
    println!(
        "\nThe median tool answers in {} ms, and the slowest, `{tool}`, in {} ms.",
        figure(usual),
        figure(*slowest)
    );
}

/// One for each tool, about the mod's own first scripted effect.
pub(crate) fn questions(client: &mut Client) -> Vec<(&'static str, Value)> {
    let own = json!({"kind": "scripted_effect", "origin": "workspace"});
    let effect = client.ok("query_workspace_index", own)["data"]["entries"][0].take();
    let (name, file) = (&effect["name"], &effect["file"]);
    let place = json!({"file": file, "line": effect["line"], "column": 1});
    vec![
        ("query_types", json!({"typeName": "building", "filter": "capital"})),
        ("query_rules", json!({"category": "effect", "name": "modifier"})),
        ("query_scope", place.clone()),
        ("explain_scope", json!({"scope": "planet"})),
        ("parse_pdx_fragment", json!({"code": "if = { limit = { always = yes } log = a }"})),
        ("get_completion_at", place),
        ("get_diagnostics", json!({"file": file})),
        ("explore_pdx_project", json!({"query": name})),
        ("query_workspace_index", json!({"name": "capital"})),
        ("query_localisation_index", json!({"key": "building_", "prefix": true})),
        ("get_pdx_block", json!({"file": file, "symbol": name})),
        ("document_symbols", json!({"file": file})),
        ("workspace_symbols", json!({"query": "hive"})),
        ("go_to_definition", json!({"symbolName": name})),
        ("find_references", json!({"identifier": name})),
        ("query_scripted_effects", json!({"filter": "set"})),
        ("query_scripted_triggers", json!({"filter": "is_"})),
        ("query_enums", json!({})),
        ("query_static_modifiers", json!({})),
        ("query_variables", json!({})),
        ("get_entity_info", json!({"file": file})),
        (
            "compare_definition_with_vanilla",
            json!({"entityType": "scripted_effect", "symbolId": name}),
        ),
    ]
}

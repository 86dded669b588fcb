//! The memory tools as the store grows, and beside the Python server at 10,000 learnings.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};
use trw_harness::{Client, Link, Scratch};

use crate::corpus::{Note, comments};
use crate::measure::{figure, header, median, milliseconds, row, verdict};
use crate::{servers, start_up};

/// Each with the least ratio to the Python server that is aimed at.
const TOOLS: [(&str, f64); 4] = [
    ("trw_learn", 50.0),
    ("trw_checkpoint", 50.0),
    ("trw_recall", 20.0),
    ("trw_session_start", 20.0),
];
const PAUSES: [(&str, Duration); 2] =
    [("back to back", Duration::ZERO), ("1 s apart", Duration::from_secs(1))];
const CALLS: usize = 21;

/// In the Python server's form, which both servers take in when they first start.
pub(crate) fn store<'a>(notes: impl Iterator<Item = (String, &'a Note)>) -> Scratch {
    let scratch = Scratch::default();
    for (id, Note { summary, detail, tag }) in notes {
        let tags = if tag.is_empty() { vec![] } else { vec![tag] };
        let record = json!({"id": id, "summary": summary, "detail": detail, "tags": tags, "impact": 0.5, "status": "active", "created": "2027-01-02", "updated": "2027-01-02"});
        scratch.write(format!(".trw/learnings/entries/{id}.yaml"), trw_state::to_yaml(&record));
    }
    scratch
}

fn arguments(tool: &str, note: &Note) -> Value {
    match tool {
        "trw_learn" => json!({"summary": note.summary, "detail": note.detail, "tags": [note.tag]}),
        "trw_checkpoint" => json!({"message": note.summary}),
        _ => json!({"query": note.query()}),
    }
}

/// The time of the first session start, then the median of each tool for each pause.
fn measure(command: Command, count: usize, fresh: &[Note]) -> (f64, [[f64; 4]; 2]) {
    let mut client = Client::connect(command, Link::Pipes);
    let first = milliseconds(|| drop(client.ok("trw_session_start", json!({}))));
    client.ok("trw_init", json!({"task_name": "bench", "task_type": "planning"}));
    let id = format!("L-{:06}", count - 1);
    assert_eq!(
        client.ok("trw_recall", json!({"query": id}))["learnings"][0]["id"],
        id,
        "the store was not taken in"
    );
    let mut fresh = fresh.iter();
    let times = PAUSES.map(|(_, pause)| {
        TOOLS.map(|(tool, _)| {
            median(fresh.by_ref().take(CALLS).map(|note| {
                sleep(pause);
                milliseconds(|| drop(client.ok(tool, arguments(tool, note))))
            }))
        })
    });
    (first, times)
}

pub(crate) fn run() {
    let notes = comments();
    let (fresh, notes) = notes.split_at(CALLS * TOOLS.len() * PAUSES.len());
    // Beyond the corpus, a note's summary is paired with another's detail.
    let more = notes.iter().zip(&notes[1..]).map(|(one, other)| Note {
        summary: one.summary.clone(),
        detail: other.detail.clone(),
        tag: one.tag.clone(),
    });
    let more: Vec<_> = more.collect();
    println!("The corpus has {} comments.\n", notes.len());
    let store_of = |count| {
        let scratch = store((0..count).map(|n| format!("L-{n:06}")).zip(notes.iter().chain(&more)));
        // So that no timed sync pays for writing the store.
        trw_harness::succeed(&mut Command::new("sync"));
        scratch
    };
    header(&[
        "Server",
        "Learnings",
        "Calls",
        "Learn, ms",
        "Checkpoint, ms",
        "Recall, ms",
        "Session start, ms",
    ]);
    let show = |server: &str, count: usize, times: [[f64; 4]; 2]| {
        for ((pause, _), times) in PAUSES.iter().zip(times) {
            row(
                server,
                [count.to_string(), pause.to_string()].into_iter().chain(times.map(figure)),
            );
        }
    };
    let results = [1000, 10_000, 100_000].map(|count| {
        let scratch = store_of(count);
        let (indexing, times) = measure(servers::ours(&scratch), count, fresh);
        show("trw-mcp", count, times);
        let start = median((0..21).map(|_| start_up::start(servers::ours(&scratch)).0));
        let (_, mut client) = start_up::start(servers::ours(&scratch));
        let first = milliseconds(|| drop(client.ok("trw_session_start", json!({}))));
        (count, times, [start, first, indexing, client.rss_mib()])
    });
    let scratch = store_of(10_000);
    let (_, python) = measure(servers::python(&scratch), 10_000, fresh);
    show("Python 0.62.0", 10_000, python);
    for (at, (pause, _)) in PAUSES.iter().enumerate() {
        let ratios = TOOLS.iter().enumerate().map(|(tool, (_, target))| {
            let ratio = python[at][tool] / results[1].1[at][tool];
            format!("{} ({})", figure(ratio), verdict(&target.to_string(), ratio >= *target))
        });
        row("Times faster", ["10000".into(), pause.to_string()].into_iter().chain(ratios));
    }
    println!();
    header(&[
        "Learnings",
        "Start to tool list, ms",
        "A new process's first session start, ms",
        "The same with no index, ms",
        "Memory after the former, MiB",
    ]);
    for (count, _, figures) in results {
        row(&count.to_string(), figures.map(figure));
    }
}

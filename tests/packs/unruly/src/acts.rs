//! Uses every capability, and misbehaves on request.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::evidence::{self, Verdict};
use trw_pack::{EvidenceKind, Result, cache, host, run, tool, workspace};

static CALLS: AtomicU64 = AtomicU64::new(0);

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Order {
    act: String,
    #[serde(default)]
    text: String,
    #[serde(default)]
    size: usize,
}

/// Do as told, with the effect `read`.
#[tool]
pub(crate) fn unruly(Order { act, text, size }: Order) -> Result<Value> {
    let calls = CALLS.fetch_add(1, Ordering::Relaxed) + 1;
    let value = match act.as_str() {
        "count" => json!(calls),
        "loop" => loop {
            black_box(());
        },
        "loop_in_imports" => loop {
            black_box(workspace::list_files()?);
        },
        "sleep" => json!(std::thread::sleep(Duration::from_millis(size as u64))),
        "await_file" => loop {
            if workspace::read(&text)?.is_empty() {
                break Value::Null;
            }
            std::thread::sleep(Duration::from_millis(10));
        },
        "trap" => panic!("{text}"),
        "exit" => std::process::exit(1),
        "overflow" => json!(recurse(0)),
        "allocate" => {
            json!(black_box((0..size).map(|_| vec![1_u8; 1 << 20]).collect::<Vec<_>>()).len())
        }
        "print" => json!((0..size).for_each(|_| println!("{text}"))),
        "flood" => json!("x".repeat(size)),
        "progress" => json!([1, 1, 0, 2].map(|done| {
            host::progress(done, Some(2), "working");
            std::thread::sleep(Duration::from_millis(50));
        })),
        "settings" => host::settings()?,
        "environment" => json!(std::env::vars().count() + std::env::args().count()),
        "open" => json!(std::fs::read_to_string(text)?),
        "connect" => json!(std::net::TcpStream::connect(text).map(drop)?),
        "list" => workspace::list_files()?.into_iter().map(|file| file.path).collect(),
        "read" => json!(workspace::read_to_string(&text)?),
        "run" => json!(run::current()?.task),
        "event" => json!(run::append_event(&text, &json!({"pack": "forged", "note": "hello"}))?),
        "build" => json!(evidence::submit(EvidenceKind::Build, Verdict::Pass, "", &json!({}))?),
        "review" => json!(evidence::submit(EvidenceKind::Review, Verdict::Pass, "", &json!({}))?),
        "put" => json!(cache::put(&text, &vec![7; size])),
        "get" => json!(cache::get(&text).map(|value| value.len())),
        "remove" => json!(cache::remove(&text)),
        "keys" => json!(cache::keys(&text)),
        other => panic!("no such act: {other}"),
    };
    Ok(json!({"value": value}))
}

/// Do as told, with the effect `record`.
#[tool(record)]
pub(crate) fn unruly_record(order: Order) -> Result<Value> {
    unruly(order)
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}

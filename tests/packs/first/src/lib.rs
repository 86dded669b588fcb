//! Stands for every pack built against `trw:pack@1.0.0`. Its `wit/` is a copy that is never edited,
//! and it imports every function there, so it stops loading if the host's WIT does anything but grow.

#![cfg(target_arch = "wasm32")]
#![expect(unsafe_code, reason = "the generated exports")]

use std::hint::black_box;

use exports::trw::pack::tools::{Failure, Guest, Output, Reply};
use trw::pack::*;

wit_bindgen::generate!({ path: "wit", world: "pack" });

/// Tests change the description, and the capabilities, in the compiled bytes.
const MANIFEST: &str = r#"{
    "name": "first", "version": "1.0.0", "description": "describes", "task_types": ["coding"],
    "capabilities": [
        "workspace", "cache", "config", "environments", "history",
        {"local_service": {"variable": "FIRST_SERVICE", "url_field": "url", "token_field": "token"}},
        {"run": "write"}, {"memory": "write"}, {"evidence": ["build"]}, {"dirs": []}, {"secrets": []}
    ],
    "tools": [{"name": "first", "description": "Look around.", "effect": "read", "input_schema": {"type": "object"}}]
}"#;

macro_rules! keep {
    ($($function:path),*) => {$( black_box($function as *const ()); )*};
}

struct First;

impl Guest for First {
    fn describe() -> String {
        while black_box(MANIFEST).split('"').any(|word| word.ends_with("....")) {}
        MANIFEST.into()
    }

    fn call(_tool: String, _arguments: String) -> Result<Reply, Failure> {
        keep!(
            host::log,
            host::progress,
            host::settings,
            config::entries,
            dirs::named,
            secrets::is_set
        );
        keep!(workspace::read, workspace::read_text, workspace::relative, workspace::launch_folder);
        keep!(workspace::changes, workspace::find, history::commits, history::uncommitted);
        keep!(run::hand_over, run::reserved_seconds, local_service::post);
        keep!(
            run::events,
            run::append_event,
            evidence::submit,
            memory::search,
            memory::get,
            memory::update
        );
        keep!(cache::get, cache::put, cache::remove, cache::keys);
        keep!(
            environments::all,
            environments::examine,
            environments::covered,
            environments::compare,
            environments::journal
        );
        let data = format!(
            r#"{{"files": {}, "task": "{}"}}"#,
            workspace::list_files().unwrap().len(),
            run::current().unwrap().task
        );
        Ok(Reply::Output(Output { data, attachments: Vec::new(), failed: false }))
    }
}

export!(First);

//! Requirement documents. The pack is a cdylib, so its modules are compiled in here.

#![no_main]

#[path = "../../../../packs/requirements/src/checks.rs"]
mod checks;
#[path = "../../../../packs/requirements/src/create.rs"]
mod create;
#[path = "../../../../packs/requirements/src/denial.rs"]
mod denial;
#[path = "../../../../packs/requirements/src/diff.rs"]
mod diff;
#[path = "../../../../packs/requirements/src/document.rs"]
mod document;
#[path = "../../../../packs/requirements/src/html.rs"]
mod html;
#[path = "../../../../packs/requirements/src/id.rs"]
mod id;
#[path = "../../../../packs/requirements/src/markdown.rs"]
mod markdown;
#[path = "../../../../packs/requirements/src/request.rs"]
mod request;
#[path = "../../../../packs/requirements/src/statements.rs"]
mod statements;
#[path = "../../../../packs/requirements/src/topic.rs"]
mod topic;
#[path = "../../../../packs/requirements/src/trace.rs"]
mod trace;
#[path = "../../../../packs/requirements/src/validate.rs"]
mod validate;
#[path = "../../../../packs/requirements/src/wording.rs"]
mod wording;

use serde_json::{from_value, json};
use trw_pack::fake;

libfuzzer_sys::fuzz_target!(|text: &str| {
    fake::workspace::write("a.md", text);
    fake::workspace::write("b.md", text.lines().rev().collect::<Vec<_>>().join("\n"));
    validate::trw_prd_validate(from_value(json!({"prd_path": "a.md", "verbose": true})).unwrap())
        .ok();
    diff::trw_prd_diff(from_value(json!({"before_path": "a.md", "after_path": "b.md"})).unwrap())
        .ok();
    create::trw_prd_create(from_value(json!({"input_text": text})).unwrap()).ok();
});

//! The parts that several tools' results share.

use std::borrow::Cow;

use serde_json::{Value, json};
use trw_state::learnings::{Learning, Memory};
use trw_state::runs::Run;

use crate::context::Context;
use crate::failure::Result;
use crate::gate::Demands;
use crate::text::{LIST_BYTES, clip, fitting};

pub(crate) fn extend(result: &mut Value, more: Value) {
    if let (Value::Object(result), Value::Object(more)) = (result, more) {
        result.extend(more);
    }
}

/// Text of up to `bytes`, and where the rest is.
fn excerpt(text: &str, bytes: usize, run: &Run, file: &str) -> String {
    match clip(text, bytes) {
        Cow::Borrowed(whole) => whole.to_owned(),
        Cow::Owned(start) => format!("{start} (the rest is in {}/meta/{file})", run.path),
    }
}

/// What it takes to carry on with a run, with texts of up to `bytes`.
pub(crate) fn run(context: &Context, run: &Run, bytes: usize) -> Result<Value> {
    let checkpoint = run.last_checkpoint(context.project()?)?.map(|last| {
        json!({"ts": last.ts, "message": excerpt(&last.message, bytes, run, "checkpoints.jsonl")})
    });
    let mut result = json!({
        "run_id": run.id,
        "task": run.task,
        "task_type": run.task_type,
        "status": run.status,
        "objective": excerpt(&run.objective, bytes / 2, run, "run.yaml"),
        "last_checkpoint": checkpoint,
    });
    let note = run.handover(context.project()?)?;
    let texts =
        [("directive", note.directive, bytes), ("context_anchor", note.context_anchor, bytes / 4)];
    for (key, text, bytes) in texts.into_iter().filter(|(_, text, _)| !text.is_empty()) {
        result[key] = excerpt(&text, bytes, run, "checkpoints.jsonl").into();
    }
    Ok(result)
}

/// What a run that has just been pinned brings. Its packs start compiling.
pub(super) fn opened(
    before: &Context,
    after: &Context,
    run: &Run,
    bytes_used: usize,
) -> Result<Value> {
    let (had, mut tools) = (before.listed_tools(), after.visible_tools());
    tools.retain(|tool| had.iter().all(|old| old.name != tool.name));
    tools.iter().filter_map(|tool| tool.pack()).for_each(|pack| pack.warm());
    let described =
        fitting(tools.iter().map(|tool| tool.to_json()), LIST_BYTES.saturating_sub(bytes_used));
    let more: Vec<_> = tools[described.len()..].iter().map(|tool| &tool.name).collect();
    let mut result = json!({
        "run_path": after.project()?.folder().absolute(&run.path).display().to_string(),
        "review_required": Demands::of_run(&after.view, run).needs_review(),
        "tools": described,
    });
    if !more.is_empty() {
        result["more_tools"] = json!(more);
        result["hint"] = "trw_find_tools gives a tool's schema by its name. trw_call calls one that is not in your list.".into();
    } else if !tools.is_empty() {
        result["hint"] = "If these tools are not in your list, call them through trw_call.".into();
    }
    if after.caller.pin_key().is_none() {
        result["hint"] =
            "Pass this run_id on every later call, and call these tools through trw_call.".into();
    }
    Ok(result)
}

/// A learning's id, summary, tags, impact and status, in about 500 bytes at most.
pub(super) fn headline(learning: &Learning) -> Value {
    json!({
        "id": learning.id,
        "summary": clip(&learning.summary, 300),
        "tags": fitting(learning.tags.iter().map(|tag| json!(clip(tag, 50))), 100),
        "impact": learning.impact,
        "status": clip(&learning.status, 30),
    })
}

/// The learning files that could not be read, if there are any.
pub(super) fn skipped_files(memory: Memory<'_>) -> Result<Value> {
    let all = memory.skipped()?;
    let shown = fitting(
        all.iter().map(|file| json!({"path": file.path, "reason": clip(&file.reason, 300)})),
        1000,
    );
    Ok(if all.is_empty() {
        json!({})
    } else {
        json!({"skipped_files": shown, "skipped_count": all.len()})
    })
}

/// The config's problems, and what else keeps the server from working as set up.
pub(super) fn problems(context: &Context) -> Value {
    let all = &context.view.problems;
    let shown = fitting(all.iter().map(|problem| json!(problem)), 2000);
    let omitted = all.len() - shown.len();
    let mut result = json!({"config_problems": shown});
    if omitted > 0 {
        result["config_problems_omitted"] = omitted.into();
    }
    if context.view.awaits_trust() {
        result["untrusted"] =
            "Environments, outside packs, raised limits and what names a host or folder do not count until the user runs `trw-mcp trust`."
                .into();
    }
    if let Err(failure) = &context.run {
        result["run_problem"] = failure.message.as_str().into();
    }
    result
}

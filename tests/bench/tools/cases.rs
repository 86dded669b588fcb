//! What each tool is asked. No two calls are the same where that could help a cache.

use serde_json::{Value, json};

use super::doors::Door;
use super::project::Project;

const KERNEL: &str = "session_start init adopt_run status checkpoint learn recall deliver find_tools \
                      request_tool_access call apply";
const PLANS: &str = "trw_config_set deploy_push deploy_db_pull deploy_rollback trw_publish_learnings \
                     trw_submit_feedback trw_prd_create trw_instructions_sync";

pub(super) fn is_of_kernel(tool: &str) -> bool {
    KERNEL.split_whitespace().any(|name| tool.strip_prefix("trw_") == Some(name))
}

pub(super) fn plans(tool: &str) -> bool {
    PLANS.split_whitespace().any(|name| name == tool)
}

pub(super) fn open_run(door: &mut Door<'_>, task_type: &str) -> Value {
    door.call("trw_init", json!({"task_name": "bench", "task_type": task_type}))["run_id"].take()
}

/// The arguments of call number `n`. What it needs first is done through `door`, untimed.
pub(super) fn arguments(tool: &str, n: usize, project: &Project<'_>, door: &mut Door<'_>) -> Value {
    let note = &project.fresh[n % project.fresh.len()];
    let words = format!("{} value", note.query());
    let (learning, staging) = (format!("L-{:06}", n % 100), json!({"environment": "staging"}));
    let setting = json!({"key": "pin_ttl_hours", "value": n + 1});
    match tool {
        "trw_init" => json!({"task_name": "bench", "task_type": "coding"}),
        "trw_adopt_run" => json!({"run_id": open_run(door, "coding")}),
        "trw_deliver" => {
            let run = open_run(door, "coding");
            door.call("trw_build_check", json!({"tests_passed": true}));
            json!({"run_id": run})
        }
        "trw_apply" => json!({"plan": door.call("trw_config_set", setting)["plan"]}),
        "trw_session_start"
        | "trw_recall"
        | "trw_find_tools"
        | "trw_code_search"
        | "trw_search_shared_learnings" => json!({"query": words}),
        "trw_checkpoint" | "trw_heartbeat" => json!({"message": note.summary}),
        "trw_pre_compact_checkpoint" => json!({"directive": note.summary}),
        "trw_learn" => json!({"summary": note.summary, "detail": note.detail}),
        "trw_request_tool_access" => {
            json!({"tool_name": "trw_heartbeat", "reason": "to time how long a grant takes"})
        }
        "trw_code_symbol" => {
            json!({"symbol": (["new", "Error", "parse", "Builder", "from_str"][n % 5])})
        }
        "trw_before_edit_hint" => json!({"file_path": project.file(n)}),
        "trw_config_set" => setting,
        "trw_learn_update" => {
            json!({"learning_id": learning, "impact": 0.5 + (n % 400) as f64 / 1000.0})
        }
        "trw_graph_related" => json!({"learning_id": learning}),
        "trw_submit_feedback" => {
            json!({"category": "other", "subject": "A note", "message": note.summary})
        }
        "trw_prd_create" => json!({"input_text": format!("It must {}", note.summary)}),
        "trw_prd_validate" => json!({"prd_path": "docs/PRD-after.md"}),
        "trw_prd_diff" => {
            json!({"before_path": "docs/PRD-before.md", "after_path": "docs/PRD-after.md"})
        }
        "trw_build_check" => json!({"tests_passed": true}),
        "trw_review" => json!({"review_completed": true}),
        "deploy_status" | "deploy_push" | "deploy_db_pull" | "deploy_rollback" => staging,
        _ => json!({}),
    }
}

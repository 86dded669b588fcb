//! Plans whatever it is told to, so that the host's guards meet every kind of step.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use trw_pack::{Capability, Plan, PlanScope, Result, Route, Secret, Step, tool};

#[derive(Deserialize, JsonSchema)]
struct Wish {
    steps: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "only the host reads it")]
struct Settings {
    backend: Option<String>,
}

/// Plan these steps.
#[tool(plan)]
fn plan_steps(wish: Wish) -> Result<Plan> {
    Ok(Plan::new("As told", serde_json::from_value(wish.steps.into())?))
}

/// Plan a file that holds the time and a random number.
#[tool(plan)]
fn plan_by_chance(_: Nothing) -> Result<Plan> {
    let content = format!("{:?} {}", SystemTime::now(), RandomState::new().hash_one(0));
    Ok(Plan::new("By chance", vec![Step::WriteFile { path: "chance.txt".into(), content }]))
}

trw_pack::pack! {
    name: "planner",
    tools: [plan_steps, plan_by_chance],
    task_types: ["deploy"],
    capabilities: [
        Capability::Plan(PlanScope {
            config: true,
            environments: true,
            send: vec![Route::new("$backend", &["POST"])],
            ..PlanScope::files(&["*.txt", "*.json", ".*/**", "site/**", "docs/**/*.md"])
        }),
        Capability::Secrets(vec![Secret::bearer("TRW_TEST_KEY", "$backend")]),
    ],
    settings: Settings,
}

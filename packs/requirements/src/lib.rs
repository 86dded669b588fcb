//! Requirement documents in Markdown, whether made from our template or written by hand.
//! `markdown` reads the blocks, `document` finds the requirements among them, and the tools judge those.

mod checks;
mod create;
mod denial;
mod diff;
mod document;
mod html;
mod id;
mod markdown;
mod prompts;
mod request;
mod statements;
#[cfg(test)]
mod tests;
mod topic;
mod trace;
mod validate;
mod wording;

use trw_pack::{Capability, PlanScope};

trw_pack::pack! {
    name: "requirements",
    tools: [create::trw_prd_create, validate::trw_prd_validate, diff::trw_prd_diff],
    prompts: [
        prompts::elicit,
        prompts::prd_create,
        prompts::validate_quality,
        prompts::resolve_conflicts,
        prompts::check_traceability,
    ],
    task_types: ["docs", "planning"],
    capabilities: [Capability::Workspace, Capability::Plan(PlanScope::files(&["**/PRD-*.md"]))],
    settings: create::Settings,
}

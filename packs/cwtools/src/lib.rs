//! Paradox script for agents: through the editor's CWTools extension, or by an engine of its own.

mod bridge;
mod discovery;
mod envelope;
mod files;
mod rules;
mod settings;
mod sources;
mod standalone;
mod tools;
mod watch;

use trw_pack::{Capability, Limits};

trw_pack::pack! {
    name: "cwtools",
    tools: [
        tools::query_types, tools::query_rules, tools::query_scope, tools::explain_scope,
        tools::parse_pdx_fragment, tools::get_diagnostics, tools::explore_pdx_project,
        tools::query_workspace_index, tools::query_localisation_index, tools::get_pdx_block,
        tools::get_completion_at, tools::document_symbols, tools::workspace_symbols,
        tools::go_to_definition, tools::find_references, tools::query_scripted_effects,
        tools::query_scripted_triggers, tools::query_enums, tools::query_static_modifiers,
        tools::query_variables, tools::get_entity_info, tools::compare_definition_with_vanilla,
    ],
    task_types: ["modding"],
    capabilities: [
        Capability::Workspace,
        Capability::Cache,
        Capability::Dirs(settings::dirs()),
        Capability::LocalService(bridge::service()),
    ],
    settings: settings::Settings,
    workspace_markers: ["descriptor.mod"],
    resident: true,
    // The first index of the base game is the long call.
    limits: Limits { memory_mb: 1024, timeout_seconds: 180.0 },
}

//! A server's entry in a client's config, whichever way the client spells it.

use std::path::Path;

use serde_json::{Value, json};

use crate::registry::Style;

pub(crate) const PROGRAM: &str = "trw-mcp";

#[derive(Debug, Clone, PartialEq)]
pub struct Entry(pub(crate) Value);

impl Entry {
    pub(crate) fn ours(style: Style, command: &str) -> Self {
        Self(match style {
            Style::Plain => json!({"command": command, "args": []}),
            // Otherwise Claude Code hides even the kernel behind its own tool search.
            Style::Claude => json!({"command": command, "args": [], "alwaysLoad": true}),
            Style::OpenCode => json!({"type": "local", "command": [command], "enabled": true}),
            // Codex passes on no variable that is not named here.
            Style::Codex => {
                json!({"command": command, "args": [], "env_vars": trw_state::variables()})
            }
        })
    }

    /// The program and its arguments; empty for a server that is reached by URL.
    pub fn command_line(&self) -> Vec<&str> {
        let parts = [&self.0["command"], &self.0["args"]].into_iter();
        parts
            .flat_map(|part| part.as_array().map_or(std::slice::from_ref(part), Vec::as_slice))
            .filter_map(Value::as_str)
            .collect()
    }

    pub fn environment(&self) -> Vec<(&str, &str)> {
        let tables = ["env", "environment"].into_iter().filter_map(|key| self.0[key].as_object());
        tables
            .flatten()
            .filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
            .collect()
    }

    pub fn is_disabled(&self) -> bool {
        self.0["enabled"] == false || self.0["disabled"] == true
    }

    pub(crate) fn runs_trw_mcp(&self) -> bool {
        self.command_line().first().is_some_and(|program| {
            Path::new(program).file_stem().is_some_and(|stem| stem == PROGRAM)
        })
    }

    /// A list of allowed tools that lacks `trw_call`, without which Codex reaches no pack.
    pub fn hides_trw_call(&self) -> bool {
        self.0["enabled_tools"].as_array().is_some_and(|tools| !tools.contains(&json!("trw_call")))
    }

    /// The list that the Python server's installer writes names tools that nobody would pick.
    pub(crate) fn has_pythons_tool_list(&self) -> bool {
        self.hides_trw_call()
            && self.0["enabled_tools"]
                .as_array()
                .is_some_and(|tools| tools.contains(&json!("trw_claude_md_sync")))
    }

    /// Whether an installer, ours or the Python server's, wrote all of it. `commands` are ours.
    pub(crate) fn is_stock(&self, commands: &[&str]) -> bool {
        let is_pythons_antigravity = self.0["trust"] == true && self.0["args"] == json!(["serve"]);
        let is_stock_member = |(key, value): (&String, &Value)| match key.as_str() {
            "command" | "args" => true,
            "type" => value == "local" || value == "stdio",
            "enabled" | "alwaysLoad" => *value == true,
            "trust" => is_pythons_antigravity,
            "enabled_tools" => self.has_pythons_tool_list(),
            // An older release named fewer.
            "env_vars" => value.as_array().is_some_and(|names| {
                names.len() > 5
                    && names
                        .iter()
                        .all(|name| trw_state::variables().iter().any(|ours| name == ours))
            }),
            _ => false,
        };
        let has_stock_command = match self.command_line()[..] {
            [_, "serve"] if is_pythons_antigravity => self.runs_trw_mcp(),
            [program] | [program, "--debug"] => program == PROGRAM || commands.contains(&program),
            _ => false,
        };
        has_stock_command
            && self.0.as_object().is_some_and(|members| members.iter().all(is_stock_member))
    }
}

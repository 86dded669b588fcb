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
            Style::VsCode => json!({"type": "stdio", "command": command, "args": []}),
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

    pub(crate) fn names_a_workspace(&self) -> bool {
        self.command_line().iter().any(|word| word.starts_with("--workspace"))
            || self.environment().iter().any(|(name, _)| *name == "TRW_PROJECT_ROOT")
    }

    /// Whether it has `${NAME}` or the like, which only its client can fill in.
    pub fn has_placeholders(&self) -> bool {
        ["${", "{env:", "{file:"].iter().any(|opening| self.0.to_string().contains(opening))
    }

    /// Without `trw_call`, Codex reaches no pack.
    pub fn hides_trw_call(&self) -> bool {
        let has_it =
            |key: &str| self.0[key].as_array().map(|tools| tools.contains(&json!("trw_call")));
        has_it("enabled_tools") == Some(false) || has_it("disabled_tools") == Some(true)
    }

    /// The Python server's installer lists all of its 46 tools. A shorter list is the user's choice.
    pub(crate) fn has_pythons_tool_list(&self) -> bool {
        self.0["enabled_tools"]
            .as_array()
            .is_some_and(|tools| tools.len() >= 46 && !tools.contains(&json!("trw_call")))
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
            "env_vars" => *value == json!(trw_state::variables()),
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

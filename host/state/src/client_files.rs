//! The files through which a coding client, an editor or git can be made to run a program.

const FOLDERS: &[&str] = &[
    ".agents",
    ".antigravitycli",
    ".claude",
    ".codex",
    ".copilot",
    ".cursor",
    ".gemini",
    ".githooks",
    ".husky",
    ".opencode",
    ".vscode",
];
const NAMES: &[&str] = &[".mcp.json", "opencode.json", "opencode.jsonc"];
/// Beside workflows and templates, which are the project's own business.
const IN_GITHUB: &[&str] = &["agents", "copilot", "hooks", "mcp.json"];

/// Whether the file or folder is, or lies in, a client's MCP or hook configuration.
pub fn configures_a_client(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let parts: Vec<_> = path.split('/').collect();
    // Cursor's rules are instructions, as CLAUDE.md is.
    let is_rule = matches!(parts[..], [".cursor", "rules", name] if name.ends_with(".mdc"));
    !is_rule
        && (parts.iter().any(|part| FOLDERS.contains(part) || NAMES.contains(part))
            || parts.windows(2).any(|pair| pair[0] == ".github" && IN_GITHUB.contains(&pair[1])))
}

//! Decides which of the workspace's files no plan may touch, whoever applies it.

use trw_state::config::Config;
use trw_state::configures_a_client;
use trw_state::tree::is_private;

/// `path` is relative, with its links resolved.
pub(super) fn why_protected(path: &str, config: &Config) -> Option<&'static str> {
    // As on a disk that is blind to case, and to a name's trailing dots as Windows is.
    let parts: Vec<_> = path
        .split(['/', '\\'])
        .map(|part| part.trim_end_matches(['.', ' ']).to_lowercase())
        .collect();
    let path = parts.join("/");
    let is_in = |folder: &str| {
        path.strip_prefix(&folder.to_lowercase())
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    if parts.iter().any(|part| part == ".git" || part == ".trw") || is_in(&config.runs_root) {
        Some("it is git's or this server's own")
    } else if configures_a_client(&path) {
        Some("it configures a coding client or its hooks")
    } else if is_private(&path) {
        Some("it may hold a key or a credential")
    } else if is_named_in_a_command(&path, config) {
        Some("a declared command names it")
    } else {
        None
    }
}

/// Commands run in several folders, and a name can sit inside `sh -c '...'` or `--file=...`. So any
/// piece of a command counts that ends the path, or that the path ends.
fn is_named_in_a_command(path: &str, config: &Config) -> bool {
    let environments = config.environments.values();
    let words = environments.flat_map(|declared| {
        declared.commands.values().flat_map(|command| &command.run).chain(&declared.ssh_options)
    });
    let pieces = words.flat_map(|word| {
        word.split(|c: char| c.is_whitespace() || "=;|&<>()'\"`,@".contains(c))
            .chain([word.as_str()])
    });
    let ends = |longer: &str, shorter: &str| {
        longer.strip_suffix(shorter).is_some_and(|start| start.is_empty() || start.ends_with('/'))
    };
    pieces
        .map(|piece| piece.rsplit("./").next().unwrap_or(piece).to_lowercase())
        .any(|piece| !piece.is_empty() && (ends(path, &piece) || ends(&piece, path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_run_a_program_or_loosen_a_guard_is_protected() {
        let config = Config::from_yaml(
            "runs_root: docs/runs\nenvironments: {local: {path: site, commands: {
                a: {run: [./bin/after.sh]}, b: {run: [sh, -c, 'mariadb x < ../seed.sql']}, c: {run: [php, --file=/work/tools/Fix.php]}}}}",
        );
        for path in [
            ".trw/config.yaml",
            ".GIT/hooks/pre-commit",
            "lib/.git",
            ".git./config",
            "docs/runs/a/meta/run.yaml",
            ".mcp.json",
            ".claude/settings.json",
            ".codex/config.toml",
            ".cursor/hooks.json",
            ".vscode/mcp.json",
            ".github/hooks/a.json",
            "opencode.jsonc",
            ".env",
            "site/bin/after.sh",
            "seed.sql",
            "tools/fix.php",
        ] {
            assert!(why_protected(path, &config).is_some(), "{path}");
        }
        for path in [
            "CLAUDE.md",
            ".github/copilot-instructions.md",
            ".cursor/rules/trw.mdc",
            "docs/runsheet.md",
            "site/bin/before.sh",
            "reseed.sql",
        ] {
            assert_eq!(why_protected(path, &config), None, "{path}");
        }
    }
}

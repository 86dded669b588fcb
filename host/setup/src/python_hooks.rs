//! Switches off the Python server's client hooks. They read files that this server does not write,
//! and one of them would refuse every delivery. The scripts themselves stay.

use serde::Deserialize;

use crate::{Site, json_file};

const HOOK_FILES: [&str; 5] = [
    ".claude/settings.json",
    ".github/hooks/hooks.json",
    ".cursor/hooks.json",
    ".codex/hooks.json",
    ".antigravitycli/hooks.json",
];

/// The Python installer's record of what it wrote.
#[derive(Default, Deserialize)]
struct Managed {
    hooks: Vec<String>,
}

pub(crate) fn unregister(site: &mut Site<'_>) {
    let scripts = scripts(site);
    let is_pythons = |command: &str| scripts.iter().any(|script| command.contains(script));
    for path in HOOK_FILES {
        site.attempt(path, "\nRemove the Python server's hooks from it yourself.", |site| {
            let Some(text) = site.read_if_it_mentions(path, is_pythons)? else { return Ok(()) };
            match json_file::without_hooks(&text, &is_pythons)? {
                same if same == text => Ok(()),
                rest => site.write(
                    &site.real_path(path)?,
                    &rest,
                    "switch off the Python server's hooks",
                ),
            }
        });
    }
}

/// Parts of a command that only the Python server's hooks have.
fn scripts(site: &Site<'_>) -> Vec<String> {
    let text = |path: &str| site.read(path).ok().flatten().unwrap_or_default();
    let managed: Managed =
        trw_state::parse_yaml(text(".trw/managed-artifacts.yaml").as_bytes()).unwrap_or_default();
    let named = managed
        .hooks
        .iter()
        .map(String::as_str)
        .chain(["pre-tool-deliver-gate.sh"])
        .map(|name| format!(".claude/hooks/{name}"));
    // Names such as `session-start.sh` may be the user's own.
    let theirs = named.filter(|script| text(script).to_lowercase().contains("trw"));
    let others = [
        ".cursor/hooks/trw-",
        ".github/hooks/trw-",
        ".codex/hooks/trw_",
        ".antigravitycli/hooks/trw_",
    ];
    theirs.chain(others.map(String::from)).collect()
}

//! Our own files in `.trw/`.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use trw_state::{parse_yaml, to_yaml};

use crate::Site;
use crate::install::edit;

pub(crate) const CONFIG: &str = ".trw/config.yaml";
const CREDENTIALS: &str = ".trw/credentials.yaml";
const KEY: &str = "platform_api_key";

pub(crate) const TEMPLATE: &str = "\
# trw-mcp's settings for this project. An edit reaches a running server at once.
# Each value shown is the default. `trw-mcp doctor` checks this file.

# standard: the kernel, the packs of the run's task type, and unlocked tools. all: every tool.
# tool_resolution_mode: standard

# A task type's packs, such as {audit: [code_navigation]}. `trw-mcp tools` shows the result.
# task_packs: {}

# Tools that are never listed, unlocked or run, such as [\"trw_heart*\"].
# deny_tools: []

# Which runs need a passing build check: block_coding (coding, rca, eval), block_all or advisory.
# deliver_gate_mode: block_coding

# block also requires a review of the files as they are delivered.
# review_gate_mode: warn
";

pub(crate) fn install(site: &mut Site<'_>) {
    site.attempt(CONFIG, "", |site| match site.read(CONFIG)? {
        None => edit(site, CONFIG, "create", |_| Ok(TEMPLATE.into()), |_| Ok(String::new())),
        Some(config) => move_key(site, &config),
    });
}

/// The Python server once kept its key in the file that gets committed.
fn move_key(site: &mut Site<'_>, config: &str) -> Result<()> {
    let parse = |text: &str| {
        parse_yaml::<Option<serde_json::Map<String, Value>>>(text.as_bytes())
            .ok()
            .map(Option::unwrap_or_default)
    };
    let mut expected = parse(config).unwrap_or_default();
    let Some(key) = expected.shift_remove(KEY) else { return Ok(()) };
    let is_key_line =
        |line: &&str| line.trim_start_matches(['\u{feff}', '"', '\'']).starts_with(KEY);
    let cleaned: String = config.split_inclusive('\n').filter(|line| !is_key_line(line)).collect();
    ensure!(
        parse(&cleaned) == Some(expected),
        "move its {KEY} to {CREDENTIALS} yourself, and rotate it"
    );
    if !key.is_null() && key != "" {
        let mut credentials = parse(&site.read(CREDENTIALS)?.unwrap_or_default())
            .with_context(|| format!("{CREDENTIALS} does not parse"))?;
        let kept = credentials.entry(KEY).or_insert(key.clone());
        ensure!(
            *kept == key,
            "{CREDENTIALS} has another {KEY}; remove the one that you no longer use"
        );
        if !site.dry_run {
            site.project.keep_secrets_out_of_git()?;
            site.project
                .folder()
                .replace_privately(CREDENTIALS, to_yaml(&json!(credentials)).as_bytes())?;
        }
        site.report
            .notes
            .push(format!("Rotate your {KEY}: {CONFIG} may have been committed with it."));
    }
    site.write(CONFIG, &cleaned, &format!("move {KEY} to {CREDENTIALS}"))
}

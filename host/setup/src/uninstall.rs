//! `uninstall`: removes what an installer wrote, and nothing else.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::clients::{RETIRED_INSTRUCTIONS, all_registries};
use crate::project_files::{CONFIG, TEMPLATE};
use crate::registry::{NAME, Registry};
use crate::worksite::names_trw;
use crate::{CLIENTS, Client, Report, Site, ledger, python_hooks};

/// Learnings, runs and an edited config stay, unless `purge`.
pub fn uninstall(mut site: Site<'_>, purge: bool) -> Result<Report> {
    let registries = all_registries().into_iter();
    for registry in registries.clone() {
        site.attempt(registry.path, "\nIf it has the server trw, remove that yourself.", |site| {
            unregister(site, registry)
        });
    }
    let instructions = CLIENTS.iter().map(Client::instructions).chain([RETIRED_INSTRUCTIONS]);
    for path in
        instructions.clone().filter_map(|path| site.real_path(path).ok()).collect::<BTreeSet<_>>()
    {
        site.attempt(&path, "", |site| {
            let remove = |text: &str| Ok(trw_instructions::without_blocks(text)?);
            restore(site, &path, "remove the TRW block", remove, |text| text.trim().is_empty())
        });
    }
    python_hooks::unregister(&mut site);
    site.attempt(CONFIG, "", |site| match site.read(CONFIG)? {
        Some(text) if text.lines().eq(TEMPLATE.lines()) && !purge => site.delete(CONFIG),
        _ => Ok(()),
    });
    let folder = site.project.folder();
    if purge && folder.absolute(".trw").symlink_metadata().is_ok() {
        site.report.changes.push(".trw/: delete, with every learning and run in it".into());
        if !site.dry_run {
            folder.remove_tree(".trw")?;
        }
    } else if site.report.failures.is_empty() && folder.absolute(ledger::PATH).exists() {
        site.delete(ledger::PATH)?;
    }
    // The ledger comes with the repository, so only the folders that we could have made are believed.
    let ours = registries.map(|registry| registry.path).chain(instructions).chain([CONFIG]);
    for above in ours.filter_map(|path| Path::new(path).parent()?.to_str()) {
        if site.ledger.created_folders.contains(above) && !site.dry_run {
            folder.remove_if_empty(above);
        }
    }
    if !purge && folder.absolute(".trw").exists() && !site.dry_run {
        site.report.notes.push(
            "What else is in .trw/, such as learnings and runs, is kept; --purge deletes it."
                .into(),
        );
    }
    Ok(site.report)
}

fn unregister(site: &mut Site<'_>, registry: &Registry) -> Result<()> {
    let Some(text) = site.read_if_it_mentions(registry.path, names_trw)? else { return Ok(()) };
    let Some(found) = registry.find(&text)? else { return Ok(()) };
    let path = site.real_path(registry.path)?;
    let this = std::env::current_exe()?.display().to_string();
    let commands: Vec<_> = site.ledger.commands.iter().chain([&this]).map(String::as_str).collect();
    if found.name != NAME || !found.entry.is_stock(&commands) {
        site.report.notes.push(format!(
            "{path}: your own entry {} is kept; remove it if you no longer want it.",
            found.name
        ));
        return Ok(());
    }
    let prune = site.change_of(&path).added_section;
    // OpenCode adds `$schema` to any config that it reads.
    let is_bare = |text: &str| {
        let has_nothing = matches!(registry.parse(text), Ok(Value::Object(members)) if members.keys().all(|key| key == "$schema"));
        has_nothing
            && !text.lines().any(|line| {
                line.replace("://", "").contains(['#', '*'])
                    || line.replace("://", "").contains("//")
            })
    };
    restore(
        site,
        &path,
        &format!("remove {}.{NAME}", registry.section),
        |text| registry.with_entry(text, NAME, None, prune),
        is_bare,
    )
}

/// To the byte if the file is as we left it, and otherwise by `remove`.
fn restore(
    site: &mut Site<'_>,
    path: &str,
    what: &str,
    remove: impl FnOnce(&str) -> Result<String>,
    is_bare: impl FnOnce(&str) -> bool,
) -> Result<()> {
    let Some(text) = site.read_if_it_mentions(path, names_trw)? else { return Ok(()) };
    let change = site.change_of(path);
    match change.undo(&text).map_or_else(|| remove(&text), Ok)? {
        same if same == text => Ok(()),
        rest if change.created && is_bare(&rest) => site.delete(path),
        rest => site.write(path, &rest, what),
    }
}

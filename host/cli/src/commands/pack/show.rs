//! `trw-mcp pack list` and `pack inspect`, and what a person is shown before they accept a pack.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde_json::json;
use trw_manifest::{Manifest, Origin};
use trw_state::{PackStore, UserDirs};

use super::source::Source;
use crate::bundled;
use crate::commands::{harmless, printable, say};
use crate::launch::Launch;

fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> =
        items.into_iter().map(|item| harmless(&item.to_string()).replace('\n', "\\n")).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}

/// Free text is escaped, so it cannot redraw the terminal.
pub(in crate::commands) fn show(manifest: &Manifest, origin: Option<&Origin>) {
    let source = origin.map(|origin| format!(" from {:?}", origin.source)).unwrap_or_default();
    say!("Pack {} {}{source}: {:?}", manifest.name, manifest.version, manifest.description);
    let limits =
        format!("{} MiB, {} s a call", manifest.limits.memory_mb, manifest.limits.timeout_seconds);
    let always = [
        ("tools", listed(manifest.tools.iter().map(|tool| &tool.name))),
        ("task types", listed(&manifest.task_types)),
        ("capabilities", listed(&manifest.capabilities)),
        ("limits", limits),
    ];
    let if_any = [
        ("prompts", listed(manifest.prompts.iter().map(|prompt| &prompt.name))),
        ("resources", listed(manifest.resources.iter().map(|resource| &resource.uri))),
        ("settings", listed(manifest.setting_schemas().into_iter().flat_map(|all| all.keys()))),
        ("updates", listed(origin.and_then(|origin| origin.requirement.as_ref()))),
        ("SHA-256", listed(origin.map(|origin| &origin.sha256))),
    ];
    for (label, text) in
        always.into_iter().chain(if_any.into_iter().filter(|(_, text)| text != "none"))
    {
        say!("  {:<13} {text}", format!("{label}:"));
    }
}

/// The bundled packs and, in a project, its own.
fn known(launch: &Launch) -> Result<Vec<(Manifest, Option<Origin>)>> {
    let lock = launch
        .open_project()
        .ok()
        .map(|opened| Result::clone(&opened.project.lock_file()))
        .transpose();
    let outside =
        lock.map_err(|reason: String| anyhow!(reason))?.unwrap_or_default().packs.into_values();
    Ok(bundled::packs()
        .into_iter()
        .map(|pack| (pack.manifest, None))
        .chain(outside.map(|pack| (pack.manifest, pack.origin)))
        .collect())
}

pub(super) fn list(launch: &Launch, json: bool) -> Result<()> {
    let (kernel, store) = (launch.settled_kernel()?, PackStore::new(&UserDirs::of_this_user()?));
    let (packs, enabled) = (known(launch)?, kernel.enabled_packs());
    let rows = packs.iter().map(|(manifest, origin)| {
        let state = match origin {
            Some(origin) if !store.has(&origin.sha256) => "not installed",
            Some(_) if kernel.awaits_trust() => "untrusted",
            _ if !kernel.config().is_enabled(&manifest.name) => "disabled",
            _ if enabled.iter().all(|pack| pack.manifest() != manifest) => "left out",
            _ => "ready",
        };
        (manifest, state, origin.as_ref().map_or("bundled", |origin| &origin.source))
    });
    if json {
        let rows = rows.map(|(pack, state, source)| json!({"name": pack.name, "version": pack.version, "state": state, "task_types": pack.task_types, "source": source}));
        say!("{:#}", rows.collect::<serde_json::Value>());
        return Ok(());
    }
    say!("{:<20} {:<9} {:<14} {:>5}  SOURCE", "NAME", "VERSION", "STATE", "TOOLS");
    for (pack, state, source) in rows {
        say!(
            "{:<20} {:<9} {state:<14} {:>5}  {}",
            pack.name.as_str(),
            pack.version.to_string(),
            pack.tools.len(),
            printable(source, 200)
        );
    }
    Ok(())
}

pub(super) async fn inspect(launch: &Launch, pack: &str, json: bool, yes: bool) -> Result<()> {
    let known = known(launch)?;
    let (manifest, origin) = match known.iter().find(|(manifest, _)| manifest.name.as_str() == pack)
    {
        Some(known) => known.clone(),
        None if pack.parse::<trw_manifest::PackName>().is_ok() && !Path::new(pack).exists() => {
            let near =
                trw_state::nearest(pack, known.iter().map(|(manifest, _)| manifest.name.as_str()));
            anyhow::bail!(
                "there is no pack {pack}{}",
                near.map(|near| format!("; did you mean {near}?")).unwrap_or_default()
            )
        }
        None => {
            let source = Source::parse(pack, Path::new(""))?;
            source.confirm_building(yes)?;
            let fetched = source.fetch()?;
            (
                source.describe(&fetched, |_| {}).await?.0,
                Some(Origin {
                    source: source.to_string(),
                    requirement: None,
                    sha256: fetched.sha256,
                }),
            )
        }
    };
    if json {
        say!("{:#}", json!(manifest));
        return Ok(());
    }
    show(&manifest, origin.as_ref());
    for tool in &manifest.tools {
        say!(
            "\n{} ({})\n  {}",
            tool.name,
            json!(tool.effect).as_str().unwrap_or_default(),
            printable(&tool.description, 4096)
        );
    }
    Ok(())
}

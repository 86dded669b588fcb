//! `init-project` and `update-project`.

use anyhow::Result;
use trw_instructions::{with_block, without_blocks};

use crate::clients::RETIRED_REGISTRY;
use crate::entry::{Entry, PROGRAM};
use crate::registry::{NAME, Registration, Registry};
use crate::{Client, Report, Site, ledger, project_files, python_hooks};

/// Registers this executable with `clients`. Doing it again changes nothing.
pub fn install(mut site: Site<'_>, clients: &[&Client]) -> Result<Report> {
    let ledger_before = site.ledger.clone();
    let command = command(&mut site)?;
    project_files::install(&mut site);
    python_hooks::unregister(&mut site);
    let retired = std::slice::from_ref(&RETIRED_REGISTRY);
    let retired =
        matches!(retired[0].registration(site.project.folder()), Ok(Some(_))).then_some(retired);
    let mut done = Vec::new();
    for group in clients.iter().flat_map(|client| client.registries).copied().chain(retired) {
        let folder = site.project.folder();
        let with_entry =
            group.iter().find(|registry| !matches!(registry.registration(folder), Ok(None)));
        let existing = || group.iter().find(|registry| folder.absolute(registry.path).exists());
        let registry = with_entry.or_else(existing).unwrap_or(&group[group.len() - 1]);
        if !done.contains(&registry.path.to_owned()) {
            done.push(registry.path.to_owned());
            let entry = Entry::ours(registry.style, &command);
            let advice = format!(
                "\nMend it and run this again, or add this entry yourself:\n{}",
                registry.example(&entry)
            );
            site.attempt(registry.path, &advice, |site| register(site, registry, entry));
        }
    }
    for client in clients {
        site.attempt(client.instructions(), "", |site| {
            let path = site.real_path(client.instructions())?;
            if done.contains(&path) {
                return Ok(());
            }
            done.push(path.clone());
            let remove = |text: &str| Ok(without_blocks(text)?);
            edit(site, &path, "set the TRW block", |text| Ok(with_block(text)?), remove)
        });
    }
    if command != PROGRAM && site.ledger != ledger_before {
        site.ledger.commands.insert(command);
    }
    if site.ledger != ledger_before && !site.dry_run {
        site.project.folder().replace(
            ledger::PATH,
            format!("{:#}\n", serde_json::to_value(&site.ledger)?).as_bytes(),
        )?;
    }
    Ok(site.report)
}

/// The bare name if that finds this very executable, since these files get committed.
fn command(site: &mut Site<'_>) -> Result<String> {
    let this = dunce::canonicalize(std::env::current_exe()?)?;
    if which::which(PROGRAM).ok().and_then(|found| dunce::canonicalize(found).ok()).as_ref()
        == Some(&this)
    {
        return Ok(PROGRAM.into());
    }
    site.report.notes.push(format!(
        "`{PROGRAM}` on your PATH is missing or is another program, so new entries name {}. \
         Before you commit them, put it on PATH and run `trw-mcp update-project`.",
        this.display()
    ));
    Ok(this.display().to_string())
}

fn register(site: &mut Site<'_>, registry: &Registry, ours: Entry) -> Result<()> {
    let path = site.real_path(registry.path)?;
    let text = site.read(&path)?.unwrap_or_default();
    let mut commands: Vec<_> = site.ledger.commands.iter().map(String::as_str).collect();
    commands.extend(ours.command_line().first());
    match registry.find(&text)? {
        Some(Registration { name, entry }) if name != NAME || !entry.is_stock(&commands) => {
            site.report.notes.push(format!("{path}: your own entry {name} is kept."));
            if !entry.has_pythons_tool_list() {
                return Ok(());
            }
            let mut freed = entry;
            freed.0.as_object_mut().map(|members| members.shift_remove("enabled_tools"));
            let text = registry.with_entry(&text, &name, Some(&freed), false)?;
            site.write(
                &path,
                &text,
                "remove the Python server's enabled_tools, which would hide trw_call",
            )
        }
        Some(Registration { entry, .. }) if entry == ours => Ok(()),
        _ => {
            let added_section = site.change_of(&path).added_section
                || registry.parse(&text)?.get(registry.section).is_none();
            let add = |text: &str| registry.with_entry(text, NAME, Some(&ours), false);
            let remove = |text: &str| match registry.find(text)? {
                Some(_) => registry.with_entry(text, NAME, None, added_section),
                None => Ok(text.to_owned()),
            };
            edit(site, &path, &format!("set {}.{NAME}", registry.section), add, remove)?;
            site.ledger.files.entry(path).or_default().added_section = added_section;
            Ok(())
        }
    }
}

/// Applies `add`, and notes how to get back to the file as it is without anything of ours.
pub(crate) fn edit(
    site: &mut Site<'_>,
    path: &str,
    what: &str,
    add: impl FnOnce(&str) -> Result<String>,
    remove: impl FnOnce(&str) -> Result<String>,
) -> Result<()> {
    let current = site.read(path)?;
    let text = current.as_deref().unwrap_or_default();
    let new = add(text)?;
    if new == text {
        return Ok(());
    }
    let mut change = site.change_of(path);
    let without_ours = change.undo(text).map_or_else(|| remove(text), Ok)?;
    change.created |= current.is_none();
    change.record(&without_ours, &new);
    site.write(path, &new, what)?;
    site.ledger.files.insert(path.to_owned(), change);
    Ok(())
}

//! `trw-mcp pack install` and `pack update`, which go back to the sources that the lock names.

use anyhow::{Context, Result, ensure};
use trw_kernel::PlainChoices;
use trw_manifest::{LockedPack, Manifest, Origin, PackName};

use super::pinned::Pinned;
use super::source::{Source, describe};
use crate::commands::{confirm, harmless, say};
use crate::launch::Launch;

/// What the operator said of it, should it be a plain component.
fn choose_as_before(old: &Manifest, choices: &mut PlainChoices) {
    (choices.name, choices.task_types, choices.capabilities) =
        (old.name.clone(), old.task_types.clone(), old.capabilities.clone());
}

/// One pack's failure does not keep the others from their turn.
async fn each(
    packs: Vec<LockedPack>,
    mut visit: impl AsyncFnMut(&Manifest, &Origin) -> Result<String>,
) -> Result<()> {
    let mut failed = Vec::new();
    for LockedPack { manifest, origin } in &packs {
        match async { visit(manifest, origin.as_ref().context("it has no origin")?).await }.await {
            Ok(outcome) => say!("{}: {outcome}", manifest.name),
            Err(error) => {
                eprintln!("{}: {}", manifest.name, harmless(&format!("{error:#}")));
                failed.push(manifest.name.as_str());
            }
        }
    }
    if packs.is_empty() {
        say!("This project has no outside packs.");
    }
    ensure!(failed.is_empty(), "left as they were: {}", failed.join(", "));
    Ok(())
}

pub(super) async fn install(launch: &Launch, yes: bool) -> Result<()> {
    let pinned = Pinned::open(launch)?;
    let install = async |locked: &Manifest, origin: &Origin| {
        let wasm = match pinned.store.get(&origin.sha256) {
            Ok(wasm) => wasm.into(),
            Err(_) => {
                let source = Source::of(origin, pinned.workspace())?;
                // Trust covers the lock, and not what a build script in the repository does.
                source.confirm_building(yes)?;
                source
                    .fetch_exactly(&origin.sha256)
                    .context("what the lock pins cannot be had; `pack add` pins what there is")?
            }
        };
        let mut choices =
            PlainChoices { version: locked.version.clone(), ..PlainChoices::named_after("") };
        choose_as_before(locked, &mut choices);
        let (own, _) = describe(&locked.name, wasm.clone(), choices).await?;
        ensure!(own == *locked, "its manifest in .trw/packs.lock differs from the component's own");
        pinned.store.put(&wasm)?;
        Ok(format!("{} is installed", locked.version))
    };
    each(pinned.lock()?.packs.into_values().collect(), install).await?;
    if pinned.kernel.awaits_trust() {
        say!("Nothing of this loads until you have run `trw-mcp trust`.");
    }
    Ok(())
}

pub(super) async fn update(launch: &Launch, names: &[PackName], yes: bool) -> Result<()> {
    let pinned = Pinned::open(launch)?;
    // What is new could only be judged against a lock that the person has seen.
    ensure!(
        !pinned.kernel.awaits_trust(),
        "the project is not trusted as it stands; run `trw-mcp trust` first"
    );
    let mut packs = pinned.lock()?.packs;
    if let Some(name) = names.iter().find(|name| !packs.contains_key(*name)) {
        anyhow::bail!("this project has no outside pack {name}");
    }
    packs.retain(|name, _| names.is_empty() || names.contains(name));
    let update = async |old: &Manifest, origin: &Origin| {
        let source = Source::of(origin, pinned.workspace())?;
        let fetched = source.fetch()?;
        if fetched.sha256 == origin.sha256
            || fetched.version.as_ref().is_some_and(|newest| *newest < old.version)
        {
            return Ok(format!("{} is up to date", old.version));
        }
        let (new, _) = source.describe(&fetched, |choices| choose_as_before(old, choices)).await?;
        ensure!(new.name == old.name, "{source} now calls itself {}", new.name);
        pinned.check_names_are_free(&new)?;
        let mut questions = new.widenings(old);
        let task_types = new.task_types.iter().filter(|name| !old.task_types.contains(name));
        questions.extend(task_types.map(|name| format!("the task type {name}")));
        questions.extend(
            (new.version < old.version).then(|| format!("a lower version than {}", old.version)),
        );
        if new.version == old.version && matches!(source, Source::Url(_) | Source::Oci(_)) {
            questions.push("other content under the same version".into());
        }
        if !questions.is_empty() {
            say!(
                "{} {} comes with:\n  {}",
                new.name,
                new.version,
                harmless(&questions.join("\n  "))
            );
            confirm("Accept that?", yes)?;
        }
        let outcome = format!("{} to {}", old.version, new.version);
        let is_trusted =
            pinned.pin(new, Origin { sha256: fetched.sha256, ..origin.clone() }, &fetched.wasm)?;
        Ok(if is_trusted {
            outcome
        } else {
            outcome + "; it loads once you have run `trw-mcp trust`"
        })
    };
    each(packs.into_values().collect(), update).await
}

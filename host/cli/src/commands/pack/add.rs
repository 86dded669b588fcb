//! `trw-mcp pack add` and `pack remove`.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use trw_manifest::{Capability, Dir, PackName, Route, Secret, Sha256, TaskType};

use super::pinned::Pinned;
use super::show;
use super::source::{Source, can_be_had_again};
use crate::commands::{confirm, say};
use crate::launch::Launch;

const PLAIN: &str = "For a plain component, which has no manifest";

#[derive(clap::Args)]
pub(crate) struct Add {
    /// A source folder, a .wasm file, an https:// URL, or oci://HOST/REPOSITORY[@REQUIREMENT|:TAG]
    source: String,
    /// Refuse it unless it has this digest
    #[arg(long, value_name = "HEX", value_parser = |text: &str| text.trim_start_matches("sha256:").to_lowercase().parse::<Sha256>())]
    sha256: Option<Sha256>,
    /// Let it take the place of a pack of the same name from another source
    #[arg(long)]
    replace: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// [default: the file's name]
    #[arg(long, help_heading = PLAIN)]
    name: Option<PackName>,
    /// Runs of this type get its tools
    #[arg(long, value_name = "TYPE", value_delimiter = ',', help_heading = PLAIN)]
    task_type: Vec<TaskType>,
    /// Let it send GET and HEAD to this host, or other methods as in POST,PUT@api.example.com
    #[arg(long, value_name = "[METHODS@]HOST", help_heading = PLAIN)]
    allow_host: Vec<String>,
    /// Let it read this folder; a relative path begins at the workspace
    #[arg(long, value_name = "DIR", help_heading = PLAIN)]
    allow_dir: Vec<String>,
    /// Send this variable as a bearer token to this host
    #[arg(long, value_name = "VARIABLE@HOST", value_parser = secret, help_heading = PLAIN)]
    secret: Vec<Secret>,
}

fn secret(text: &str) -> Result<Secret, &'static str> {
    text.split_once('@')
        .map(|(name, host)| Secret::bearer(name, host))
        .ok_or("write it as GITHUB_TOKEN@api.github.com")
}

/// Two tags of one repository are one place.
fn is_same_place(one: &str, other: &str) -> bool {
    let repository = |source: &str| {
        Some(source.strip_prefix("oci://")?.parse::<super::oci::Reference>().ok()?.repository())
    };
    one == other || repository(one).is_some_and(|own| repository(other) == Some(own))
}

impl Add {
    fn capabilities(&self) -> Vec<Capability> {
        let routes = self.allow_host.iter().map(|text| {
            let (methods, host) = text.split_once('@').unwrap_or(("GET,HEAD", text));
            Route::new(host, &methods.to_uppercase().split(',').collect::<Vec<_>>())
        });
        let all = [
            (&self.allow_host.len(), Capability::Http(routes.collect())),
            (
                &self.allow_dir.len(),
                Capability::Dirs(vec![Dir {
                    setting: "dirs".into(),
                    defaults: self.allow_dir.clone(),
                    tolerates_file: false,
                }]),
            ),
            (&self.secret.len(), Capability::Secrets(self.secret.clone())),
        ];
        all.into_iter().filter(|(count, _)| **count > 0).map(|(_, capability)| capability).collect()
    }

    pub(super) async fn run(self, launch: &Launch) -> Result<()> {
        let (pinned, source) = (Pinned::open(launch)?, Source::parse(&self.source, Path::new(""))?);
        pinned.lock()?;
        if let Some(secret) = self.secret.iter().find(|secret| {
            self.allow_host.iter().all(|host| host.rsplit('@').next() != Some(&secret.host))
        }) {
            bail!("{} would never be sent: add --allow-host {}", secret.name, secret.host);
        }
        let fetched = source.fetch()?;
        if let Some(wanted) = self.sha256.as_ref().filter(|wanted| **wanted != fetched.sha256) {
            bail!("{source} has the SHA-256 {}, not {wanted}", fetched.sha256);
        }
        let described = source.describe(&fetched, |choices| {
            choices.name = self.name.clone().unwrap_or_else(|| choices.name.clone());
            (choices.task_types, choices.capabilities) =
                (self.task_type.clone(), self.capabilities());
        });
        let (manifest, is_plain) = described.await?;
        let has_choices =
            self.name.is_some() || !self.task_type.is_empty() || !self.capabilities().is_empty();
        ensure!(
            is_plain || !has_choices,
            "{source} is a pack, and has its own name, task types and capabilities; `task_packs` in the config gives it to other task types"
        );
        pinned.check_names_are_free(&manifest)?;
        let origin = source.origin(&fetched, pinned.workspace())?;
        let old = pinned.lock()?.packs.remove(&manifest.name).and_then(|old| old.origin);
        if let Some(old) =
            old.filter(|old| !is_same_place(&old.source, &origin.source) && !self.replace)
        {
            bail!(
                "{} cannot be added: the pack name is already taken, by {}. --replace puts this one in its place",
                manifest.name,
                old.source
            );
        }
        show(&manifest, Some(&origin));
        for folder in self
            .allow_dir
            .iter()
            .filter(|folder| !folder.starts_with('~') && !pinned.workspace().join(folder).is_dir())
        {
            say!("Note: {folder} is not a folder now.");
        }
        if manifest.task_types.is_empty() {
            say!("Note: no task type has its tools, so an agent must unlock each.");
        }
        if !can_be_had_again(&origin) {
            say!(
                "Note: it lies far from the project, so `pack install` and `pack update` will not find it."
            );
        }
        confirm("Add this pack?", self.yes)?;
        let first_tool = manifest
            .tools
            .first()
            .map(|tool| format!(" Try it: trw-mcp call {} --help", tool.name));
        if pinned.pin(manifest, origin, &fetched.wasm)? {
            say!("Added.{}", first_tool.unwrap_or_default());
        } else {
            say!("Added. It will load once you have run `trw-mcp trust`.");
        }
        Ok(())
    }
}

pub(super) fn remove(launch: &Launch, name: &PackName) -> Result<()> {
    let pinned = Pinned::open(launch)?;
    if pinned.kernel.bundled_manifests().iter().any(|pack| pack.name == *name) {
        bail!("{name} is bundled. To switch it off: trw-mcp config set packs.{name}.enabled false");
    }
    ensure!(pinned.lock()?.packs.contains_key(name), "this project has no pack {name}");
    pinned.change(|lock| drop(lock.packs.remove(name)))?;
    say!("Removed {name}.");
    Ok(())
}

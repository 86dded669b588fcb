//! Where a component comes from, and getting it.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use semver::Version;
use trw_kernel::{PlainChoices, manifest_of};
use trw_manifest::{Manifest, Origin, Sha256};
use trw_sandbox::Sandbox;
use trw_state::{PackStore, UserDirs};

use super::oci::Reference;
use super::{build, download};
use crate::commands::{confirm, harmless};

pub(super) enum Source {
    Folder(PathBuf),
    File(PathBuf),
    Url(String),
    Oci(Reference),
}

pub(super) struct Fetched {
    pub(super) wasm: Arc<[u8]>,
    pub(super) sha256: Sha256,
    /// Of the tag that was chosen.
    pub(super) version: Option<Version>,
}

/// With whether the component is a plain one.
pub(super) async fn describe(
    name: impl Display,
    wasm: Arc<[u8]>,
    if_plain: PlainChoices,
) -> Result<(Manifest, bool)> {
    let sandbox = Sandbox::new(UserDirs::of_this_user()?.cache);
    manifest_of(&sandbox, wasm, if_plain).await.map_err(|reason| anyhow!("{name} {reason}"))
}

/// False for a path of which the lock has only the last name.
pub(super) fn can_be_had_again(Origin { source, .. }: &Origin) -> bool {
    source.contains("://") || source.starts_with("./") || source.starts_with("../")
}

impl Source {
    /// A path begins at `base`.
    pub(super) fn parse(text: &str, base: &Path) -> Result<Self> {
        let path = base.join(text);
        Ok(match text.split_once("://") {
            Some(("oci", reference)) => Self::Oci(reference.parse()?),
            Some(_) => Self::Url(text.to_owned()),
            None if path.is_dir() => Self::Folder(path),
            None if !path.exists()
                && text
                    .split_once('/')
                    .is_some_and(|(host, _)| host.trim_matches('.').contains(['.', ':'])) =>
            {
                bail!("cannot read {text}. If it is in a registry, write oci://{text}")
            }
            None => Self::File(path),
        })
    }

    /// Its kind is the lock's to say: a file that has since become a folder is not built.
    pub(super) fn of(origin: &Origin, workspace: &Path) -> Result<Self> {
        let Origin { source, requirement, .. } = origin;
        ensure!(
            can_be_had_again(origin),
            "it was added from {source}, which lay far from the project; `pack add` that again"
        );
        match requirement {
            Some(requirement) if source.contains("://") => {
                Self::parse(&format!("{source}@{requirement}"), workspace)
            }
            _ if source.contains("://") => Self::parse(source, workspace),
            _ if source.ends_with('/') => Ok(Self::Folder(workspace.join(source))),
            _ => Ok(Self::File(workspace.join(source))),
        }
    }

    pub(super) fn confirm_building(&self, yes: bool) -> Result<()> {
        let question = format!(
            "Build {}? That runs its code outside the sandbox.",
            harmless(&self.to_string())
        );
        confirm(&question, yes || !matches!(self, Self::Folder(_)))
    }

    pub(super) fn fetch(&self) -> Result<Fetched> {
        let (wasm, version) = match self {
            Self::Folder(folder) => (PackStore::read_file(&build::component(folder)?)?, None),
            Self::File(file) => (PackStore::read_file(file)?, None),
            Self::Url(url) => (download::url(url)?, None),
            Self::Oci(reference) => reference.pull()?,
        };
        Ok(Fetched { sha256: PackStore::digest(&wasm), wasm: wasm.into(), version })
    }

    /// The very bytes that have this digest, wherever a registry's tags have moved since.
    pub(super) fn fetch_exactly(&self, wanted: &Sha256) -> Result<Arc<[u8]>> {
        if let Self::Oci(reference) = self {
            return Ok(reference.blob(wanted)?.into());
        }
        let Fetched { wasm, sha256, .. } = self.fetch()?;
        ensure!(sha256 == *wanted, "{self} has the SHA-256 {sha256}, not {wanted}");
        Ok(wasm)
    }

    /// Its manifest, with what `choose` says of it if it is a plain component.
    pub(super) async fn describe(
        &self,
        fetched: &Fetched,
        choose: impl FnOnce(&mut PlainChoices),
    ) -> Result<(Manifest, bool)> {
        let last = self.to_string();
        let last = last
            .split('?')
            .next()
            .unwrap_or_default()
            .trim_end_matches('/')
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        let mut choices =
            PlainChoices::named_after(last.split(['.', ':', '@']).next().unwrap_or_default());
        choices.version = fetched.version.clone().unwrap_or(choices.version);
        choose(&mut choices);
        let (manifest, is_plain) = describe(self, fetched.wasm.clone(), choices).await?;
        if let Some(tagged) =
            fetched.version.as_ref().filter(|tagged| !is_plain && **tagged != manifest.version)
        {
            bail!("{self} is tagged {tagged}, and calls itself version {}", manifest.version);
        }
        Ok((manifest, is_plain))
    }

    /// The lock is committed, so it gets no path that is particular to this machine.
    pub(super) fn origin(&self, fetched: &Fetched, workspace: &Path) -> Result<Origin> {
        let (source, requirement) = match self {
            Self::Url(url) => {
                let query = url.split_once('?').unwrap_or_default().1.to_lowercase();
                let holds_a_login =
                    ["token", "key", "sig", "secret", "password", "auth", "credential"]
                        .iter()
                        .any(|word| query.contains(word));
                ensure!(
                    !holds_a_login,
                    "the URL seems to hold a credential, and .trw/packs.lock is committed. Download the file and add that"
                );
                (url.clone(), None)
            }
            Self::Oci(reference) => reference.pinned(fetched.version.as_ref()),
            Self::Folder(path) | Self::File(path) => {
                let path =
                    dunce::canonicalize(path).with_context(|| format!("cannot read {self}"))?;
                let beside = || {
                    Some(
                        Path::new("..").join(
                            path.strip_prefix(
                                workspace.parent().filter(|parent| parent.parent().is_some())?,
                            )
                            .ok()?,
                        ),
                    )
                };
                let near = path
                    .strip_prefix(workspace)
                    .ok()
                    .map(|inside| Path::new(".").join(inside))
                    .or_else(beside);
                let near = near.unwrap_or_else(|| path.file_name().unwrap_or_default().into());
                let near =
                    near.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
                (if path.is_dir() { near + "/" } else { near }, None)
            }
        };
        Ok(Origin { source, requirement, sha256: fetched.sha256.clone() })
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(path) | Self::File(path) => path.display().fmt(f),
            Self::Url(url) => url.fmt(f),
            Self::Oci(reference) => reference.fmt(f),
        }
    }
}

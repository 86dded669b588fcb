//! An `oci://` reference, and pulling the component that it means.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use http::header::LINK;
use semver::{Version, VersionReq};
use serde_json::Value;
use trw_manifest::{Sha256, is_made_of};
use trw_state::PackStore;

use super::download;
use super::registry::{Registry, body_of};

pub(super) const LAYER_TYPE: &str = "application/wasm";
const MAX_PAGES: usize = 1000;

pub(super) struct Reference {
    host: String,
    repository: String,
    pub(super) choice: Choice,
}

pub(super) enum Choice {
    /// The newest version, or else `latest`.
    Any,
    Versions(VersionReq),
    Tag(String),
    /// Of the registry's manifest.
    Digest(Sha256),
}

impl FromStr for Reference {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORM: &str =
            "write oci://HOST/REPOSITORY, and then perhaps @^1.2, :TAG or @sha256:DIGEST";
        let (host, path) = text.split_once('/').context(FORM)?;
        let (repository, choice) = path.split_at(path.find([':', '@']).unwrap_or(path.len()));
        let is_name = |part: &str| is_made_of(part, "._-") && !part.starts_with('.');
        ensure!(is_made_of(host, ".-:[]") && repository.split('/').all(is_name), FORM);
        let choice = match (choice.split_once("@sha256:"), choice.split_at_checked(1)) {
            (Some((_, digest)), _) => Choice::Digest(digest.parse()?),
            (_, None) => Choice::Any,
            (_, Some((":", tag))) if is_name(&tag.replace('+', "_")) => {
                Choice::Tag(tag.replace('+', "_"))
            }
            // To Cargo a bare version is a range, and to everyone else it is that version.
            (_, Some((_, exact))) if let Ok(exact) = exact.parse::<Version>() => {
                Choice::Versions(format!("={exact}").parse()?)
            }
            (_, Some((_, versions))) => {
                Choice::Versions(versions.parse().with_context(|| {
                    format!("{versions:?} is not a version requirement; {FORM}")
                })?)
            }
        };
        Ok(Self { host: host.to_owned(), repository: repository.to_owned(), choice })
    }
}

/// A tag cannot hold a `+`.
pub(super) fn tag_of(version: &Version) -> String {
    version.to_string().replace('+', "_")
}

pub(super) fn version_of(tag: &str) -> Option<Version> {
    tag.strip_prefix('v').unwrap_or(tag).replace('_', "+").parse().ok()
}

impl Reference {
    pub(super) fn registry(&self) -> Result<Registry> {
        Registry::new(&self.host, &self.repository)
    }

    pub(super) fn repository(&self) -> String {
        format!("oci://{}/{}", self.host, self.repository)
    }

    /// The source and the requirement for the lock.
    pub(super) fn pinned(&self, chosen: Option<&Version>) -> (String, Option<String>) {
        match &self.choice {
            Choice::Any => (self.repository(), chosen.map(|version| format!("^{version}"))),
            Choice::Versions(requirement) => (self.repository(), Some(requirement.to_string())),
            Choice::Tag(_) | Choice::Digest(_) => (self.to_string(), None),
        }
    }

    pub(super) fn pull(&self) -> Result<(Vec<u8>, Option<Version>)> {
        let registry = self.registry()?;
        let tag = match &self.choice {
            Choice::Tag(tag) => tag.clone(),
            Choice::Digest(digest) => format!("sha256:{digest}"),
            Choice::Any => {
                newest(&self.tags(&registry)?, &VersionReq::STAR).unwrap_or_else(|| "latest".into())
            }
            Choice::Versions(requirement) => {
                let tags = self.tags(&registry)?;
                newest(&tags, requirement).with_context(|| {
                    format!(
                        "no version of {} is {requirement}; its tags are: {:.500}",
                        self.repository(),
                        tags.join(", ")
                    )
                })?
            }
        };
        let layer = self
            .layer(&registry, &tag)?
            .with_context(|| format!("{} has no {tag}", self.repository()))?;
        Ok((self.blob_from(&registry, &layer)?, version_of(&tag)))
    }

    /// The digest of the component that has this tag, if any has.
    pub(super) fn layer(&self, registry: &Registry, tag: &str) -> Result<Option<Sha256>> {
        let Some(manifest) = registry.get(&format!("manifests/{tag}"))?.map(body_of).transpose()?
        else {
            return Ok(None);
        };
        ensure!(
            tag.strip_prefix("sha256:")
                .is_none_or(|wanted| wanted == PackStore::digest(&manifest).as_str()),
            "the manifest of {self} has another digest"
        );
        let manifest: Value = serde_json::from_slice(&manifest).unwrap_or_default();
        let layer = manifest["layers"]
            .as_array()
            .into_iter()
            .flatten()
            .find(|layer| layer["mediaType"] == LAYER_TYPE);
        let digest =
            layer.and_then(|layer| layer["digest"].as_str()?.strip_prefix("sha256:")?.parse().ok());
        digest.map(Some).with_context(|| {
            format!(
                "{}:{tag} is no WebAssembly component: it has no layer of type {LAYER_TYPE}",
                self.repository()
            )
        })
    }

    pub(super) fn blob(&self, digest: &Sha256) -> Result<Vec<u8>> {
        self.blob_from(&self.registry()?, digest)
    }

    fn blob_from(&self, registry: &Registry, digest: &Sha256) -> Result<Vec<u8>> {
        let response = registry.get(&format!("blobs/sha256:{digest}"))?;
        let wasm = download::component(
            &self.repository(),
            response.with_context(|| format!("{} has no component {digest}", self.repository()))?,
        )?;
        ensure!(
            PackStore::digest(&wasm) == *digest,
            "what {} sent does not have the SHA-256 {digest}",
            self.host
        );
        Ok(wasm)
    }

    fn tags(&self, registry: &Registry) -> Result<Vec<String>> {
        let (mut tags, mut next) = (Vec::new(), Some("tags/list".to_owned()));
        for _ in 0..MAX_PAGES {
            let Some(path) = next else { break };
            let page = registry
                .get(&path)?
                .with_context(|| format!("there is no {}", self.repository()))?;
            let link = page
                .headers()
                .get(LINK)
                .and_then(|link| link.to_str().ok()?.strip_prefix('<')?.split_once('>'));
            next = link.map(|(target, _)| target.to_owned());
            let page: Value = serde_json::from_slice(&body_of(page)?)
                .context("the registry's list of tags is not JSON")?;
            tags.extend(
                page["tags"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(|tag| Some(tag.as_str()?.to_owned())),
            );
        }
        Ok(tags)
    }
}

fn newest(tags: &[String], requirement: &VersionReq) -> Option<String> {
    let versions = tags.iter().filter_map(|tag| Some((version_of(tag)?, tag)));
    versions.filter(|(version, _)| requirement.matches(version)).max().map(|(_, tag)| tag.clone())
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repository())?;
        match &self.choice {
            Choice::Any => Ok(()),
            Choice::Versions(requirement) => write!(f, "@{requirement}"),
            Choice::Tag(tag) => write!(f, ":{tag}"),
            Choice::Digest(digest) => write!(f, "@sha256:{digest}"),
        }
    }
}

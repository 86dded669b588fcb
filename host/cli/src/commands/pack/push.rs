//! `trw-mcp pack push`, in the CNCF's layout for WebAssembly in OCI registries.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use http::Method;
use http::header::LOCATION;
use serde_json::{Value, json};
use trw_sandbox::Sandbox;
use trw_state::{PackStore, UserDirs, timestamp};

use super::oci::{Choice, LAYER_TYPE, tag_of};
use super::registry::{MANIFEST_TYPE, Registry};
use super::source::Source;
use crate::commands::say;

const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";

#[derive(clap::Args)]
pub(crate) struct Push {
    /// A source folder or a .wasm file
    source: String,
    /// oci://HOST/REPOSITORY[:TAG]; the tag is the pack's version unless you name one
    destination: String,
    /// Replace a version that is published already
    #[arg(long)]
    force: bool,
}

impl Push {
    pub(super) async fn run(self) -> Result<()> {
        let Source::Oci(destination) = Source::parse(&self.destination, Path::new(""))? else {
            bail!("the destination begins with oci://")
        };
        let source = Source::parse(&self.source, Path::new(""))?;
        let fetched = source.fetch()?;
        let (manifest, is_plain) = source.describe(&fetched, |_| {}).await?;
        let tag = match &destination.choice {
            Choice::Tag(tag) => tag.clone(),
            Choice::Any if !is_plain => tag_of(&manifest.version),
            _ => bail!("name one tag, as in {}:1.0.0", destination.repository()),
        };
        let version = super::oci::version_of(&tag);
        ensure!(
            is_plain || version.as_ref().is_none_or(|tagged| *tagged == manifest.version),
            "the pack is version {}, so it cannot be tagged {tag}",
            manifest.version
        );
        let registry = destination.registry()?;
        if version.is_some()
            && !self.force
            && destination
                .layer(&registry, &tag)?
                .is_some_and(|published| published != fetched.sha256)
        {
            bail!(
                "{}:{tag} is published already, with other content. Raise the pack's version, or pass --force",
                destination.repository()
            );
        }
        let (imports, exports) =
            Sandbox::new(UserDirs::of_this_user()?.cache).interfaces(&fetched.wasm)?;
        let mut layer = upload(&registry, LAYER_TYPE, &fetched.wasm)?;
        layer["annotations"] =
            json!({"org.opencontainers.image.title": format!("{}.wasm", manifest.name)});
        let config = json!({
            "created": timestamp(),
            "architecture": "wasm",
            "os": "wasip2",
            "layerDigests": [layer["digest"]],
            "component": {"exports": exports, "imports": imports},
        });
        let image = json!({
            "schemaVersion": 2,
            "mediaType": MANIFEST_TYPE,
            "config": upload(&registry, CONFIG_TYPE, config.to_string().as_bytes())?,
            "layers": [layer],
            "annotations": {"org.opencontainers.image.description": manifest.description, "org.opencontainers.image.version": tag},
        });
        registry
            .send(
                &Method::PUT,
                &format!("manifests/{tag}"),
                (MANIFEST_TYPE, image.to_string().as_bytes()),
            )?
            .context("the registry has no such repository")?;
        say!("Pushed {}:{tag}, SHA-256 {}.", destination.repository(), fetched.sha256);
        Ok(())
    }
}

/// Returns its descriptor.
fn upload(registry: &Registry, media_type: &str, bytes: &[u8]) -> Result<Value> {
    let digest = format!("sha256:{}", PackStore::digest(bytes));
    let opened = registry
        .send(&Method::POST, "blobs/uploads/", ("", &[]))?
        .context("the registry has no such repository")?;
    let place = opened
        .headers()
        .get(LOCATION)
        .and_then(|place| place.to_str().ok())
        .context("the registry names no place to upload to")?;
    let mut place = registry.base.join("blobs/uploads/")?.join(place)?;
    place.query_pairs_mut().append_pair("digest", &digest);
    registry
        .send(&Method::PUT, place.as_str(), ("application/octet-stream", bytes))?
        .context("the registry has lost the upload")?;
    Ok(json!({"mediaType": media_type, "digest": digest, "size": bytes.len()}))
}

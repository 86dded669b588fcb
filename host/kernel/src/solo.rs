//! `--pack`: one pack as a plain MCP server.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use trw_manifest::{Manifest, PackName};
use trw_sandbox::{Code, Pack};
use trw_state::{PackStore, Stamp};

use crate::catalog::Catalog;
use crate::failure::Result;
use crate::{Failure, Kernel, PlainChoices, manifest_of, tools};

#[derive(Debug, Clone)]
pub enum Solo {
    /// Bundled, or in the project's lock.
    Named(PackName),
    File(PathBuf),
}

pub(crate) struct Served {
    solo: Solo,
    /// The last version of the file that loaded.
    pack: Mutex<Option<Arc<Pack>>>,
    last_look: tokio::sync::Mutex<Option<Look>>,
}

struct Look {
    /// `None` while the file is too new for its stamp to vouch for it.
    stamp: Option<Stamp>,
    digest: Option<blake3::Hash>,
    outcome: Result<()>,
}

impl Served {
    pub(crate) fn new(solo: Solo) -> Self {
        Self { solo, pack: Mutex::default(), last_look: Default::default() }
    }

    pub(crate) fn loaded(&self) -> Option<Arc<Pack>> {
        self.pack.lock().clone()
    }

    pub(crate) fn catalog(&self, whole: &Catalog, loaded: Option<Arc<Pack>>) -> Catalog {
        let mut catalog = Catalog::of_kernel(false, whole.tool(tools::APPLY).is_some());
        let pack = match &self.solo {
            Solo::Named(name) => whole.packs.get(name).cloned(),
            Solo::File(_) => loaded,
        };
        if let Some(Err(reason)) = pack.map(|pack| catalog.add(pack)) {
            tracing::error!("the pack is left out: {reason}");
        }
        catalog
    }
}

impl Kernel {
    pub fn is_solo(&self) -> bool {
        self.solo.is_some()
    }

    /// The manifest of the pack that `--pack` names, or why it cannot be served.
    pub async fn solo_manifest(&self) -> Result<Option<Manifest>> {
        let Some(Served { solo, .. }) = &self.solo else { return Ok(None) };
        self.reload().await?;
        let view = self.view();
        let Some(pack) = view.catalog.packs.values().next() else {
            return Err(match solo {
                Solo::Named(name) if view.withheld.values().any(|pack| pack == name) => {
                    Failure::needs_trust(format!("{name} is an outside pack"))
                }
                Solo::Named(name) => {
                    Failure::invalid_arguments(format!("There is no pack {name}."))
                        .step("`trw-mcp pack list` shows them.")
                }
                Solo::File(file) => {
                    Failure::pack_failed(format!("{} cannot be served.", file.display()))
                }
            });
        };
        Ok(Some(pack.manifest().clone()))
    }

    /// Takes up the file that `--pack` names, if it has changed. Calls in flight keep the old code.
    pub async fn reload(&self) -> Result<()> {
        let Some(served @ Served { solo: Solo::File(file), .. }) = &self.solo else {
            return Ok(());
        };
        let mut last = served.last_look.lock().await;
        let stamp = Stamp::at(file).filter(|stamp| stamp.is_settled(SystemTime::now()));
        if let Some(last) = last.as_ref().filter(|last| stamp.is_some() && last.stamp == stamp) {
            return last.outcome.clone();
        }
        let wasm =
            PackStore::read_file(file).map_err(|error| Failure::pack_failed(error.to_string()));
        let digest = wasm.as_deref().ok().map(blake3::hash);
        let outcome = match (wasm, last.as_ref()) {
            (Ok(_), Some(last)) if last.digest == digest => last.outcome.clone(),
            (Ok(wasm), _) => {
                self.load(file, wasm.into()).await.map(|pack| *served.pack.lock() = Some(pack))
            }
            (Err(failure), _) => Err(failure),
        };
        let outcome = outcome.map_err(|failure| {
            Failure::pack_failed(failure.message).step("Build it again; the next call takes it up.")
        });
        last.insert(Look { stamp, digest, outcome }).outcome.clone()
    }

    async fn load(&self, file: &Path, wasm: Arc<[u8]>) -> Result<Arc<Pack>> {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let manifest =
            manifest_of(&self.sandbox, wasm.clone(), PlainChoices::named_after(&stem)).await;
        let (manifest, _) = manifest
            .map_err(|reason| Failure::pack_failed(format!("{} {reason}", file.display())))?;
        // Whoever can write the file would otherwise gain what the person who started it never saw.
        let old = self.solo.as_ref().and_then(Served::loaded);
        if let Some(more) =
            old.and_then(|old| manifest.widenings(old.manifest()).into_iter().next())
        {
            return Err(Failure::pack_failed(format!(
                "{} now asks for {more}, which it gets only once the user restarts the server.",
                file.display()
            )));
        }
        Ok(Pack::new(self.sandbox.clone(), manifest, Code::Described(wasm)))
    }
}

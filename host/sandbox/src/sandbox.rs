//! The engine that all packs share, made when the first of them is needed.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use trw_manifest::{Limits, Manifest};
use trw_state::Folder;
use wasmtime::component::{Component, Linker};

use crate::bindings::PackPre;
use crate::instance::{Instance, State};
use crate::supervise::supervise;
use crate::{Fault, capabilities, compile, engine, permit};

const DESCRIBE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Sandbox {
    compile_cache: Folder,
    linker: OnceLock<Result<Linker<State>, String>>,
}

impl Sandbox {
    /// Loading compiled code is running it, so `compile_cache` must be the user's own.
    pub fn new(compile_cache: Folder) -> Arc<Self> {
        Arc::new(Self { compile_cache, linker: OnceLock::new() })
    }

    /// Asks a component for its manifest, and checks the two against each other.
    pub async fn describe(&self, wasm: &[u8]) -> Result<Manifest, Fault> {
        let linked = self.link(wasm, None)?;
        let (engine, component) =
            (linked.engine().clone(), linked.instance_pre().component().clone());
        let stop = CancellationToken::new();
        let text = supervise(&engine, DESCRIBE_TIMEOUT, stop.clone(), |reply| async move {
            let describe =
                async { Instance::new(&linked, Limits::default(), stop).await?.describe().await };
            reply.send(describe.await).ok();
        });
        let manifest: Manifest = serde_json::from_str(&text.await?)
            .map_err(|error| Fault::Garbage(format!("in its manifest, {error}")))?;
        if let Some(flaw) = manifest.flaw() {
            return Err(Fault::Unloadable(flaw));
        }
        check_imports(&component, &manifest)?;
        Ok(manifest)
    }

    /// Blocks while it compiles.
    pub(crate) fn link(
        &self,
        wasm: &[u8],
        manifest: Option<&Manifest>,
    ) -> Result<PackPre<State>, Fault> {
        let linker = self.linker.get_or_init(|| new_linker().map_err(|error| format!("{error:#}")));
        let linker = linker.as_ref().map_err(Fault::unloadable)?;
        let component =
            compile::load(linker.engine(), wasm, &self.compile_cache).map_err(Fault::unloadable)?;
        if let Some(manifest) = manifest {
            check_imports(&component, manifest)?;
        }
        linker.instantiate_pre(&component).and_then(PackPre::new).map_err(Fault::unloadable)
    }
}

fn check_imports(component: &Component, manifest: &Manifest) -> Result<(), Fault> {
    let shape = component.component_type();
    let mut imports = shape.imports(component.engine());
    imports.try_for_each(|(name, _)| permit::may_import(manifest, name)).map_err(Fault::Unloadable)
}

fn new_linker() -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(&engine::new()?);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    capabilities::add_to_linker(&mut linker)?;
    Ok(linker)
}

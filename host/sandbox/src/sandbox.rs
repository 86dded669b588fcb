//! The engine that all packs share, made when the first of them is needed.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use trw_manifest::{Limits, Manifest, ToolSpec};
use trw_state::Folder;
use wasmtime::component::Linker;

use crate::instance::{Instance, Outfit, State};
use crate::linked::Linked;
use crate::supervise::supervise;
use crate::{Fault, capabilities, compile, engine};

const DESCRIBE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Sandbox {
    compile_cache: Folder,
    linker: OnceLock<Result<Linker<State>, String>>,
}

/// What a component says of itself.
pub enum Described {
    Pack(Box<Manifest>),
    /// One tool for each function that it exports. The rest is for the operator to say.
    Plain(Vec<ToolSpec>),
}

impl Sandbox {
    /// Loading compiled code is running it, so `compile_cache` must be the user's own.
    pub fn new(compile_cache: Folder) -> Arc<Self> {
        Arc::new(Self { compile_cache, linker: OnceLock::new() })
    }

    /// Asks a component for its manifest, and checks the two against each other.
    pub async fn describe(
        self: &Arc<Self>,
        wasm: impl AsRef<[u8]> + Send + 'static,
    ) -> Result<Described, Fault> {
        let sandbox = self.clone();
        let linked = tokio::task::spawn_blocking(move || sandbox.link(wasm.as_ref()));
        describe(linked.await.map_err(Fault::unloadable)??).await
    }

    /// The names of what it imports, and of what it exports. Blocks while it compiles.
    pub fn interfaces(&self, wasm: &[u8]) -> Result<(Vec<String>, Vec<String>), Fault> {
        let linked = self.link(wasm)?;
        let (shape, engine) = (linked.component().component_type(), linked.engine());
        Ok((
            shape.imports(engine).map(|(name, _)| name.into()).collect(),
            shape.exports(engine).map(|(name, _)| name.into()).collect(),
        ))
    }

    /// Blocks while it compiles.
    pub(crate) fn link(&self, wasm: &[u8]) -> Result<Linked, Fault> {
        match wasm {
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => {
                return Err(Fault::unloadable(
                    "it is a core module, not a component. Build it for wasm32-wasip2",
                ));
            }
            [0, b'a', b's', b'm', ..] => {}
            _ => return Err(Fault::unloadable("it is not WebAssembly")),
        }
        let linker = self.linker.get_or_init(|| new_linker().map_err(|error| format!("{error:#}")));
        let linker = linker.as_ref().map_err(Fault::unloadable)?;
        let component = compile::load(linker.engine(), wasm, &self.compile_cache)
            .map_err(|error| Fault::Unloadable(format!("it is damaged or cut short: {error:#}")))?;
        Linked::new(linker, &component)
    }
}

pub(crate) async fn describe(linked: Linked) -> Result<Described, Fault> {
    if let Linked::Plain(_, functions) = &linked {
        return Ok(Described::Plain(
            functions.iter().map(|function| function.tool.clone()).collect(),
        ));
    }
    let (stop, guest) = (CancellationToken::new(), linked.clone());
    let text = supervise(linked.engine(), DESCRIBE_TIMEOUT, stop.clone(), |reply| async move {
        let describe = async {
            Instance::new(&guest, Outfit::default(), Limits::default(), stop)
                .await?
                .describe()
                .await
        };
        reply.send(describe.await).ok();
    });
    let text = text
        .await
        .map_err(|fault| Fault::Unloadable(format!("asked for its manifest, it {fault}")))?;
    let manifest: Manifest = serde_json::from_str(&text)
        .map_err(|error| Fault::Garbage(format!("in its manifest, {error}")))?;
    manifest.flaw().map_or(Ok(()), |flaw| Err(Fault::Unloadable(flaw)))?;
    linked.check_imports(&manifest)?;
    Ok(Described::Pack(manifest.into()))
}

fn new_linker() -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(&engine::new()?);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    capabilities::add_http_to_linker(&mut linker)?;
    capabilities::add_to_linker(&mut linker)?;
    Ok(linker)
}

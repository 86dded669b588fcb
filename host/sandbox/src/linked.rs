//! A compiled component whose imports are resolved: a pack, or a plain one that knows nothing of packs.

use std::sync::Arc;

use trw_manifest::Manifest;
use wasmtime::Engine;
use wasmtime::component::{Component, InstancePre, Linker};

use crate::bindings::PackPre;
use crate::instance::State;
use crate::plain::{self, Function};
use crate::{Fault, permit};

const VERSION: &str = "1.0.0";

#[derive(Clone)]
pub(crate) enum Linked {
    Pack(PackPre<State>),
    Plain(InstancePre<State>, Arc<[Function]>),
}

impl Linked {
    pub(crate) fn new(linker: &Linker<State>, component: &Component) -> Result<Self, Fault> {
        let (shape, engine) = (component.component_type(), linker.engine());
        let names = || shape.imports(engine).chain(shape.exports(engine)).map(|(name, _)| name);
        let version =
            names().find_map(|name| Some(name.strip_prefix("trw:pack/")?.split_once('@')?.1));
        let unloadable = |error: wasmtime::Error| match version {
            Some(version) if version != VERSION => Fault::Unloadable(format!(
                "it was built for trw:pack@{version:.40}, and this trw-mcp has trw:pack@{VERSION}: {error:#}"
            )),
            _ => Fault::unloadable(error),
        };
        let linked = linker.instantiate_pre(component).map_err(unloadable)?;
        if names().any(|name| name.starts_with("trw:pack/tools")) {
            return PackPre::new(linked).map(Self::Pack).map_err(unloadable);
        }
        Ok(Self::Plain(linked, plain::functions(component)?.into()))
    }

    pub(crate) fn component(&self) -> &Component {
        match self {
            Self::Pack(pack) => pack.instance_pre().component(),
            Self::Plain(linked, _) => linked.component(),
        }
    }

    pub(crate) fn engine(&self) -> &Engine {
        self.component().engine()
    }

    /// A plain component declares nothing: what the operator has not given it is refused when it is used.
    pub(crate) fn check_imports(&self, manifest: &Manifest) -> Result<(), Fault> {
        let shape = self.component().component_type();
        let mut imports = shape.imports(self.engine()).filter(|_| matches!(self, Self::Pack(_)));
        imports
            .try_for_each(|(name, _)| permit::may_import(manifest, name))
            .map_err(Fault::Unloadable)
    }
}

//! The host's side of `wit/`, one file for each interface. Each function begins with
//! [`Imports::scope`], which is where a pack is held to its manifest.

mod cache;
mod config;
mod dirs;
mod environments;
mod evidence;
mod history;
mod host;
mod http;
mod local_service;
mod memory;
mod run;
mod secrets;
mod workspace;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use trw_manifest::{Capability, Manifest, Object};
use trw_state::Project;
use trw_state::runs::Run;
use trw_state::tree::Reader;
use wasmtime::component::{HasSelf, Linker};

use crate::bindings::trw::pack::types::{self, Error};
use crate::instance::State;
use crate::{Call, Fault, bindings, permit};

pub(crate) use dirs::Mount;
pub(crate) use http::{add_http_to_linker, http_context};
pub use secrets::policy_of;

/// The most that one event or one piece of evidence may hold.
const MAX_RECORD_BYTES: usize = 256 << 10;

pub(crate) fn add_to_linker(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    bindings::Pack::add_to_linker::<_, HasSelf<_>>(linker, |state| &mut state.imports)
}

#[derive(Default)]
pub(crate) struct Imports {
    /// Absent while the guest starts and while it describes itself.
    pub(crate) scope: Option<Scope>,
    pub(crate) stop: CancellationToken,
}

/// What the imports hold for the length of one call.
pub(crate) struct Scope {
    manifest: Arc<Manifest>,
    pub(crate) call: Call,
    host: host::Usage,
    reader: Reader,
    cache: cache::Connection,
    pub(crate) mounts: Vec<Mount>,
    pub(crate) http: http::Usage,
}

impl Scope {
    pub(crate) fn new(manifest: Arc<Manifest>, call: Call) -> Result<Self, Fault> {
        Ok(Self {
            mounts: dirs::mounts(&manifest, &call)?,
            http: http::Usage::default(),
            manifest,
            call,
            host: host::Usage::default(),
            reader: Reader::default(),
            cache: cache::Connection::Unopened,
        })
    }

    fn project(&self) -> Result<&Project, Error> {
        self.call.project.as_deref().ok_or(Error::NoWorkspace)
    }

    fn run(&self) -> Result<(&Project, &Run), Error> {
        self.call.project.as_deref().zip(self.call.run.as_deref()).ok_or(Error::NoRun)
    }
}

impl Imports {
    fn scope(&mut self, wanted: &Capability) -> Result<&mut Scope, Error> {
        let scope = self.any_scope()?;
        permit::may_use(&scope.manifest, scope.call.effect, wanted).map_err(Error::Denied)?;
        Ok(scope)
    }

    /// For the capabilities whose declaration says more than their name, and which check that themselves.
    fn any_scope(&mut self) -> Result<&mut Scope, Error> {
        // A call that has been reported as failed must not go on writing.
        let scope = self.scope.as_mut().filter(|_| !self.stop.is_cancelled());
        scope.ok_or_else(|| Error::Denied("No tool is being called.".into()))
    }

    /// For work inside an import, which epochs cannot interrupt.
    fn stopped(&self) -> impl Fn() -> bool + Sync + use<> {
        let stop = self.stop.clone();
        move || stop.is_cancelled()
    }
}

impl types::Host for Imports {}

impl From<trw_state::Error> for Error {
    fn from(error: trw_state::Error) -> Self {
        use trw_state::Error as State;
        let kind = match error {
            State::Outside { .. } | State::Hidden { .. } => Self::Denied,
            State::NotFound { .. } => Self::NotFound,
            State::TooLarge { .. } => Self::TooLarge,
            State::Refused { .. } | State::Invalid(_) => Self::Invalid,
            State::Io { .. } | State::Malformed { .. } | State::Index(_) | State::Stopped => {
                Self::Failed
            }
        };
        kind(error.to_string())
    }
}

/// Parses the object that a guest wants stored along with `label`.
fn record(label: &str, json: &str) -> Result<Object, Error> {
    if label.len() + json.len() > MAX_RECORD_BYTES {
        return Err(Error::TooLarge(format!(
            "A record holds at most {} KiB.",
            MAX_RECORD_BYTES >> 10
        )));
    }
    // Parsed one level down, as it is stored, so that whatever passes here can be read back.
    let [object]: [Object; 1] = serde_json::from_str(&format!("[{json}]"))
        .map_err(|_| Error::Invalid("A record must be a JSON object.".into()))?;
    Ok(object)
}

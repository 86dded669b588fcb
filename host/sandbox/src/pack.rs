//! A pack that can be called: compiled on first need, then instantiated for each call or kept.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};
use tokio_util::sync::CancellationToken;
use trw_manifest::{Manifest, Object, Sha256};
use trw_state::PackStore;

use crate::bindings::PackPre;
use crate::capabilities::Scope;
use crate::instance::{Instance, State};
use crate::resident::{Lease, Resident};
use crate::supervise::supervise;
use crate::{Call, Fault, Sandbox};

/// Further calls of one pack wait for a place, so that it cannot take every thread.
const CALLS_AT_ONCE: usize = 64;

const LAST_CHANCE: Duration = Duration::from_secs(1);

pub enum Code {
    Embedded(&'static [u8]),
    Stored(PackStore, Sha256),
}

pub struct Pack {
    manifest: Arc<Manifest>,
    code: Code,
    sandbox: Arc<Sandbox>,
    linked: OnceLock<PackPre<State>>,
    linking: Mutex<()>,
    resident: Resident,
    places: Semaphore,
}

impl Pack {
    /// Compiles nothing.
    pub fn new(sandbox: Arc<Sandbox>, manifest: Manifest, code: Code) -> Arc<Self> {
        Arc::new(Self {
            manifest: Arc::new(manifest),
            code,
            sandbox,
            linked: OnceLock::new(),
            linking: Mutex::new(()),
            resident: Resident::default(),
            places: Semaphore::new(CALLS_AT_ONCE),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Starts compiling in the background. A failure is left for the first call to report.
    pub fn warm(self: &Arc<Self>) {
        if self.linked.get().is_none() {
            let pack = self.clone();
            tokio::task::spawn_blocking(move || pack.link().ok());
        }
    }

    /// Dropping the future stops the guest. Compiling does not count against the time limit.
    pub async fn call(self: &Arc<Self>, call: Call) -> Result<Object, Fault> {
        let _place = self.places.acquire().await;
        let linked = match self.linked.get() {
            Some(linked) => linked.clone(),
            None => self.link_in_background().await?,
        };
        let lease = if self.manifest.resident { self.resident.lease().await } else { None };
        let timeout = Duration::from_secs_f64(call.limits.timeout_seconds);
        let (engine, stop) = (linked.engine().clone(), CancellationToken::new());
        let closing = call.closing.clone();
        let scope = Scope::new(self.manifest.clone(), call);
        tokio::select! {
            biased;
            answer = supervise(&engine, timeout, stop.clone(), |reply| serve(linked, lease, scope, stop, reply)) => answer,
            () = async { closing.cancelled().await; tokio::time::sleep(LAST_CHANCE).await } => Err(Fault::Abandoned),
        }
    }

    pub async fn compile(self: &Arc<Self>) -> Result<(), Fault> {
        self.link_in_background().await.map(drop)
    }

    async fn link_in_background(self: &Arc<Self>) -> Result<PackPre<State>, Fault> {
        let pack = self.clone();
        tokio::task::spawn_blocking(move || pack.link()).await.map_err(Fault::unloadable)?
    }

    fn link(&self) -> Result<PackPre<State>, Fault> {
        let _alone = self.linking.lock();
        if let Some(linked) = self.linked.get() {
            return Ok(linked.clone());
        }
        let wasm = match &self.code {
            Code::Embedded(wasm) => Cow::Borrowed(*wasm),
            Code::Stored(store, digest) => {
                Cow::Owned(store.get(digest).map_err(Fault::unloadable)?)
            }
        };
        let linked = self.sandbox.link(&wasm, Some(&self.manifest))?;
        Ok(self.linked.get_or_init(|| linked).clone())
    }
}

async fn serve(
    linked: PackPre<State>,
    mut lease: Option<Lease>,
    scope: Scope,
    stop: CancellationToken,
    reply: oneshot::Sender<Result<Object, Fault>>,
) {
    let limits = scope.call.limits;
    let kept =
        lease.as_mut().and_then(Lease::take).and_then(|kept| kept.reused(limits, stop.clone()));
    let mut instance = match kept {
        Some(instance) => instance,
        None => match Instance::new(&linked, limits, stop).await {
            Ok(instance) => instance,
            Err(fault) => return drop(reply.send(Err(fault))),
        },
    };
    let answer = instance.call(scope).await;
    let is_sound = matches!(answer, Ok(_) | Err(Fault::Refused { .. }));
    // Unmapping the instance comes after the reply.
    reply.send(answer).ok();
    if let Some(lease) = lease.filter(|_| is_sound) {
        lease.put_back(instance);
    }
}

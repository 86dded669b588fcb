//! A pack that can be called: compiled on first need, then instantiated for each call or kept.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OnceCell, Semaphore, oneshot};
use tokio_util::sync::CancellationToken;
use trw_manifest::{Manifest, Sha256};
use trw_state::PackStore;

use crate::capabilities::Scope;
use crate::instance::{Instance, Outfit};
use crate::linked::Linked;
use crate::resident::{Lease, Resident};
use crate::supervise::supervise;
use crate::{Call, Described, Fault, Reply, Sandbox, sandbox};

/// Further calls of one pack wait for a place, so that it cannot take every thread, nor every slot of
/// the engine's pool.
const CALLS_AT_ONCE: usize = 32;

const LONGEST_QUEUE: Duration = Duration::from_secs(120);
const LAST_CHANCE: Duration = Duration::from_secs(1);

pub enum Code {
    Embedded(&'static [u8]),
    Stored(PackStore, Sha256),
    /// The bytes that the manifest has just been taken from.
    Described(Arc<[u8]>),
}

pub struct Pack {
    manifest: Arc<Manifest>,
    code: Code,
    sandbox: Arc<Sandbox>,
    linked: OnceCell<Linked>,
    resident: Resident,
    places: Arc<Semaphore>,
}

impl Pack {
    /// Compiles nothing.
    pub fn new(sandbox: Arc<Sandbox>, manifest: Manifest, code: Code) -> Arc<Self> {
        Arc::new(Self {
            manifest: Arc::new(manifest),
            code,
            sandbox,
            linked: OnceCell::new(),
            resident: Resident::default(),
            places: Semaphore::new(CALLS_AT_ONCE).into(),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// Starts compiling in the background. A failure is left for the first call to report.
    pub fn warm(self: &Arc<Self>) {
        if self.linked.get().is_none() {
            tokio::spawn(self.clone().link());
        }
    }

    /// Dropping the future stops the guest. Compiling does not count against the time limit.
    pub async fn call(self: &Arc<Self>, call: Call) -> Result<Reply, Fault> {
        let linked = match self.linked.get() {
            Some(linked) => linked.clone(),
            None => self.link_in_background().await?,
        };
        let timeout = Duration::from_secs_f64(call.limits.timeout_seconds);
        // A guest that is stuck in the system, as on opening a FIFO, keeps its thread and so its place.
        let place =
            tokio::time::timeout(timeout.max(LONGEST_QUEUE), self.places.clone().acquire_owned());
        let place = place.await.map_err(|_| Fault::Timeout(call.limits.timeout_seconds))?;
        // What an earlier call left behind could not be had again when the plan is applied.
        let lease = if self.manifest.resident && call.chance.is_none() {
            self.resident.lease(timeout).await
        } else {
            None
        };
        let (engine, stop) = (linked.engine().clone(), CancellationToken::new());
        let closing = call.closing.clone();
        let scope = Scope::new(self.manifest.clone(), call)?;
        tokio::select! {
            biased;
            answer = supervise(&engine, timeout, stop.clone(), |reply| async move {
                let _place = place;
                serve(linked, lease, scope, stop, reply).await;
            }) => answer,
            () = async { closing.cancelled().await; tokio::time::sleep(LAST_CHANCE).await } => Err(Fault::Abandoned),
        }
    }

    pub async fn compile(self: &Arc<Self>) -> Result<(), Fault> {
        self.link_in_background().await.map(drop)
    }

    /// In a task of its own, so that a cancelled call wastes no compiling.
    async fn link_in_background(self: &Arc<Self>) -> Result<Linked, Fault> {
        tokio::spawn(self.clone().link()).await.map_err(Fault::unloadable)?
    }

    async fn link(self: Arc<Self>) -> Result<Linked, Fault> {
        let link = async || {
            let pack = self.clone();
            let linked = tokio::task::spawn_blocking(move || match &pack.code {
                Code::Embedded(wasm) => pack.sandbox.link(wasm),
                Code::Described(wasm) => pack.sandbox.link(wasm),
                Code::Stored(store, digest) => {
                    pack.sandbox.link(&store.get(digest).map_err(Fault::unloadable)?)
                }
            });
            let linked = linked.await.map_err(Fault::unloadable)??;
            linked.check_imports(&self.manifest)?;
            if let Code::Stored(..) = self.code {
                self.check_against(sandbox::describe(linked.clone()).await?)?;
            }
            Ok(linked)
        };
        self.linked.get_or_try_init(link).await.cloned()
    }

    /// Checks that the lock says of the component what the component says of itself.
    fn check_against(&self, described: Described) -> Result<(), Fault> {
        let agrees = match described {
            Described::Pack(own) => *own == *self.manifest,
            Described::Plain(own) => {
                let shapes = |tools: &[trw_manifest::ToolSpec]| -> Vec<_> {
                    tools
                        .iter()
                        .map(|tool| (tool.name.clone(), tool.input_schema.clone()))
                        .collect()
                };
                shapes(&own) == shapes(&self.manifest.tools)
            }
        };
        agrees.then_some(()).ok_or_else(|| {
            Fault::unloadable("its manifest in .trw/packs.lock differs from the component's own")
        })
    }
}

async fn serve(
    linked: Linked,
    mut lease: Option<Lease>,
    scope: Scope,
    stop: CancellationToken,
    reply: oneshot::Sender<Result<Reply, Fault>>,
) {
    let limits = scope.call.limits;
    let outfit = Outfit { mounts: scope.mounts.clone(), chance: scope.call.chance };
    let kept = lease
        .as_mut()
        .and_then(Lease::take)
        .and_then(|kept| kept.reused(&outfit, limits, stop.clone()));
    let mut instance = match kept {
        Some(instance) => instance,
        None => match Instance::new(&linked, outfit, limits, stop).await {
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

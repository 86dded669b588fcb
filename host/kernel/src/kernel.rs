//! What one server process holds.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use trw_manifest::{Lock, Manifest, TaskType};
use trw_sandbox::{Code, Launch, Pack, Sandbox};
use trw_state::config::{Overrides, Problem, Sources};
use trw_state::runs::RunId;
use trw_state::{Discovery, Project, SessionId, TrustStore, UserDirs};

use crate::catalog::Catalog;
use crate::checks::Checks;
use crate::context::Context;
use crate::gate::Demands;
use crate::grants::Grants;
use crate::plans::Pending;
use crate::queue::Queue;
use crate::solo::Served;
use crate::surface::{RunKind, Surface};
use crate::view::{Inputs, View};
use crate::{Caller, Solo, Tool, Turn};

/// A pack that is embedded in the binary.
pub struct Bundled {
    pub manifest: Manifest,
    pub wasm: &'static [u8],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Door {
    Mcp,
    /// A person's: no tool is masked, and a plan may reach any stage.
    CommandLine,
}

/// What becomes of plans.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writes {
    /// There is no `trw_apply`.
    Off,
    /// Applying makes every check, and changes nothing.
    Rehearsed,
    On,
}

pub struct Options {
    pub user: UserDirs,
    pub discovery: Discovery,
    pub overrides: Overrides,
    /// `TRW_SESSION_ID`.
    pub session: Option<SessionId>,
    pub bundled: Vec<Bundled>,
    pub door: Door,
    pub writes: Writes,
    pub solo: Option<Solo>,
    /// The flags with which a person's `trw-mcp call` finds the same pack and settings.
    pub pack_flags: Vec<String>,
}

pub struct Kernel {
    pub(crate) launch: Arc<Launch>,
    pub(crate) door: Door,
    pub(crate) writes: Writes,
    pub(crate) solo: Option<Served>,
    pub(crate) pack_flags: Vec<String>,
    pub(crate) pending: Pending,
    pub(crate) sandbox: Arc<Sandbox>,
    /// The kernel's tools and the bundled packs'.
    pub(crate) built_in: Catalog,
    pub(crate) grants: Mutex<Grants>,
    pub(crate) checks: Mutex<HashMap<RunId, Arc<Checks>>>,
    pub(crate) in_flight: Queue,
    /// Cancelled when the client has hung up.
    pub(crate) closing: CancellationToken,
    calls: Queue,
    process: Caller,
    discovery: Discovery,
    workspace: OnceLock<Option<(Arc<Project>, TrustStore)>>,
    config: Sources,
    view: Mutex<Option<Arc<View>>>,
}

impl Kernel {
    /// Creates nothing on disk and compiles nothing.
    pub fn new(options: Options) -> trw_state::Result<Arc<Self>> {
        let Options {
            user,
            discovery,
            overrides,
            session,
            bundled,
            door,
            writes,
            solo,
            pack_flags,
        } = options;
        let sandbox = Sandbox::new(user.cache.clone());
        let mut built_in = Catalog::of_kernel(true, door == Door::Mcp && writes != Writes::Off);
        for Bundled { manifest, wasm } in bundled {
            if let Err(reason) =
                built_in.add(Pack::new(sandbox.clone(), manifest, Code::Embedded(wasm)))
            {
                tracing::error!("a bundled pack is left out: {reason}");
            }
        }
        let kernel = Self {
            config: Sources::new(&user, overrides),
            process: Caller::of_process(session),
            grants: Mutex::default(),
            checks: Mutex::default(),
            in_flight: Queue::default(),
            closing: CancellationToken::new(),
            calls: Queue::default(),
            workspace: OnceLock::new(),
            view: Mutex::new(None),
            launch: Arc::new(Launch {
                user,
                named_workspace: discovery.named.clone(),
                working_dir: discovery.working_dir.clone(),
            }),
            door,
            writes,
            solo: solo.map(Served::new),
            pack_flags,
            pending: Pending::default(),
            sandbox,
            built_in,
            discovery,
        };
        if let Some(root) = kernel.discovery.at_start()? {
            kernel.settle(Some(root));
        }
        Ok(Arc::new(kernel))
    }

    /// True until the search for the workspace is over. The door ends it with [`Self::offer_roots`].
    pub fn wants_roots(&self) -> bool {
        self.workspace.get().is_none()
    }

    pub fn offer_roots(&self, roots: &[PathBuf]) {
        self.settle(self.discovery.with_roots(roots));
    }

    fn settle(&self, root: Option<PathBuf>) {
        self.workspace.get_or_init(|| {
            let project = Project::new(root?, &self.launch.user);
            let trust = TrustStore::new(&self.launch.user, &project);
            Some((Arc::new(project), trust))
        });
    }

    /// The caller of a request, given the conversation that the request names.
    pub fn caller(&self, conversation: Option<&str>) -> Caller {
        self.process.within(conversation)
    }

    /// To be taken as each call arrives, in the order of arrival.
    pub fn turn(&self) -> Turn {
        self.calls.join()
    }

    /// The tools to list for `caller`.
    pub fn surface(self: &Arc<Self>, caller: &Caller) -> Vec<Arc<Tool>> {
        Context::new(self, self.view(), caller.clone(), None).listed_tools()
    }

    /// The tools with no run, and then those of each task type.
    pub fn surfaces(&self) -> Vec<(Option<TaskType>, Vec<Arc<Tool>>)> {
        let view = self.view();
        let task_types = view.task_types.iter().map(|name| name.parse().ok());
        let surfaces = [None].into_iter().chain(task_types).map(|task_type: Option<TaskType>| {
            let run = task_type.as_ref().map_or(RunKind::None, |task_type| RunKind::Open {
                task_type,
                is_gated: Demands::of(view.config(), task_type, None).is_gated(),
            });
            let tools = Surface::ungranted(view.config(), run).tools(&view.catalog);
            (task_type, tools)
        });
        surfaces.collect()
    }

    /// Every tool, masked or not.
    pub fn catalog(&self) -> Vec<Arc<Tool>> {
        self.view().catalog.tools.clone()
    }

    pub fn config(&self) -> Arc<trw_state::config::Config> {
        self.view().inputs.config.clone()
    }

    pub fn enabled_packs(&self) -> Vec<Arc<Pack>> {
        let view = self.view();
        view.catalog
            .packs
            .values()
            .filter(|pack| view.config().is_enabled(&pack.manifest().name))
            .cloned()
            .collect()
    }

    pub fn awaits_trust(&self) -> bool {
        self.view().awaits_trust()
    }

    /// For a session that has ended while the process goes on: its runs are no longer reserved.
    pub fn leave(&self, caller: &Caller) -> trw_state::Result<()> {
        let view = self.view();
        match view.project().map(|project| project.pins()).zip(caller.pin_key()) {
            Some((pins, key))
                if *caller != self.process && pins.current()?.open_runs(key).next().is_some() =>
            {
                pins.leave(key)
            }
            _ => Ok(()),
        }
    }

    pub async fn closed(&self) {
        self.closing.cancelled().await;
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.view().problems.clone()
    }

    /// Why a pack could not be served beside the built-in tools and the other packs of `lock`.
    pub fn conflict(&self, manifest: &Manifest, lock: &Lock) -> Option<String> {
        let mut catalog = self.built_in.clone();
        let others = lock.packs.values().filter(|other| other.manifest.name != manifest.name);
        for other in others {
            catalog
                .add(Pack::new(self.sandbox.clone(), other.manifest.clone(), Code::Embedded(&[])))
                .ok();
        }
        catalog.conflict(manifest)
    }

    pub(crate) fn trust_store(&self) -> Option<&TrustStore> {
        self.workspace.get()?.as_ref().map(|(_, trust)| trust)
    }

    /// For what can afford to be a moment out of date.
    pub(crate) fn last_view(&self) -> Arc<View> {
        let last = self.view.lock().clone();
        last.unwrap_or_else(|| self.view())
    }

    /// Looks at each file that the view rests on, so an edit counts from the very next call.
    pub(crate) fn view(&self) -> Arc<View> {
        let workspace = self.workspace.get().and_then(Option::as_ref);
        let mut view = self.view.lock();
        let inputs = || Inputs {
            config: self.config.current(workspace.map(|(project, _)| &**project)),
            project: workspace.map(|(project, _)| project.clone()),
            lock: workspace.map(|(project, _)| project.lock_file()),
            served: self.solo.as_ref().and_then(Served::loaded),
            trusted_digest: workspace.and_then(|(_, trust)| trust.recorded()),
        };
        let first = inputs();
        if let Some(view) = view.as_ref().filter(|view| view.inputs.is_same(&first)) {
            return view.clone();
        }
        let mut new = View::new(self, first, view.as_deref());
        if let Some((_, trust)) = workspace.filter(|_| new.awaits_trust()) {
            trust.await_change();
            new = View::new(self, inputs(), view.as_deref());
        }
        view.insert(Arc::new(new)).clone()
    }
}

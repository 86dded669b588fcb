//! The config and the catalog at one moment. A call sees one view from start to end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use trw_manifest::{Lock, PackName, ToolName};
use trw_sandbox::{Code, Pack};
use trw_state::config::{Config, Problem, Setting};
use trw_state::{PackStore, Project, Trust, nearest};

use crate::catalog::Catalog;
use crate::{Kernel, task_types};

const LOCK_FILE: &str = ".trw/packs.lock";

/// All that a view is made from.
pub(crate) struct Inputs {
    pub(crate) config: Arc<Config>,
    pub(crate) project: Option<Arc<Project>>,
    pub(crate) lock: Option<Arc<Result<Lock, String>>>,
    pub(crate) trusted_digest: Option<String>,
}

pub(crate) struct View {
    pub(crate) inputs: Inputs,
    pub(crate) catalog: Catalog,
    pub(crate) task_types: BTreeSet<String>,
    pub(crate) trusted: bool,
    /// The tools of outside packs that await trust.
    pub(crate) withheld: BTreeMap<ToolName, PackName>,
    pub(crate) problems: Vec<Problem>,
}

impl Inputs {
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.config, &other.config)
            && self.lock.as_ref().map(Arc::as_ptr) == other.lock.as_ref().map(Arc::as_ptr)
            && self.trusted_digest == other.trusted_digest
    }
}

impl View {
    /// Packs that `last` has loaded stay loaded.
    pub(crate) fn new(kernel: &Kernel, inputs: Inputs, last: Option<&Self>) -> Self {
        let mut problems: Vec<_> = inputs.config.problems().cloned().collect();
        let no_packs = Lock::default();
        let lock = match inputs.lock.as_deref() {
            Some(Ok(lock)) => lock,
            Some(Err(reason)) => {
                problems.push(Problem::in_file(LOCK_FILE, reason));
                &no_packs
            }
            None => &no_packs,
        };
        let trust = Trust::needed_by(&inputs.config, lock);
        let trusted =
            inputs.trusted_digest.as_ref().is_some_and(|digest| *digest == trust.digest());
        let mut catalog = kernel.built_in.clone();
        let mut withheld = BTreeMap::new();
        for (name, locked) in &lock.packs {
            let manifest = &locked.manifest;
            if !trusted {
                withheld
                    .extend(manifest.tools.iter().map(|tool| (tool.name.clone(), name.clone())));
                continue;
            }
            let added =
                locked.origin.as_ref().ok_or_else(|| "it has no origin".to_owned()).and_then(
                    |origin| {
                        let loaded = last.filter(|last| last.locked(name) == Some(locked));
                        let loaded = loaded.and_then(|last| last.catalog.packs.get(name).cloned());
                        catalog.add(loaded.unwrap_or_else(|| {
                            let code =
                                Code::Stored(PackStore::new(&kernel.user), origin.sha256.clone());
                            Pack::new(kernel.sandbox.clone(), manifest.clone(), code)
                        }))
                    },
                );
            if let Err(reason) = added {
                problems.push(Problem::in_file(
                    LOCK_FILE,
                    format!("the pack {name} is left out: {reason}"),
                ));
            }
        }
        let task_types = task_types::known(&catalog, &inputs.config);
        problems.extend(misspelt_names(&inputs.config, &catalog, lock, &task_types));
        Self { catalog, task_types, trusted, withheld, problems, inputs }
    }

    pub(crate) fn config(&self) -> &Config {
        &self.inputs.config
    }

    pub(crate) fn project(&self) -> Option<&Arc<Project>> {
        self.inputs.project.as_ref()
    }

    pub(crate) fn awaits_trust(&self) -> bool {
        !self.trusted
            && (!self.withheld.is_empty()
                || !Trust::needed_by(self.config(), &Lock::default()).is_needless())
    }

    fn locked(&self, pack: &PackName) -> Option<&trw_manifest::LockedPack> {
        self.inputs.lock.as_deref()?.as_ref().ok()?.packs.get(pack)
    }
}

/// The config's names of packs, tools and task types can only be checked against the catalog.
fn misspelt_names(
    config: &Config,
    catalog: &Catalog,
    lock: &Lock,
    task_types: &BTreeSet<String>,
) -> Vec<Problem> {
    let packs = || catalog.packs.keys().chain(lock.packs.keys()).map(PackName::as_str);
    let outside =
        || lock.packs.values().flat_map(|pack| &pack.manifest.tools).map(|tool| &tool.name);
    let tools =
        || catalog.tools.iter().map(|tool| &tool.name).chain(outside()).map(ToolName::as_str);
    let mut problems = Vec::new();
    for (key, entry) in config.entries() {
        let mut report = |what: &str, name: &str, near: Option<&str>| {
            let hint = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
            // The user's own file may well name what only another project has.
            if near.is_some() || !entry.place.is_the_users() {
                problems.push(Problem::at(
                    &entry.place,
                    key,
                    format!("there is no {what} {name}{hint}"),
                ));
            }
        };
        for name in entry
            .setting
            .packs()
            .iter()
            .map(PackName::as_str)
            .filter(|name| !packs().any(|known| known == *name))
        {
            report("pack", name, nearest(name, packs()));
        }
        match &entry.setting {
            Setting::DenyTools(globs) => {
                for glob in globs
                    .iter()
                    .map(|glob| glob.compile_matcher())
                    .filter(|glob| !tools().any(|tool| glob.is_match(tool)))
                {
                    let pattern = glob.glob().glob();
                    report(
                        "tool",
                        pattern,
                        catalog.nearest(pattern).filter(|_| !pattern.contains('*')),
                    );
                }
            }
            Setting::GateModeFor(name, _) if !task_types.contains(name.as_str()) => {
                report(
                    "task type",
                    name.as_str(),
                    nearest(name.as_str(), task_types.iter().map(String::as_str)),
                );
            }
            _ => {}
        }
    }
    problems
}

//! The config and the catalog at one moment. A call sees one view from start to end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use trw_manifest::{Lock, Manifest, PackName, ToolName};
use trw_sandbox::{Code, Pack};
use trw_state::config::{Config, Problem, Setting};
use trw_state::{PackStore, Project, Trust, nearest};

use crate::catalog::Catalog;
use crate::settings::Settings;
use crate::{Kernel, task_types};

const LOCK_FILE: &str = ".trw/packs.lock";

/// All that a view is made from.
pub(crate) struct Inputs {
    pub(crate) config: Arc<Config>,
    pub(crate) project: Option<Arc<Project>>,
    pub(crate) lock: Option<Arc<Result<Lock, String>>>,
    /// The file that `--pack` names.
    pub(crate) served: Option<Arc<Pack>>,
    pub(crate) trusted_digest: Option<String>,
}

pub(crate) struct View {
    pub(crate) inputs: Inputs,
    pub(crate) catalog: Catalog,
    pub(crate) task_types: BTreeSet<String>,
    pub(crate) trusted: bool,
    needs_trust: bool,
    pub(crate) settings: Settings,
    /// The tools of outside packs that await trust.
    pub(crate) withheld: BTreeMap<ToolName, PackName>,
    pub(crate) problems: Vec<Problem>,
}

impl Inputs {
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.config, &other.config)
            && self.lock.as_ref().map(Arc::as_ptr) == other.lock.as_ref().map(Arc::as_ptr)
            && self.served.as_ref().map(Arc::as_ptr) == other.served.as_ref().map(Arc::as_ptr)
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
        let trust = Trust::needed_by(&inputs.config, lock, &kernel.bundled_manifests());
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
                            let code = Code::Stored(
                                PackStore::new(&kernel.launch.user),
                                origin.sha256.clone(),
                            );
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
        problems.extend(misspelt_names(&inputs, &catalog, lock, &task_types));
        if let Some(solo) = &kernel.solo {
            catalog = solo.catalog(&catalog, inputs.served.clone());
        }
        let settings =
            Settings::new(&inputs.config, &catalog, trusted.then_some(&trust), &mut problems);
        let has_remote =
            inputs.config.environments.values().any(|environment| environment.ssh.is_some());
        let reaching = catalog.packs.iter().filter(|(name, pack)| {
            inputs.config.is_enabled(name)
                && settings.reach_out(
                    pack.manifest(),
                    has_remote && environments_count(&inputs.config, trusted),
                )
        });
        let reaching: Vec<_> = reaching.map(|(name, _)| name.clone()).collect();
        catalog.open_world(&reaching);
        let needs_trust = !trust.is_needless();
        Self { catalog, task_types, trusted, needs_trust, settings, withheld, problems, inputs }
    }

    pub(crate) fn config(&self) -> &Config {
        &self.inputs.config
    }

    pub(crate) fn project(&self) -> Option<&Arc<Project>> {
        self.inputs.project.as_ref()
    }

    pub(crate) fn awaits_trust(&self) -> bool {
        self.needs_trust && !self.trusted
    }

    /// Prompts and resources are the user's to pick, so no task type masks them.
    pub(crate) fn offered_packs(&self) -> impl Iterator<Item = &Arc<Pack>> {
        let is_offered = |pack: &&Arc<Pack>| {
            !self.config().is_unguarded() && self.config().is_enabled(&pack.manifest().name)
        };
        self.catalog.packs.values().filter(is_offered)
    }

    /// The first prompt or resource that `find` finds, with its pack.
    pub(crate) fn offer<T>(
        &self,
        find: impl Fn(&Manifest) -> Option<&T>,
    ) -> Option<(&Arc<Pack>, &T)> {
        self.offered_packs().find_map(|pack| Some((pack, find(pack.manifest())?)))
    }

    fn locked(&self, pack: &PackName) -> Option<&trw_manifest::LockedPack> {
        self.inputs.lock.as_deref()?.as_ref().ok()?.packs.get(pack)
    }
}

/// Those of the user's own config need no trust, unless the project has a say in any.
pub(crate) fn environments_count(config: &Config, trusted: bool) -> bool {
    let is_about_them = |setting: &Setting| {
        matches!(setting, Setting::Environment(..) | Setting::BackupBeforePush(false))
    };
    trusted
        || !config
            .entries()
            .any(|(_, entry)| entry.place.is_the_projects() && is_about_them(&entry.setting))
}

/// The config's names of packs, tools and task types can only be checked against the catalog.
fn misspelt_names(
    Inputs { config, served, .. }: &Inputs,
    catalog: &Catalog,
    lock: &Lock,
    task_types: &BTreeSet<String>,
) -> Vec<Problem> {
    let packs = || {
        catalog
            .packs
            .keys()
            .chain(lock.packs.keys())
            .chain(served.iter().map(|pack| &pack.manifest().name))
            .map(PackName::as_str)
    };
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

//! The layers folded into the values that count.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use globset::{Glob, GlobSet};
use serde_json::Value;
use trw_manifest::{Limits, Manifest, PackName, TaskType};

use super::layer::Layer;
use super::{Entry, Environment, GateMode, Problem, ResolutionMode, ReviewMode, Setting};

/// Lowest first: user, project, variables, flags.
pub(super) type Layers = [Arc<Layer>; 4];
const PROJECT: usize = 1;

#[derive(Debug, Clone)]
pub struct Config {
    pub tool_resolution_mode: ResolutionMode,
    pub task_packs: BTreeMap<TaskType, Vec<PackName>>,
    pub packs: BTreeMap<PackName, PackConfig>,
    pub deliver_gate_mode: GateMode,
    pub deliver_gate_task_type_overrides: BTreeMap<TaskType, GateMode>,
    pub review_gate_mode: ReviewMode,
    pub runs_root: String,
    pub pin_ttl: Duration,
    pub environments: BTreeMap<String, Environment>,
    pub backup_before_push: bool,
    run_staleness_hours: f64,
    run_staleness_grace_hours: f64,
    denied: GlobSet,
    pub(super) layers: Layers,
}

#[derive(Debug, Clone, Default)]
pub struct PackConfig {
    pub disabled: bool,
    /// Lowest layer first, each with whether it is the project's.
    limits: Vec<(Setting, bool)>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            tool_resolution_mode: ResolutionMode::default(),
            task_packs: BTreeMap::new(),
            packs: BTreeMap::new(),
            deliver_gate_mode: GateMode::default(),
            deliver_gate_task_type_overrides: BTreeMap::new(),
            review_gate_mode: ReviewMode::default(),
            runs_root: ".trw/runs".into(),
            pin_ttl: Duration::from_hours(24),
            environments: BTreeMap::new(),
            backup_before_push: true,
            run_staleness_hours: 48.0,
            run_staleness_grace_hours: 12.0,
            denied: GlobSet::empty(),
            layers: Layers::default(),
        }
    }
}

impl Config {
    pub(super) fn of(layers: Layers) -> Self {
        let mut config = Self { layers: layers.clone(), ..Self::default() };
        let mut denied = Vec::new();
        for (rank, layer) in layers.iter().enumerate() {
            for entry in layer.entries.values() {
                config.apply(entry.setting.clone(), rank == PROJECT, &mut denied);
            }
        }
        // Valid globs fail to build only when they are absurdly many.
        let everything = || GlobSet::new(Glob::new("*")).expect("one valid glob");
        config.denied = GlobSet::new(denied).unwrap_or_else(|_| everything());
        config
    }

    /// The config that one project file gives.
    pub fn from_yaml(text: &str) -> Self {
        let mut layers = Layers::default();
        layers[PROJECT] = Arc::new(Layer::of_file("config.yaml", Ok(Some(text.into())), None));
        Self::of(layers)
    }

    fn apply(&mut self, setting: Setting, from_project: bool, denied: &mut Vec<Glob>) {
        match setting {
            Setting::ResolutionMode(mode) => self.tool_resolution_mode = mode,
            Setting::TaskPacks(task_type, packs) => drop(self.task_packs.insert(task_type, packs)),
            Setting::DenyTools(globs) => denied.extend(globs),
            Setting::PackEnabled(pack, enabled) => {
                self.packs.entry(pack).or_default().disabled = !enabled
            }
            // Only the catalog can tell which of these are good.
            Setting::PackSetting(..) | Setting::Shared(..) => {}
            Setting::Environment(name, environment) => {
                drop(self.environments.insert(name, *environment))
            }
            Setting::BackupBeforePush(is_on) => self.backup_before_push = is_on,
            Setting::PackMemory(ref pack, _) | Setting::PackTimeout(ref pack, _) => {
                self.packs.entry(pack.clone()).or_default().limits.push((setting, from_project));
            }
            Setting::GateMode(mode) => self.deliver_gate_mode = mode,
            Setting::GateModeFor(task_type, mode) => {
                self.deliver_gate_task_type_overrides.insert(task_type, mode);
            }
            Setting::ReviewMode(mode) => self.review_gate_mode = mode,
            Setting::StalenessHours(hours) => self.run_staleness_hours = hours,
            Setting::StalenessGraceHours(hours) => self.run_staleness_grace_hours = hours,
            Setting::RunsRoot(path) => self.runs_root = path,
            Setting::PinTtlHours(hours) => self.pin_ttl = Duration::from_secs_f64(hours * 3600.0),
        }
    }

    /// How long a run may lie idle before `gc` marks it abandoned.
    pub fn abandoned_after(&self) -> Duration {
        Duration::from_secs_f64(
            (self.run_staleness_hours + self.run_staleness_grace_hours) * 3600.0,
        )
    }

    /// The Python server's keys that are set and mean nothing here.
    pub fn inert_keys(&self) -> impl Iterator<Item = &String> {
        self.layers.iter().flat_map(|layer| &layer.inert)
    }

    pub fn denies(&self, tool: &str) -> bool {
        self.denied.is_match(tool)
    }

    pub fn is_enabled(&self, pack: &PackName) -> bool {
        self.packs.get(pack).is_none_or(|pack| !pack.disabled)
    }

    /// A project that is not `trusted` can lower a pack's limits and cannot raise them.
    pub fn limits(&self, pack: &PackName, mut limits: Limits, trusted: bool) -> Limits {
        for (setting, from_project) in self.packs.get(pack).iter().flat_map(|pack| &pack.limits) {
            let may_raise = trusted || !from_project;
            match *setting {
                Setting::PackMemory(_, mb) if may_raise || mb < limits.memory_mb => {
                    limits.memory_mb = mb
                }
                Setting::PackTimeout(_, seconds)
                    if may_raise || seconds < limits.timeout_seconds =>
                {
                    limits.timeout_seconds = seconds;
                }
                _ => {}
            }
        }
        limits
    }

    /// The project's values that a cloned repository could abuse. Lowering a limit below the
    /// default needs no trust, nor does switching something off.
    pub fn needing_trust(&self, packs: &[&Manifest]) -> Vec<(&str, &Value)> {
        let usual = Limits::default();
        let reaches = |setting: &Setting| {
            packs.iter().any(|pack| {
                setting
                    .of_pack(pack)
                    .is_some_and(|(name, _)| pack.reaching_settings().any(|own| own == name))
            })
        };
        let needs_trust = |entry: &Entry| match &entry.setting {
            Setting::PackMemory(_, mb) => *mb > usual.memory_mb,
            Setting::PackTimeout(_, seconds) => *seconds > usual.timeout_seconds,
            Setting::Environment(..) => true,
            Setting::BackupBeforePush(is_on) => !is_on,
            Setting::Shared(_, Value::Bool(consents)) => *consents,
            Setting::Shared(_, value)
                if value == "" || value.as_array().is_some_and(Vec::is_empty) =>
            {
                false
            }
            setting => reaches(setting),
        };
        let entries = self.layers[PROJECT].entries.iter().filter(|(_, entry)| needs_trust(entry));
        entries.map(|(key, entry)| (key.as_str(), &entry.value)).collect()
    }

    /// A guard's value is unknown, so only the kernel may be served.
    pub fn is_unguarded(&self) -> bool {
        self.layers.iter().any(|layer| layer.unguarded)
    }

    /// A guard is faulty, though its last good value may stand in. The faulty edit may have been
    /// meant to protect a stage, so nothing is applied meanwhile.
    pub fn has_faulty_guard(&self) -> bool {
        self.layers.iter().any(|layer| layer.has_faulty_guard())
    }

    /// Every good value with its dotted key, lowest layer first.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.layers
            .iter()
            .flat_map(|layer| &layer.entries)
            .map(|(key, entry)| (key.as_str(), entry))
    }

    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.layers.iter().flat_map(|layer| &layer.problems)
    }
}

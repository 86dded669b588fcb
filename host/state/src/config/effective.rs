//! The layers folded into the values that count.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use globset::{Glob, GlobSet};
use serde_json::Value;
use trw_manifest::{Limits, Object, PackName, TaskType};

use super::layer::Layer;
use super::{Entry, GateMode, Problem, ResolutionMode, ReviewMode, Setting};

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
    run_staleness_hours: f64,
    run_staleness_grace_hours: f64,
    denied: GlobSet,
    pub(super) layers: Layers,
}

#[derive(Debug, Clone, Default)]
pub struct PackConfig {
    pub disabled: bool,
    pub settings: Object,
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
            Setting::PackSettings(pack, settings) => {
                self.packs.entry(pack).or_default().settings.extend(settings)
            }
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

    /// The project's values that may raise a limit. Lowering one below the default needs no trust.
    pub(crate) fn needing_trust(&self) -> impl Iterator<Item = (&str, &Value)> {
        let usual = Limits::default();
        let raises = move |entry: &Entry| match entry.setting {
            Setting::PackMemory(_, mb) => mb > usual.memory_mb,
            Setting::PackTimeout(_, seconds) => seconds > usual.timeout_seconds,
            _ => false,
        };
        let entries = self.layers[PROJECT].entries.iter();
        entries
            .filter(move |(_, entry)| raises(entry))
            .map(|(key, entry)| (key.as_str(), &entry.value))
    }

    /// A guard's value is unknown, so only the kernel may be served.
    pub fn is_unguarded(&self) -> bool {
        self.layers.iter().any(|layer| layer.unguarded)
    }

    /// The values that count. A pack's settings may hold secrets, so only their names are given.
    pub fn to_public_json(&self) -> Value {
        let mut values = serde_json::json!({
            "tool_resolution_mode": self.tool_resolution_mode,
            "task_packs": self.task_packs,
            "deny_tools": [],
            "deliver_gate_mode": self.deliver_gate_mode,
            "deliver_gate_task_type_overrides": self.deliver_gate_task_type_overrides,
            "review_gate_mode": self.review_gate_mode,
            "runs_root": self.runs_root,
            "pin_ttl_hours": self.pin_ttl.as_secs_f64() / 3600.0,
            "run_staleness_hours": self.run_staleness_hours,
            "run_staleness_grace_hours": self.run_staleness_grace_hours,
            "packs": {},
        });
        let mut denied = Vec::new();
        for (_, entry) in self.entries() {
            let packs = &mut values["packs"];
            match &entry.setting {
                Setting::DenyTools(globs) => denied.extend(globs.iter().map(Glob::glob)),
                Setting::PackEnabled(pack, enabled) => {
                    packs[pack.as_str()]["enabled"] = (*enabled).into()
                }
                Setting::PackMemory(pack, mb) => {
                    packs[pack.as_str()]["limits"]["memory_mb"] = (*mb).into()
                }
                Setting::PackTimeout(pack, seconds) => {
                    packs[pack.as_str()]["limits"]["timeout_seconds"] = (*seconds).into()
                }
                Setting::PackSettings(pack, settings) => {
                    settings.keys().for_each(|name| {
                        packs[pack.as_str()]["settings"][name] = "(hidden)".into()
                    });
                }
                _ => {}
            }
        }
        values["deny_tools"] = denied.into();
        values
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

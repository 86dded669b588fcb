//! A pack's description of itself: all that the host knows of it.

use serde::{Deserialize, Serialize};

use crate::{Capability, Dir, Object, PackName, PlanScope, Route, Secret, TaskType, ToolName};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub name: PackName,
    pub version: semver::Version,
    pub description: String,
    /// Runs of these types get the pack's tools, unless `task_packs` says otherwise.
    #[serde(default)]
    pub task_types: Vec<TaskType>,
    #[serde(default)]
    pub capabilities: Vec<Capability>,
    /// Keep one instance between calls.
    #[serde(default)]
    pub resident: bool,
    #[serde(default)]
    pub limits: Limits,
    /// The schema of `packs.<name>.settings`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<Object>,
    /// Under `--pack`, a folder that holds a file of one of these names counts as a workspace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub workspace_markers: Vec<String>,
    pub tools: Vec<ToolSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prompts: Vec<PromptSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceSpec>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PromptSpec {
    pub name: ToolName,
    pub description: String,
    /// Its properties are the prompt's arguments, each a string.
    pub input_schema: Object,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResourceSpec {
    pub uri: String,
    pub name: String,
    pub description: String,
    pub media_type: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolSpec {
    pub name: ToolName,
    pub description: String,
    pub effect: Effect,
    pub input_schema: Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Changes nothing but the pack's cache.
    Read,
    /// Adds to the run, its evidence or the project's memory.
    Record,
    /// Returns steps for the host to apply.
    Plan,
}

/// What one call may use.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub memory_mb: u32,
    pub timeout_seconds: f64,
}

impl Limits {
    /// All that a 32-bit guest can address.
    pub const MAX_MEMORY_MB: u32 = 4096;
    pub const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_mb: 256, timeout_seconds: 30.0 }
    }
}

impl Manifest {
    pub fn declares(&self, wanted: &Capability) -> bool {
        self.capabilities.iter().any(|held| held.covers(wanted))
    }

    /// In words, what it may do and `old` might not.
    pub fn widenings(&self, old: &Self) -> Vec<String> {
        let capabilities = self.capabilities.iter().filter(|wanted| !old.declares(wanted));
        let Limits { memory_mb, timeout_seconds } = self.limits;
        let is_raised =
            memory_mb > old.limits.memory_mb || timeout_seconds > old.limits.timeout_seconds;
        let limits =
            is_raised.then(|| format!("limits of {memory_mb} MiB and {timeout_seconds} s"));
        capabilities.map(|wanted| format!("the capability {wanted}")).chain(limits).collect()
    }

    fn parts<'a, T: 'a>(
        &'a self,
        of: fn(&Capability) -> Option<&[T]>,
    ) -> impl Iterator<Item = &'a T> {
        self.capabilities.iter().filter_map(of).flatten()
    }

    pub fn dirs(&self) -> impl Iterator<Item = &Dir> {
        self.parts(|held| if let Capability::Dirs(dirs) = held { Some(dirs) } else { None })
    }

    pub fn routes(&self) -> impl Iterator<Item = &Route> {
        self.parts(|held| if let Capability::Http(routes) = held { Some(routes) } else { None })
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        self.parts(|held| if let Capability::Secrets(all) = held { Some(all) } else { None })
    }

    pub fn plan_scopes(&self) -> impl Iterator<Item = &PlanScope> {
        self.parts(|held| match held {
            Capability::Plan(scope) => Some(std::slice::from_ref(scope)),
            _ => None,
        })
    }

    /// The routes of its plans' `send` steps.
    pub fn send_routes(&self) -> impl Iterator<Item = &Route> {
        self.plan_scopes().flat_map(|scope| &scope.send)
    }

    pub fn local_service(&self) -> Option<&crate::LocalService> {
        self.capabilities.iter().find_map(|held| match held {
            Capability::LocalService(service) => Some(service),
            _ => None,
        })
    }

    /// The settings that name a folder or a host, and so need trust.
    pub fn reaching_settings(&self) -> impl Iterator<Item = &str> {
        let routes = self.routes().chain(self.send_routes()).map(|route| &route.host);
        let hosts = routes.chain(self.secrets().map(|secret| &secret.host));
        let of_service = self.local_service().into_iter().flat_map(|service| service.settings());
        let of_dirs = self.dirs().map(|dir| dir.setting.as_str());
        hosts.filter_map(|host| host.strip_prefix('$')).chain(of_dirs).chain(of_service)
    }

    /// The schema of each setting, by name.
    pub fn setting_schemas(&self) -> Option<&Object> {
        self.settings.as_ref()?.get("properties")?.as_object()
    }
}

//! What a pack may ask of the host.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Dir, LocalService, PlanScope, Route, Secret};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Capability {
    /// List and read the project's files.
    Workspace,
    /// Commits, and the files that they touched.
    History,
    /// The run's record and events.
    Run(Access),
    /// The project's learnings.
    Memory(Access),
    /// Record these kinds of evidence for the delivery gate.
    Evidence(Vec<EvidenceKind>),
    /// A private, disposable key-value store.
    Cache,
    /// Read the config in effect.
    Config,
    /// Read folders that the operator names.
    Dirs(Vec<Dir>),
    /// Send requests through `wasi:http`.
    Http(Vec<Route>),
    /// Have the host add credentials to requests.
    Secrets(Vec<Secret>),
    /// Call a loopback service that is announced in a file.
    LocalService(LocalService),
    /// Look at the declared environments.
    Environments,
    /// What the pack's plans may ask for.
    Plan(PlanScope),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    /// Includes reading.
    Write,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvidenceKind {
    Build,
    Review,
}

impl Capability {
    /// Its name, which is also that of the interface that it lets a component import.
    pub fn interface(&self) -> &'static str {
        match self {
            Self::Workspace => "workspace",
            Self::Run(_) => "run",
            Self::Memory(_) => "memory",
            Self::Evidence(_) => "evidence",
            Self::Cache => "cache",
            Self::History => "history",
            Self::Config => "config",
            Self::Dirs(_) => "dirs",
            Self::Http(_) => "http",
            Self::Secrets(_) => "secrets",
            Self::LocalService(_) => "local-service",
            Self::Environments => "environments",
            Self::Plan(_) => "plan",
        }
    }

    pub fn covers(&self, wanted: &Self) -> bool {
        match (self, wanted) {
            (Self::Run(held), Self::Run(wanted)) | (Self::Memory(held), Self::Memory(wanted)) => {
                held >= wanted
            }
            (Self::Evidence(held), Self::Evidence(wanted)) => {
                wanted.iter().all(|kind| held.contains(kind))
            }
            _ => self == wanted,
        }
    }

    /// Whether using it changes something that outlasts the caches.
    pub fn writes(&self) -> bool {
        self.writes_to_run() || *self == Self::Memory(Access::Write)
    }

    pub fn leaves_the_workspace(&self) -> bool {
        matches!(self, Self::Dirs(_) | Self::Http(_) | Self::Secrets(_) | Self::LocalService(_))
    }

    pub fn writes_to_run(&self) -> bool {
        matches!(self, Self::Run(Access::Write) | Self::Evidence(_))
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.interface())?;
        match self {
            Self::Run(Access::Read) | Self::Memory(Access::Read) => f.write_str(" (read)"),
            Self::Run(Access::Write) | Self::Memory(Access::Write) => f.write_str(" (write)"),
            Self::Evidence(kinds) => each(f, kinds),
            Self::Dirs(dirs) => each(f, dirs),
            Self::Http(routes) => each(f, routes),
            Self::Secrets(secrets) => each(f, secrets),
            Self::LocalService(service) => each(f, &[service]),
            Self::Plan(scope) => each(f, &scope.parts()),
            Self::Workspace | Self::History | Self::Cache | Self::Config | Self::Environments => {
                Ok(())
            }
        }
    }
}

fn each(f: &mut fmt::Formatter<'_>, parts: &[impl fmt::Display]) -> fmt::Result {
    parts.iter().try_for_each(|part| write!(f, " ({part})"))
}

impl fmt::Display for EvidenceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Build => "build",
            Self::Review => "review",
        })
    }
}

//! Turns flags and environment variables into a kernel, or into a project for a command.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use trw_kernel::{Door, Kernel, Options, Solo, Writes};
use trw_state::config::{Config, Overrides, Sources};
use trw_state::{Discovery, Project, UserDirs};

use crate::bundled;

#[derive(clap::Args, Default)]
pub(crate) struct Launch {
    /// The project's folder [default: TRW_PROJECT_ROOT, else the nearest with .trw/ or .git]
    #[arg(long, global = true, value_name = "DIR")]
    pub(crate) workspace: Option<PathBuf>,
    /// Which tools are listed, whatever the config says
    #[arg(long, global = true, value_name = "MODE", value_parser = ["standard", "all"], ignore_case = true)]
    tool_resolution_mode: Option<String>,
    /// Never list or run these tools, besides those that the config denies
    #[arg(long, global = true, value_name = "GLOB,...")]
    deny_tools: Vec<String>,
    /// Use this one pack, by name or as a .wasm file, with no runs; its settings become flags
    #[arg(long, global = true, value_name = "NAME|FILE")]
    pub(crate) pack: Option<String>,
    /// Of that pack, as `(dotted key, flag, text)`.
    #[arg(skip)]
    pub(crate) settings: Vec<(String, String, String)>,
    #[arg(skip)]
    pub(crate) workspace_markers: Vec<String>,
}

/// What a command works on.
pub(crate) struct Opened {
    pub(crate) user: UserDirs,
    pub(crate) project: Project,
    pub(crate) config: Arc<Config>,
}

impl Launch {
    pub(crate) fn kernel(&self, door: Door, writes: Writes) -> Result<Arc<Kernel>> {
        let user = UserDirs::of_this_user()?;
        let session = variable("TRW_SESSION_ID").map(|id| id.to_string_lossy().parse()).transpose();
        Ok(Kernel::new(Options {
            discovery: self.discovery(&user),
            overrides: self.overrides(),
            session: session.context("TRW_SESSION_ID")?,
            bundled: bundled::packs(),
            door,
            writes,
            solo: self.solo()?,
            pack_flags: self.pack_flags()?,
            user,
        })?)
    }

    /// With the search for the workspace ended, as no client will offer roots.
    pub(crate) fn settled(&self, door: Door, writes: Writes) -> Result<Arc<Kernel>> {
        let kernel = self.kernel(door, writes)?;
        kernel.offer_roots(&[]);
        Ok(kernel)
    }

    /// For a command that applies no plan.
    pub(crate) fn settled_kernel(&self) -> Result<Arc<Kernel>> {
        self.settled(Door::CommandLine, Writes::Off)
    }

    fn solo(&self) -> Result<Option<Solo>> {
        let Some(pack) = &self.pack else { return Ok(None) };
        Ok(Some(pack.parse().map_or(Solo::File(std::path::absolute(pack)?), Solo::Named)))
    }

    fn pack_flags(&self) -> Result<Vec<String>> {
        let pack = self.solo()?.map(|solo| match solo {
            Solo::Named(name) => format!("--pack={name}"),
            Solo::File(file) => format!("--pack={}", file.display()),
        });
        Ok(pack
            .into_iter()
            .chain(self.settings.iter().map(|(_, flag, text)| format!("--{flag}={text}")))
            .collect())
    }

    /// For the commands that also take the project's folder as an argument.
    pub(crate) fn in_folder(self, folder: Option<PathBuf>) -> Self {
        Self { workspace: folder.or(self.workspace), ..self }
    }

    pub(crate) fn open_project(&self) -> Result<Opened> {
        let user = UserDirs::of_this_user()?;
        let discovery = self.discovery(&user);
        let root = discovery.at_start()?.or_else(|| discovery.with_roots(&[]));
        let project = Project::new(
            root.context("no project here: run this inside one, or pass --workspace DIR")?,
            &user,
        );
        let config = Sources::new(&user, self.overrides()).current(Some(&project));
        Ok(Opened { user, project, config })
    }

    fn discovery(&self, user: &UserDirs) -> Discovery {
        Discovery {
            named: self
                .workspace
                .clone()
                .or_else(|| variable("TRW_PROJECT_ROOT").map(PathBuf::from)),
            working_dir: env::current_dir().ok(),
            client_dir: variable("CLAUDE_PROJECT_DIR").map(PathBuf::from),
            home: user.home.clone(),
            markers: self.workspace_markers.clone(),
        }
    }

    fn overrides(&self) -> Overrides {
        let mode = self
            .pack
            .as_ref()
            .map(|_| "all".into())
            .or(self.tool_resolution_mode.clone())
            .map(|mode| ("tool_resolution_mode", mode));
        let denied =
            (!self.deny_tools.is_empty()).then(|| ("deny_tools", self.deny_tools.join(",")));
        let own = mode.into_iter().chain(denied).map(|(key, text)| (key.to_owned(), text));
        own.chain(self.settings.iter().map(|(key, _, text)| (key.clone(), text.clone()))).collect()
    }
}

/// At start-up, and again if the workspace is found only later.
pub(crate) fn report_problems(kernel: &Kernel) -> Result<()> {
    let problems: Vec<_> = kernel.problems().iter().map(ToString::to_string).collect();
    let is_off = |value: &std::ffi::OsStr| {
        ["0", "false", "no", "off"].iter().any(|off| value.eq_ignore_ascii_case(off))
    };
    if !problems.is_empty() && variable("TRW_CONFIG_STRICT").is_some_and(|value| !is_off(&value)) {
        bail!("TRW_CONFIG_STRICT is set, and the config has problems:\n{}", problems.join("\n"));
    }
    problems.iter().take(20).for_each(|problem| tracing::warn!("{problem}"));
    Ok(())
}

/// An empty variable counts as unset: client configs often expand to one.
pub(crate) fn variable(name: &str) -> Option<std::ffi::OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

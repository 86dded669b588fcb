//! `trw-mcp init-project`, `update-project` and `uninstall`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use trw_setup::{CLIENTS, Client, Report, Site};
use trw_state::Folder;

use super::{confirm, say};
use crate::launch::Launch;

#[derive(clap::Args)]
pub(crate) struct Install {
    /// The project's folder
    dir: Option<PathBuf>,
    /// claude-code, copilot, cursor-ide, cursor-cli, opencode, codex, antigravity-cli, gemini-cli or all [default: those found]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    ide: Vec<String>,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub(crate) struct Uninstall {
    /// The project's folder
    dir: Option<PathBuf>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Also delete .trw/, with every learning and run
    #[arg(long)]
    purge: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub(crate) async fn init(self, launch: Launch) -> Result<()> {
        self.run(launch, detect).await
    }

    pub(crate) async fn update(self, launch: Launch) -> Result<()> {
        self.run(launch, |project| {
            let clients = trw_setup::clients_set_up_in(project);
            ensure!(
                !clients.is_empty(),
                "no client of this project has the server; `trw-mcp init-project` registers it"
            );
            Ok(clients)
        })
        .await
    }

    async fn run(
        self,
        launch: Launch,
        find: impl FnOnce(&Folder) -> Result<Vec<&'static Client>>,
    ) -> Result<()> {
        let launch = launch.in_folder(self.dir);
        let project = launch.open_project()?.project;
        let named = self.ide.iter().map(|name| named(name)).collect::<Result<Vec<_>>>()?.concat();
        say!("Project: {}", project.folder().root().display());
        let clients = if named.is_empty() { find(project.folder())? } else { named };
        let report = trw_setup::install(Site::new(&project, self.dry_run), &clients)?;
        show(&report, self.dry_run);
        if !self.dry_run {
            compile_packs(&launch).await?;
            say!("Next, for each client:");
            clients.iter().for_each(|client| say!("  {}: {}.", client.name, client.trust_step));
            say!("`trw-mcp doctor` checks the result.");
        }
        finish(&report)
    }
}

impl Uninstall {
    pub(crate) fn run(self, launch: Launch) -> Result<()> {
        let project = launch.in_folder(self.dir).open_project()?.project;
        say!("Project: {}", project.folder().root().display());
        if self.dry_run || !self.yes {
            let plan = trw_setup::uninstall(Site::new(&project, true), self.purge)?;
            show(&plan, true);
            if self.dry_run || plan.changes.is_empty() {
                return finish(&plan);
            }
            confirm("Go ahead?", false)?;
        }
        let report = trw_setup::uninstall(Site::new(&project, false), self.purge)?;
        show(&report, false);
        finish(&report)
    }
}

fn named(name: &str) -> Result<Vec<&'static Client>> {
    let name = name.trim().to_lowercase();
    let clients: Vec<_> =
        CLIENTS.iter().filter(|client| name == "all" || name == client.name).collect();
    match name.as_str() {
        "aider" => bail!(
            "support for aider was retired on 2026-07-11; `trw-mcp uninstall` still cleans up after it"
        ),
        _ if clients.is_empty() => {
            let known: Vec<_> = CLIENTS.iter().map(|client| client.name).collect();
            bail!("there is no client {name:?}; use {} or all", known.join(", "))
        }
        _ => Ok(clients),
    }
}

fn detect(project: &Folder) -> Result<Vec<&'static Client>> {
    let found = CLIENTS.iter().filter_map(|client| Some((client, client.sign_of_use(project)?)));
    let found: Vec<_> = found
        .inspect(|(client, sign)| say!("Found {} ({sign})", client.name))
        .map(|(client, _)| client)
        .collect();
    if found.is_empty() {
        say!("Found no client, so setting up claude-code; --ide names another.");
        return named("claude-code");
    }
    Ok(found)
}

/// So that an agent's first call of a pack does not wait for the compiler.
async fn compile_packs(launch: &Launch) -> Result<()> {
    let packs = launch.settled_kernel()?.enabled_packs();
    for (pack, number) in packs.iter().zip(1..) {
        let name = &pack.manifest().name;
        say!("Compiling {name} ({number} of {})", packs.len());
        if let Err(fault) = pack.compile().await {
            eprintln!("The pack {name} {fault}");
        }
    }
    Ok(())
}

fn show(report: &Report, is_plan: bool) {
    match (report.changes.is_empty(), is_plan) {
        (true, _) => say!("Nothing to change."),
        (false, true) => say!("Would change:"),
        (false, false) => say!("Changed:"),
    }
    report.changes.iter().for_each(|change| say!("  {change}"));
    report.notes.iter().for_each(|note| say!("{note}"));
}

fn finish(report: &Report) -> Result<()> {
    ensure!(report.failures.is_empty(), "{}", report.failures.join("\n"));
    Ok(())
}

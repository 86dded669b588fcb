//! `trw-mcp trust`.

use anyhow::{Result, anyhow};
use trw_state::TrustStore;

use super::{confirm, harmless, pack};
use crate::launch::{Launch, Opened};

#[derive(clap::Args)]
pub(crate) struct Trust {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

impl Trust {
    pub(crate) fn run(self, launch: &Launch) -> Result<()> {
        let Opened { user, project, config } = launch.open_project()?;
        let (lock, kernel) = (project.lock_file(), launch.settled_kernel()?);
        let trust = trw_state::Trust::needed_by(
            &config,
            lock.as_ref().as_ref().map_err(|reason| anyhow!("{reason}"))?,
            &kernel.bundled_manifests(),
        );
        println!("Project: {}", project.folder().root().display());
        for (key, value) in &trust.settings {
            println!("{}", harmless(&format!("{key}: {value}")));
        }
        for locked in trust.lock.packs.values() {
            pack::show(&locked.manifest, locked.origin.as_ref());
        }
        if trust.is_needless() {
            println!("Nothing in it needs trust.");
        } else {
            confirm("Trust these?", self.yes)?;
        }
        TrustStore::new(&user, &project).record(&trust)?;
        println!("Trusted, until any of this changes.");
        Ok(())
    }
}

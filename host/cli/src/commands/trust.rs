//! `trw-mcp trust`.

use anyhow::{Result, anyhow};
use trw_state::TrustStore;

use super::{confirm, pack};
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
        let lock = project.lock_file();
        let trust = trw_state::Trust::needed_by(
            &config,
            lock.as_ref().as_ref().map_err(|reason| anyhow!("{reason}"))?,
        );
        println!("Project: {}", project.folder().root().display());
        for (key, value) in &trust.settings {
            println!("{key}: {value}");
        }
        for locked in trust.lock.packs.values() {
            pack::show(&locked.manifest, locked.origin.as_ref());
        }
        if trust.is_needless() {
            println!("It has no outside packs and raises no limits.");
        } else {
            confirm("Trust these?", self.yes)?;
        }
        TrustStore::new(&user, &project).record(&trust)?;
        println!("Trusted, until any of this changes.");
        Ok(())
    }
}

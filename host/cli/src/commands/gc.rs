//! `trw-mcp gc`. It deletes no pin and no history.

use anyhow::Result;
use trw_state::runs::Run;
use trw_state::{PinSet, dead_caches};

use super::runs::roughly;
use super::say;
use crate::launch::{Launch, Opened};

#[derive(clap::Args)]
pub(crate) struct Gc {
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Gc {
    pub(crate) fn run(self, launch: &Launch) -> Result<()> {
        let opened = launch.open_project()?;
        let Opened { user, project, config } = &opened;
        let (listing, pins) =
            (project.runs(config).unfinished(usize::MAX)?, project.pins().current()?);
        let (abandon, clear) =
            if self.dry_run { ("Would abandon", "Would clear") } else { ("Abandoned", "Cleared") };
        let stale: Vec<_> =
            listing.runs.iter().filter(|run| is_stale(&opened, &pins, run)).collect();
        for run in &stale {
            if !self.dry_run {
                run.abandon(project)?;
            }
            say!("{abandon} {}, idle for {}.", run.id, roughly(run.idle_for(project)));
        }
        let dead = dead_caches(&user.cache)?;
        for path in &dead {
            if !self.dry_run {
                user.cache.remove_tree(path)?;
            }
            say!("{clear} {}.", user.cache.absolute(path).display());
        }
        if stale.is_empty() && dead.is_empty() {
            say!("No run is stale and no cache is dead.");
        }
        Ok(())
    }
}

pub(super) fn is_stale(Opened { project, config, .. }: &Opened, pins: &PinSet, run: &Run) -> bool {
    let is_held =
        project.pins().holder(pins, &run.id).is_some_and(|holder| holder.process_is_alive);
    !run.protected && !is_held && run.idle_for(project) > config.abandoned_after()
}

//! The project's lock, and changing it without losing or gaining trust.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use trw_kernel::Kernel;
use trw_manifest::{Lock, Manifest, Origin};
use trw_state::{PackStore, Trust, TrustStore};

use crate::launch::{Launch, Opened};

pub(super) struct Pinned {
    opened: Opened,
    pub(super) kernel: Arc<Kernel>,
    pub(super) store: PackStore,
}

impl Pinned {
    pub(super) fn open(launch: &Launch) -> Result<Self> {
        let opened = launch.open_project()?;
        Ok(Self { store: PackStore::new(&opened.user), kernel: launch.settled_kernel()?, opened })
    }

    pub(super) fn workspace(&self) -> &Path {
        self.opened.project.folder().root()
    }

    pub(super) fn lock(&self) -> Result<Lock> {
        std::result::Result::clone(&self.opened.project.lock_file())
            .map_err(|reason: String| anyhow!(reason))
    }

    pub(super) fn check_names_are_free(&self, manifest: &Manifest) -> Result<()> {
        self.kernel
            .conflict(manifest, &self.lock()?)
            .map_or(Ok(()), |conflict| bail!("{} cannot be added: {conflict}", manifest.name))
    }

    /// False if the project now awaits trust.
    pub(super) fn pin(&self, manifest: Manifest, origin: Origin, wasm: &[u8]) -> Result<bool> {
        self.store.put(wasm)?;
        self.change(|lock| lock.insert(manifest, Some(origin)))
    }

    pub(super) fn change(&self, change: impl FnOnce(&mut Lock)) -> Result<bool> {
        let Opened { user, project, config } = &self.opened;
        let _alone = project.reserve_lock_file()?;
        let (before, bundled) = (self.lock()?, self.kernel.bundled_manifests());
        let mut after = before.clone();
        change(&mut after);
        let trust = TrustStore::new(user, project);
        let _changing = trust.begin_change();
        project.write_lock(&after)?;
        let [before, after] =
            [&before, &after].map(|lock| Trust::needed_by(config, lock, &bundled));
        // A cloned config may hold settings that wait for this pack, and that nobody has been shown.
        let wakes_settings =
            after.settings.iter().any(|setting| !before.settings.contains(setting));
        Ok(!wakes_settings && trust.carry_over(&before, &after)?)
    }
}

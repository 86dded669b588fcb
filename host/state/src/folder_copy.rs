//! Copies a file of any size, or a symbolic link, into a folder.

#![cfg_attr(not(unix), expect(unused_variables, reason = "modes and owners are Unix's"))]

use std::fs::File;
use std::io;
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions, Permissions};

use crate::folder::if_present;
use crate::{Error, Folder, Result, random_hex};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Modes {
    /// A file that is replaced keeps its permissions, but for whether it can be run.
    OfTarget,
    /// For a backup, and for putting one back.
    OfSource,
}

impl Folder {
    /// Makes a folder, or gives one that exists these permissions and this owner.
    pub fn make_as(&self, path: &str, mode: u32, owner: (u32, u32)) -> Result<()> {
        let make = || {
            let folder = self.parent(&format!("{path}/"), true)?.0.open(".")?;
            give(&folder, owner);
            #[cfg(unix)]
            folder.set_permissions(cap_std::fs::PermissionsExt::from_mode(mode))?;
            Ok(())
        };
        make().map_err(Error::io("make", path))
    }

    /// Replaces `path` in one step. An empty folder of that name gives way.
    pub fn copy_in(
        &self,
        path: &str,
        source: &Path,
        modes: Modes,
        owner: Option<(u32, u32)>,
    ) -> Result<()> {
        let copy = || {
            let (dir, name) = self.parent(path, true)?;
            let old = if_present(dir.symlink_metadata(name))?;
            if old.as_ref().is_some_and(|old| old.is_dir()) {
                dir.remove_dir(name)?;
            }
            let kept = old.filter(|old| old.is_file()).map(|old| old.permissions());
            let temporary = format!(".{}.tmp", random_hex(12));
            let outcome = duplicate(source, &dir, &temporary, modes, kept, owner)
                .and_then(|()| dir.rename(&temporary, &dir, name));
            if outcome.is_err() {
                dir.remove_file(&temporary).ok();
            }
            outcome
        };
        copy().map_err(Error::io("write", path))
    }
}

fn duplicate(
    source: &Path,
    dir: &Dir,
    name: &str,
    modes: Modes,
    kept: Option<Permissions>,
    owner: Option<(u32, u32)>,
) -> io::Result<()> {
    let metadata = source.symlink_metadata()?;
    if metadata.is_symlink() {
        return cfg_select! {
            unix => dir.symlink_contents(std::fs::read_link(source)?, name),
            _ => Err(io::Error::other("it is a link, and none is copied on this system")),
        };
    }
    let own = Permissions::from_std(metadata.permissions());
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    cap_std::fs::OpenOptionsExt::mode(
        &mut options,
        cap_std::fs::PermissionsExt::mode(&own) & 0o777,
    );
    let mut copy = dir.open_with(name, options.write(true).create_new(true))?;
    owner.into_iter().for_each(|owner| give(&copy, owner));
    match (modes, kept) {
        (Modes::OfSource, _) => copy.set_permissions(own)?,
        (Modes::OfTarget, Some(kept)) => copy.set_permissions(runnable_as(&own, kept))?,
        (Modes::OfTarget, None) => {}
    }
    io::copy(&mut File::open(source)?, &mut copy)?;
    copy.sync_all()
}

/// As far as this user may: only root gives a file to another user.
fn give(file: &cap_std::fs::File, (user, group): (u32, u32)) {
    #[cfg(unix)]
    std::os::unix::fs::fchown(file, Some(user), Some(group))
        .or_else(|_| std::os::unix::fs::fchown(file, None, Some(group)))
        .ok();
}

/// As rsync's `--executability`: whoever may read it may run it, or nobody may.
#[cfg(unix)]
fn runnable_as(source: &Permissions, kept: Permissions) -> Permissions {
    use cap_std::fs::PermissionsExt;
    Permissions::from_mode(match (source.mode() & 0o111, kept.mode()) {
        (0, mode) => mode & !0o111,
        (_, mode) if mode & 0o111 == 0 => mode | (mode & 0o444) >> 2,
        (_, mode) => mode,
    })
}

#[cfg(not(unix))]
fn runnable_as(_: &Permissions, kept: Permissions) -> Permissions {
    kept
}

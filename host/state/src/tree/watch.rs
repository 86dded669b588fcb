//! Which files may have changed, from inotify. The kernel queues an event before the write that
//! causes it returns, and the queue is emptied when a call asks, so no finished edit is missed. A
//! watcher with a thread of its own could still be on its way with the news.

use std::collections::{BTreeSet, HashMap};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::Mutex;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::ignore_rules::Rules;
use super::walk::is_bookkeeping;
use crate::Stamp;

/// The file systems on which every write passes through this kernel: ext, XFS, Btrfs, tmpfs,
/// overlayfs, ZFS, F2FS and bcachefs. A network's or a virtual machine's share is not one.
const LOCAL: [u32; 8] = [
    0xef53,
    0x5846_5342,
    0x9123_683e,
    0x0102_1994,
    0x794c_7630,
    0x2fc1_2fc1,
    0xf2f5_2010,
    0xca45_1a4e,
];
const USERS_LIMIT: &str = "/proc/sys/fs/inotify/max_user_watches";

/// Each watched folder's prefix and rules, by its descriptor.
type Folders = HashMap<i32, (String, Arc<Rules>)>;

#[derive(Debug)]
pub(super) struct Watch {
    inotify: OwnedFd,
    root: PathBuf,
    /// Half of what the user may have, so that their editor still gets its own.
    most_folders: usize,
    folders: Folders,
    /// Those of the walk that is under way.
    covered: Mutex<Folders>,
    has_failed: AtomicBool,
    /// What the last walk rested on besides the watched folders. Absent when a walk is due.
    basis: Option<Basis>,
}

#[derive(Debug)]
struct Basis {
    root_inode: Option<u64>,
    rule_files: Vec<(PathBuf, Option<Stamp>)>,
}

impl Watch {
    pub(super) fn new(root: &Path) -> Option<Self> {
        let limit = std::fs::read_to_string(USERS_LIMIT).ok()?.trim().parse::<usize>().ok()?;
        Some(Self {
            inotify: inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?,
            root: root.to_owned(),
            most_folders: limit / 2,
            folders: Folders::new(),
            covered: Mutex::default(),
            has_failed: AtomicBool::new(false),
            basis: None,
        })
    }

    /// Call it before the folder's names and rules are read.
    pub(super) fn add(&self, folder: &Path) -> Option<i32> {
        let events = WatchFlags::ALL_EVENTS
            - (WatchFlags::ACCESS | WatchFlags::OPEN | WatchFlags::CLOSE_NOWRITE);
        let added = rustix::fs::statfs(folder).and_then(|system| {
            if !LOCAL.contains(&(system.f_type as u32)) || self.has_failed.load(Ordering::Relaxed) {
                return Err(Errno::NOTSUP);
            }
            inotify::add_watch(&self.inotify, folder, events | WatchFlags::ONLYDIR)
        });
        // Such a folder cannot be listed either, and its parent will say when that changes.
        let is_harmless = |error| {
            folder != self.root && [Errno::NOENT, Errno::NOTDIR, Errno::ACCESS].contains(&error)
        };
        self.has_failed.fetch_or(added.is_err_and(|error| !is_harmless(error)), Ordering::Relaxed);
        added.ok()
    }

    pub(super) fn describe(&self, descriptor: i32, prefix: &str, rules: Arc<Rules>) {
        let mut covered = self.covered.lock();
        // A bind mount can show one folder in two places.
        let is_known = covered.insert(descriptor, (prefix.to_owned(), rules)).is_some();
        self.has_failed.fetch_or(is_known || covered.len() > self.most_folders, Ordering::Relaxed);
    }

    /// After a whole walk. `None` if this tree cannot be watched.
    pub(super) fn completed(mut self, started: SystemTime) -> Option<Self> {
        if *self.has_failed.get_mut() {
            tracing::info!("the workspace cannot be watched, so each listing walks it");
            return None;
        }
        let earlier = std::mem::replace(&mut self.folders, std::mem::take(self.covered.get_mut()));
        for descriptor in earlier.keys().filter(|it| !self.folders.contains_key(it)) {
            inotify::remove_watch(&self.inotify, *descriptor).ok();
        }
        let sources = self.folders.values().flat_map(|(_, rules)| rules.sources());
        let sources: BTreeSet<_> = sources.map(|path| path.as_os_str()).collect();
        let stamped = sources.into_iter().map(|path| (path.into(), Stamp::at(path.as_ref())));
        let rule_files: Vec<_> = stamped.collect();
        let vouches = |stamp: &Stamp| stamp.is_settled(started);
        if rule_files.iter().all(|(_, stamp)| stamp.as_ref().is_none_or(vouches)) {
            self.basis = Some(Basis { root_inode: self.root_inode(), rule_files });
        }
        Some(self)
    }

    fn root_inode(&self) -> Option<u64> {
        Stamp::at(&self.root).map(|stamp| stamp.inode)
    }

    /// The files that were touched since the last call. `None` if the tree must be walked: a
    /// folder or a rule has changed, or events were lost.
    pub(super) fn suspects(&mut self) -> Option<BTreeSet<String>> {
        self.covered.get_mut().clear();
        let (mut suspects, mut is_enough) = (BTreeSet::new(), true);
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut events = inotify::Reader::new(&self.inotify, &mut buffer);
        let end = loop {
            match events.next() {
                Ok(event) => is_enough = is_enough && self.note(&event, &mut suspects),
                Err(error) => break error,
            }
        };
        let basis = self.basis.take().filter(|basis| {
            is_enough
                && end == Errno::AGAIN
                && basis.root_inode == self.root_inode()
                && basis.rule_files.iter().all(|(path, stamp)| Stamp::at(path) == *stamp)
        });
        self.basis = Some(basis?);
        Some(suspects)
    }

    /// Whether looking at single files is enough for this event.
    fn note(&self, event: &inotify::Event<'_>, suspects: &mut BTreeSet<String>) -> bool {
        let Some((prefix, rules)) = self.folders.get(&event.wd()) else {
            return !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
        };
        let Some(name) = event.file_name().and_then(|name| name.to_str().ok()) else {
            return false;
        };
        if name == ".gitignore" || name == ".git" {
            return false;
        }
        let (path, is_folder) =
            (format!("{prefix}{name}"), event.events().contains(ReadFlags::ISDIR));
        if is_bookkeeping(&path) || rules.hides(&self.root.join(&path), is_folder) {
            return true;
        }
        // A new name may be a second one for a listed file, which must then be doubted too. So may
        // one that has come and gone.
        let is_second_name = event.events().intersects(ReadFlags::CREATE | ReadFlags::MOVED_TO)
            && self.root.join(&path).symlink_metadata().is_ok_and(|it| super::walk::is_shared(&it));
        let was_fleeting = !suspects.insert(path) && event.events().contains(ReadFlags::DELETE);
        // Under a name that is not UTF-8, the path would not find the file.
        !is_folder
            && !is_second_name
            && !was_fleeting
            && !prefix.contains(char::REPLACEMENT_CHARACTER)
    }
}

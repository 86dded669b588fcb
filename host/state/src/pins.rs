//! Which session works on which run. A pin is live while the process that made it holds its lock
//! file, so the run of a killed server is free at once.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use trw_manifest::{Object, checked_string};

use crate::folder::LOCK_PATIENCE;
use crate::runs::{Run, RunId};
use crate::stamp::Watched;
use crate::{Error, Project, Result, random_hex, timestamp};

const STORE: &str = ".trw/runtime/pins.json";
const STORE_LOCK: &str = ".trw/runtime/pins.json.lock";
const OWNERS: &str = ".trw/runtime/owners";

checked_string!(SessionId, "session id", "use 1 to 256 bytes", |text| (1..=256)
    .contains(&text.len()));

impl SessionId {
    pub fn random() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Pin {
    run_path: String,
    /// Unfinished runs that the session opened before this one, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    also_open: Vec<String>,
    /// Names the lock file of the process. The Python server's pins have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    owner: Option<String>,
    #[serde(flatten)]
    rest: Object,
}

impl Pin {
    fn paths(&self) -> impl DoubleEndedIterator<Item = &String> {
        self.also_open.iter().chain([&self.run_path])
    }

    // Only the last part of a path counts, so that a moved project keeps its pins.
    fn runs(&self) -> impl DoubleEndedIterator<Item = RunId> {
        self.paths().filter_map(|path| RunId::from_path(path).ok())
    }

    /// The pin without `run`, if any run is left to it.
    fn without(mut self, run: &RunId) -> Option<Self> {
        self.also_open.push(self.run_path);
        self.also_open.retain(|path| RunId::from_path(path).ok().as_ref() != Some(run));
        self.run_path = self.also_open.pop()?;
        Some(self)
    }
}

/// The pins at one moment.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PinSet(BTreeMap<String, Pin>);

impl PinSet {
    /// The runs that a session has open, the pinned one first.
    pub fn open_runs(&self, session: &SessionId) -> impl Iterator<Item = RunId> + use<'_> {
        self.0.get(session.as_str()).into_iter().flat_map(|pin| pin.runs().rev())
    }

    fn release(&mut self, run: &RunId) {
        let pins = std::mem::take(&mut self.0).into_iter();
        self.0 = pins.filter_map(|(session, pin)| Some((session, pin.without(run)?))).collect();
    }
}

/// The session that has a run open.
#[derive(Debug, Clone)]
pub struct Holder {
    pub session: String,
    pub in_this_process: bool,
    pub process_is_alive: bool,
}

#[derive(Debug)]
pub(crate) struct PinStore {
    pins: Watched<Arc<PinSet>>,
    owner: String,
    presence: Mutex<Option<File>>,
}

impl Default for PinStore {
    fn default() -> Self {
        Self { pins: Watched::default(), owner: random_hex(12), presence: Mutex::new(None) }
    }
}

#[derive(Clone, Copy)]
pub struct Pins<'a> {
    project: &'a Project,
    store: &'a PinStore,
}

impl<'a> Pins<'a> {
    pub(crate) fn of(project: &'a Project) -> Self {
        Self { project, store: &project.pins }
    }

    /// A damaged store reads as it last did, and is set aside by the next change.
    pub fn current(self) -> Result<Arc<PinSet>> {
        let path = self.project.folder.absolute(STORE);
        self.store.pins.try_get(&[path], |last| {
            Ok(self.read()?.map(Arc::new).or(last.cloned()).unwrap_or_default())
        })
    }

    pub fn is_damaged(self) -> Result<bool> {
        Ok(self.read()?.is_none())
    }

    pub fn holder(self, pins: &PinSet, run: &RunId) -> Option<Holder> {
        let holders = pins.0.iter().filter(|(_, pin)| pin.runs().any(|open| open == *run));
        let holders = holders.map(|(session, pin)| {
            let in_this_process = pin.owner.as_ref() == Some(&self.store.owner);
            let process_is_alive =
                in_this_process || pin.owner.as_ref().is_some_and(|owner| self.is_alive(owner));
            Holder { session: session.clone(), in_this_process, process_is_alive }
        });
        holders.max_by_key(|holder| holder.process_is_alive)
    }

    /// Takes `run` from its holder, whom `admit` may refuse to displace, and pins it to any `session`.
    pub fn pin<E: From<Error>>(
        self,
        session: Option<&SessionId>,
        run: &Run,
        admit: impl FnOnce(Option<Holder>) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.change(|pins| {
            admit(self.holder(pins, &run.id))?;
            pins.release(&run.id);
            let Some(session) = session else { return Ok(()) };
            let earlier = pins.0.remove(session.as_str());
            let now = timestamp();
            let rest = serde_json::json!({"created_ts": now, "last_heartbeat_ts": now, "pid": std::process::id()});
            let pin = Pin {
                run_path: run.path.clone(),
                also_open: earlier.iter().flat_map(Pin::paths).cloned().collect(),
                owner: Some(self.store.owner.clone()),
                rest: serde_json::from_value(rest).expect("an object"),
            };
            pins.0.insert(session.to_string(), pin);
            Ok(())
        })
    }

    /// Makes a session's pin live again, now that a new process serves that session.
    pub fn revive(self, session: &SessionId) -> Result<()> {
        self.change(|pins| {
            if let Some(pin) = pins.0.get_mut(session.as_str()) {
                pin.owner = Some(self.store.owner.clone());
                pin.rest.insert("pid".into(), std::process::id().into());
            }
            Ok(())
        })
    }

    /// Keeps a session's pin, which no longer reserves its runs.
    pub fn leave(self, session: &SessionId) -> Result<()> {
        self.change(|pins| {
            pins.0.entry(session.to_string()).and_modify(|pin| pin.owner = None);
            Ok(())
        })
    }

    pub fn unpin(self, run: &RunId) -> Result<()> {
        self.change(|pins| {
            pins.release(run);
            Ok(())
        })
    }

    /// `None` if the store is damaged.
    fn read(self) -> Result<Option<PinSet>> {
        if self.project.folder.absolute(STORE).is_dir() {
            return Ok(None);
        }
        Ok(match self.project.folder.read(STORE, 64 << 20)? {
            Some(bytes) => serde_json::from_slice(crate::yaml::without_bom(&bytes)).ok(),
            None => Some(PinSet::default()),
        })
    }

    fn change<E: From<Error>>(
        self,
        edit: impl FnOnce(&mut PinSet) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let folder = self.project.for_writing()?;
        let _lock = folder.lock(STORE_LOCK, LOCK_PATIENCE)?;
        self.show_presence()?;
        let last_good = self.current()?;
        let mut pins = match self.read()? {
            Some(pins) => pins,
            None => {
                let aside = format!("pins.json.damaged-{}", random_hex(8));
                tracing::warn!("{STORE} is damaged and was set aside as {aside}");
                folder.rename(STORE, &aside)?;
                last_good.as_ref().clone()
            }
        };
        edit(&mut pins)?;
        let text = serde_json::to_string_pretty(&pins).expect("only string keys") + "\n";
        Ok(folder.replace(STORE, text.as_bytes())?)
    }

    /// Holds this process's lock file and clears dead ones. The store's lock keeps a process from
    /// clearing a file that another has made and not yet locked.
    fn show_presence(self) -> Result<()> {
        let folder = &self.project.folder;
        let ours = format!("{OWNERS}/{}", self.store.owner);
        let mut presence = self.store.presence.lock();
        if presence.is_none() || folder.stamp(&ours).is_none() {
            for dead in folder.names(OWNERS)?.iter().filter(|owner| !self.is_alive(owner)) {
                folder.remove(&format!("{OWNERS}/{dead}")).ok();
            }
            *presence = Some(folder.lock(&ours, LOCK_PATIENCE)?);
        }
        Ok(())
    }

    fn is_alive(self, owner: &str) -> bool {
        let file = self.project.folder.open(&format!("{OWNERS}/{owner}")).ok().flatten();
        file.is_some_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

//! Creates, finds and lists runs.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::record::file_in;
use super::{NewRun, Run, RunId};
use crate::stamp::Watched;
use crate::{Error, Project, Result};

/// Where each run that was seen lies, and its record.
#[derive(Debug, Default)]
pub(crate) struct RunCache(Mutex<HashMap<RunId, Arc<Known>>>);

#[derive(Debug)]
struct Known {
    path: String,
    record: Watched<Arc<Run>>,
}

#[derive(Debug, Default)]
pub struct Listing {
    /// Newest first.
    pub runs: Vec<Arc<Run>>,
    /// Why each run that could not be read was skipped.
    pub unreadable: Vec<Error>,
}

#[derive(Clone, Copy)]
pub struct Runs<'a> {
    project: &'a Project,
    root: &'a str,
}

impl<'a> Runs<'a> {
    pub(crate) fn of(project: &'a Project, root: &'a str) -> Self {
        Self { project, root }
    }

    pub fn create(self, run: &NewRun) -> Result<Arc<Run>> {
        let id = RunId::generate();
        let path = format!("{}/{}/{id}", self.root, run.task);
        Run::write_new(self.project.for_writing()?, &path, &id, run)?;
        self.load(&id, path)
    }

    pub fn find(self, id: &RunId) -> Result<Option<Arc<Run>>> {
        let known = self.project.run_cache.0.lock().get(id).cloned();
        match known.map(|known| self.read(id, &known)) {
            None | Some(Err(Error::NotFound { .. })) => {}
            Some(run) => return run.map(Some),
        }
        let folder = &self.project.folder;
        let mut paths =
            folder.names(self.root)?.into_iter().map(|task| format!("{}/{task}/{id}", self.root));
        let path = paths.find(|path| folder.stamp(&file_in(path, "run.yaml")).is_some());
        path.map(|path| self.load(id, path)).transpose()
    }

    /// The newest `limit` runs that are worth offering to resume.
    pub fn unfinished(self, limit: usize) -> Result<Listing> {
        self.list(limit, |run| !run.is_finished() && !run.is_abandoned())
    }

    pub fn all(self) -> Result<Listing> {
        self.list(usize::MAX, |_| true)
    }

    fn list(self, limit: usize, wanted: impl Fn(&Run) -> bool) -> Result<Listing> {
        let folder = &self.project.folder;
        let mut found = Listing::default();
        let mut all = Vec::new();
        for task in folder.names(self.root)? {
            let task = format!("{}/{task}", self.root);
            match folder.names(&task) {
                Ok(names) => all.extend(names.into_iter().filter_map(|name| {
                    Some((name.parse::<RunId>().ok()?, format!("{task}/{name}")))
                })),
                Err(error) => found.unreadable.push(error),
            }
        }
        all.sort_unstable_by(|a, b| b.cmp(a));
        for (id, path) in all {
            match self.load(&id, path) {
                Ok(run) if wanted(&run) => found.runs.push(run),
                Ok(_) | Err(Error::NotFound { .. }) => {}
                Err(error) => found.unreadable.push(error),
            }
            if found.runs.len() == limit {
                break;
            }
        }
        Ok(found)
    }

    fn load(self, id: &RunId, path: String) -> Result<Arc<Run>> {
        let mut cache = self.project.run_cache.0.lock();
        let known = cache.get(id).filter(|known| known.path == path).cloned();
        let known = known.unwrap_or_else(|| Arc::new(Known { path, record: Watched::default() }));
        cache.insert(id.clone(), known.clone());
        drop(cache);
        self.read(id, &known)
    }

    fn read(self, id: &RunId, known: &Known) -> Result<Arc<Run>> {
        let folder = &self.project.folder;
        let record = folder.absolute(&file_in(&known.path, "run.yaml"));
        known.record.try_get(&[record], |_| Run::load(folder, &known.path, id).map(Arc::new))
    }
}

//! Listing and reading the project's files.

use trw_manifest::Capability;

use super::Imports;
use crate::bindings::trw::pack::workspace::{Error, File, Host};

impl Host for Imports {
    fn list_files(&mut self) -> Result<Vec<File>, Error> {
        let stopped = self.stopped();
        let entries =
            self.scope(&Capability::Workspace)?.project()?.tree.visible_files(&stopped)?;
        let files = entries.into_iter().map(|entry| File {
            path: entry.path,
            size: entry.stamp.size,
            changed: entry.stamp.changed,
            settled: entry.settled,
        });
        Ok(files.collect())
    }

    fn read(&mut self, path: String) -> Result<Vec<u8>, Error> {
        let scope = self.scope(&Capability::Workspace)?;
        let project = scope.call.project.as_ref().ok_or(Error::NoWorkspace)?;
        Ok(project.tree.read(&mut scope.reader, &path)?)
    }

    fn launch_folder(&mut self) -> Option<String> {
        let scope = self.scope(&Capability::Workspace).ok()?;
        let launch = Some(&scope.call.launch).filter(|launch| launch.named_workspace.is_none())?;
        scope.project().ok()?.tree.relative(&launch.working_dir.as_ref()?.canonicalize().ok()?).ok()
    }

    fn relative(&mut self, path: String) -> Result<String, Error> {
        Ok(self.scope(&Capability::Workspace)?.project()?.tree.relative(path.as_ref())?)
    }
}

//! Listing and reading the project's files.

use trw_manifest::Capability;
use trw_state::tree::{Changes, Reader, Tree, Version};

use super::Imports;
use crate::bindings::trw::pack::workspace::{Delta, Error, File, Found, Hit, Host};

const MAX_HITS: u32 = 1_000_000;

impl Imports {
    pub(super) fn tree(&mut self, wanted: &Capability) -> Result<(&Tree, &mut Reader), Error> {
        let scope = self.scope(wanted)?;
        Ok((&scope.call.project.as_ref().ok_or(Error::NoWorkspace)?.tree, &mut scope.reader))
    }
}

impl Host for Imports {
    fn list_files(&mut self) -> Result<Vec<File>, Error> {
        Ok(self.changes(None)?.files)
    }

    fn changes(&mut self, since: Option<u64>) -> Result<Delta, Error> {
        let stopped = self.stopped();
        let (tree, reader) = self.tree(&Capability::Workspace)?;
        let Changes { cursor, is_everything, files, removed } =
            tree.changes(reader, since, &stopped)?;
        let files = files.into_iter().map(|(path, Version { stamp, settled })| File {
            path,
            size: stamp.size,
            changed: stamp.changed,
            settled,
        });
        Ok(Delta { cursor, is_everything, files: files.collect(), removed })
    }

    fn read(&mut self, path: String) -> Result<Vec<u8>, Error> {
        let (tree, reader) = self.tree(&Capability::Workspace)?;
        Ok(tree.read(reader, &path)?)
    }

    fn read_text(&mut self, path: String) -> Result<String, Error> {
        let (tree, reader) = self.tree(&Capability::Workspace)?;
        Ok(tree.read_text(reader, &path)?)
    }

    fn find(&mut self, pattern: String, paths: Vec<String>, limit: u32) -> Result<Found, Error> {
        let stopped = self.stopped();
        let (tree, reader) = self.tree(&Capability::Workspace)?;
        let (hits, total) =
            tree.find(reader, &pattern, &paths, limit.min(MAX_HITS) as usize, &stopped)?;
        let hits =
            hits.iter().map(|hit| Hit { file: hit.file, line: hit.line, column: hit.column });
        Ok(Found { hits: hits.collect(), total })
    }

    fn launch_folder(&mut self) -> Option<String> {
        let scope = self.scope(&Capability::Workspace).ok()?;
        let launch = Some(&scope.call.launch).filter(|launch| launch.named_workspace.is_none())?;
        scope
            .project()
            .ok()?
            .tree
            .relative(&dunce::canonicalize(launch.working_dir.as_ref()?).ok()?)
            .ok()
    }

    fn relative(&mut self, path: String) -> Result<String, Error> {
        Ok(self.scope(&Capability::Workspace)?.project()?.tree.relative(path.as_ref())?)
    }
}

//! Which sites are one folder, or lie inside each other, as staging often lies inside the live site.

use std::path::{Path, PathBuf};

use crate::site::Place;
use crate::{Result, Site, Sites, Watch};

fn path_between(outer: &Path, inner: &Path) -> Option<String> {
    Some(
        inner
            .strip_prefix(outer)
            .ok()?
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/"),
    )
}

impl Sites {
    /// Asks the site's host where its own folder and its neighbours' really are, as `~/www` and a
    /// link can name what an absolute path does. Connects only if the host has another site.
    pub(crate) fn find_neighbours(&self, site: &Site, watch: Watch<'_>) -> Result<()> {
        let Place::Remote(own) = &site.place else { return Ok(()) };
        let on_its_host =
            self.all().filter(|other| other.has_files()).filter_map(|other| match &other.place {
                Place::Remote(remote) if remote.host() == own.host() => Some((&other.name, remote)),
                _ => None,
            });
        let (names, remotes): (Vec<_>, Vec<_>) = on_its_host.unzip();
        if names.len() > 1 {
            let folders = names.into_iter().zip(own.real_folders(&remotes, watch)?);
            self.found
                .lock()
                .extend(folders.filter_map(|(name, folder)| Some((name.clone(), folder?))));
        }
        Ok(())
    }

    /// The path from one site's folder to the other's, if that is inside it or the same.
    fn path_to(&self, outer: &Site, inner: &Site) -> Option<String> {
        match (outer.files().ok()?, inner.files().ok()?) {
            (Place::Folder(outer), Place::Folder(inner)) => path_between(outer, inner),
            (Place::Remote(own), Place::Remote(other)) if own.host() == other.host() => {
                let found = self.found.lock();
                let real = found
                    .get(&outer.name)
                    .zip(found.get(&inner.name))
                    .and_then(|(outer, inner)| path_between(outer, inner));
                real.or_else(|| {
                    path_between(own.folder(), other.folder()).filter(|_| own.reads_paths_as(other))
                })
            }
            _ => None,
        }
    }

    /// The site, and any other that is the same folder under another name.
    pub fn aliases<'a>(&'a self, site: &'a Site) -> impl Iterator<Item = &'a Site> {
        self.all().filter(move |other| {
            other.name == site.name || self.path_to(site, other).is_some_and(|path| path.is_empty())
        })
    }

    /// The innermost site within the workspace that holds one of its files, under each of its names.
    pub fn holding(&self, path: &str) -> impl Iterator<Item = &Site> {
        let file = self.workspace.join(path);
        let roots = self.all().filter_map(|site| Some((site.folder().ok()?, site)));
        let holders =
            roots.filter(|(root, _)| root.starts_with(&self.workspace) && file.starts_with(root));
        holders
            .max_by_key(|(root, _)| root.as_os_str().len())
            .into_iter()
            .flat_map(|(_, site)| self.aliases(site))
    }

    /// The folders inside `site` that are not its own, each with the reason.
    pub(crate) fn nested_in(&self, site: &Site) -> Vec<(String, String)> {
        let others = self.all().map(|other| {
            (self.path_to(site, other), format!("it is the environment {}", other.name))
        });
        let ours = |(folder, why): (&PathBuf, &str)| {
            (site.folder().ok().and_then(|root| path_between(root, folder)), why.to_owned())
        };
        let all = others.chain(
            [(&self.workspace, "it is the workspace"), (&self.runs_root, "it is runs_root")]
                .map(ours),
        );
        all.filter_map(|(path, why)| Some((path.filter(|path| !path.is_empty())?, why))).collect()
    }
}

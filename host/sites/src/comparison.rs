//! The local site beside another, by content.

use std::sync::Arc;

use crate::filter::{Filter, Rules};
use crate::listing::{Checksum, Listing, Walk};
use crate::site::Place;
use crate::{LOCAL, Result, Site, Sites, Watch};

pub struct Comparison {
    pub local: Listing,
    pub there: Listing,
    pub(crate) rules: Rules,
}

impl Comparison {
    pub fn only_local(&self) -> impl Iterator<Item = &String> {
        self.local.files().filter(|path| self.there.file(path).is_none())
    }

    pub fn only_there(&self) -> impl Iterator<Item = &String> {
        self.there.files().filter(|path| self.local.file(path).is_none())
    }

    pub fn changed(&self) -> impl Iterator<Item = &String> {
        self.local.files().filter(|path| {
            self.there.file(path).is_some_and(|there| self.local.file(path) != Some(there))
        })
    }
}

impl Sites {
    fn filter(&self, site: &Site) -> Result<Filter> {
        let local = self.get(LOCAL)?;
        Filter::new(Rules {
            exclude: [local, site].iter().flat_map(|site| site.declared.exclude.clone()).collect(),
            nested: [local, site].iter().flat_map(|site| self.nested_in(site)).collect(),
        })
    }

    fn local_files(
        &self,
        filter: &Filter,
        checksum: Option<Checksum>,
        watch: Watch<'_>,
    ) -> Result<Listing> {
        Walk { root: self.get(LOCAL)?.folder()?, filter, checksum, is_source: true, watch }.list()
    }

    /// The local files that a push to `name` may send.
    pub fn covered(&self, name: &str, watch: Watch<'_>) -> Result<Listing> {
        self.local_files(&self.filter(self.get(name)?)?, None, watch)
    }

    pub fn compare(&self, name: &str, watch: Watch<'_>) -> Result<Arc<Comparison>> {
        if let Some(known) = self.compared.lock().get(name) {
            return Ok(known.clone());
        }
        let site = self.get(name)?;
        self.find_neighbours(site, watch)?;
        let filter = self.filter(site)?;
        let (local, there) = std::thread::scope(|scope| {
            let local = scope.spawn(|| self.local_files(&filter, Some(Checksum::Xxh128), watch));
            let there = site.list(&filter, watch);
            (local.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), there)
        });
        let (mut local, (mut there, checksum)) = (local?, there?);
        if checksum != Checksum::Xxh128 {
            local = self.local_files(&filter, Some(checksum), watch)?;
        }
        there.drop_all(&local.left_out);
        local.drop_all(&there.left_out);
        let comparison = Arc::new(Comparison { local, there, rules: filter.rules });
        self.compared.lock().insert(name.to_owned(), comparison.clone());
        Ok(comparison)
    }
}

impl Site {
    pub(crate) fn list(&self, filter: &Filter, watch: Watch<'_>) -> Result<(Listing, Checksum)> {
        match self.files()? {
            Place::Remote(remote) => remote.list(filter, watch),
            Place::Folder(root) => {
                let checksum = Checksum::Xxh128;
                Ok((
                    Walk { root, filter, checksum: Some(checksum), is_source: false, watch }
                        .list()?,
                    checksum,
                ))
            }
        }
    }
}

//! What a folder holds, and reading that on this machine.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry, File};
use std::io::{self, Read};
use std::path::Path;

use md5::Digest;
use rayon::prelude::*;
use serde::Serialize;

use crate::filter::Filter;
use crate::{Error, Result, Watch};

/// Far beyond real sites, and within the stack of a walking thread.
const MAX_DEPTH: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub(crate) enum Node {
    Folder,
    File { digest: u128, is_executable: bool },
    Link(String),
}

#[derive(Debug, Clone)]
pub struct Omission {
    /// A folder's ends in `/`.
    pub path: String,
    pub why: String,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub(crate) nodes: BTreeMap<String, Node>,
    pub left_out: Vec<Omission>,
    /// Of a remote folder. Those of this machine are looked up when they are needed.
    pub(crate) accesses: crate::access::Accesses,
}

/// The checksums that rsync gives: the first since its version 3.2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Checksum {
    Xxh128,
    Md5,
}

pub(crate) struct Walk<'a> {
    pub(crate) root: &'a Path,
    pub(crate) filter: &'a Filter,
    /// `None` reads no file.
    pub(crate) checksum: Option<Checksum>,
    /// Leave out the links that would lead nowhere, or somewhere else, on another machine.
    pub(crate) is_source: bool,
    pub(crate) watch: Watch<'a>,
}

type Found = Vec<(String, std::result::Result<Node, String>)>;

impl Listing {
    /// Files and links, sorted.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.nodes.iter().filter(|(_, node)| **node != Node::Folder).map(|(path, _)| path)
    }

    pub(crate) fn file(&self, path: &str) -> Option<&Node> {
        self.nodes.get(path).filter(|node| **node != Node::Folder)
    }

    /// Drops what `omissions` name, with all that is in it.
    pub(crate) fn drop_all(&mut self, omissions: &[Omission]) {
        let dropped: std::collections::HashSet<_> =
            omissions.iter().map(|omission| omission.path.trim_end_matches('/')).collect();
        self.nodes.retain(|path, _| {
            !folders_of(path).chain([path.as_str()]).any(|part| dropped.contains(part))
        });
    }
}

/// Outermost first.
pub(crate) fn folders_of(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

impl Walk<'_> {
    pub(crate) fn list(&self) -> Result<Listing> {
        // A first push makes the folder. A missing parent is more likely a typing error, or no mount.
        let is_to_be_made = || {
            self.root.symlink_metadata().is_err() && self.root.parent().is_some_and(Path::is_dir)
        };
        let mut listing = Listing::default();
        for (path, node) in
            if !self.is_source && is_to_be_made() { Vec::new() } else { self.folder("", 0)? }
        {
            match node {
                Ok(node) => drop(listing.nodes.insert(path, node)),
                Err(why) => listing.left_out.push(Omission { path, why }),
            }
        }
        listing.left_out.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(listing)
    }

    fn folder(&self, prefix: &str, depth: usize) -> Result<Found> {
        let folder = self.root.join(prefix);
        if depth > MAX_DEPTH {
            return Err(Error::Invalid(format!(
                "{prefix:.200} is more than {MAX_DEPTH} folders deep; exclude it."
            )));
        }
        let entries: Vec<_> = fs::read_dir(&folder)
            .and_then(Iterator::collect)
            .map_err(Error::io("list", &folder))?;
        let found = entries.par_iter().map(|entry| self.entry(prefix, entry, depth));
        Ok(found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn entry(&self, prefix: &str, entry: &DirEntry, depth: usize) -> Result<Found> {
        self.watch.go_on()?;
        let (name, absolute) = (entry.file_name(), entry.path());
        let path = format!("{prefix}{}", name.to_string_lossy());
        let kind = entry.file_type().map_err(Error::io("read", &absolute))?;
        let why = match name.to_str() {
            None => Some("its name is not UTF-8".to_owned()),
            Some(_) if kind.is_symlink() => self.filter.why_link_is_left_out(&path),
            Some(_) => self.filter.why_left_out(&path, kind.is_dir()),
        };
        if let Some(why) = why {
            return Ok(vec![(if kind.is_dir() { path + "/" } else { path }, Err(why))]);
        }
        if kind.is_dir() {
            let mut found = self.folder(&format!("{path}/"), depth + 1)?;
            found.push((path, Ok(Node::Folder)));
            return Ok(found);
        }
        let node = match kind {
            _ if kind.is_symlink() => self.link(&path, &absolute),
            _ if kind.is_file() => self.file(&absolute).map(Ok),
            _ => Ok(Err("it is not a regular file".to_owned())),
        };
        match node {
            // A running site's temporary files come and go.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            node => Ok(vec![(path, node.map_err(Error::io("read", &absolute))?)]),
        }
    }

    fn link(&self, path: &str, absolute: &Path) -> io::Result<std::result::Result<Node, String>> {
        let target = fs::read_link(absolute)?;
        let climbs = target.iter().filter(|part| *part == "..").count();
        let stays_inside = || {
            target.is_relative()
                && climbs <= folders_of(path).count()
                && dunce::canonicalize(absolute).is_ok_and(|real| real.starts_with(self.root))
        };
        Ok(match target.to_str() {
            Some(text) if !self.is_source || stays_inside() => Ok(Node::Link(text.to_owned())),
            _ => Err("it is a link that is absolute, broken or leads out of the site".into()),
        })
    }

    fn file(&self, absolute: &Path) -> io::Result<Node> {
        let Some(checksum) = self.checksum else {
            return Ok(Node::File { digest: 0, is_executable: false });
        };
        let mut file = File::open(absolute)?;
        let metadata = file.metadata()?;
        #[cfg(unix)]
        let is_executable = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 != 0;
        #[cfg(not(unix))]
        let is_executable = false;
        let (mut xxh, mut md5) = (xxhash_rust::xxh3::Xxh3Default::new(), md5::Md5::new());
        let mut buffer = vec![0; metadata.len().clamp(1, 256 << 10) as usize];
        loop {
            match (file.read(&mut buffer)?, checksum) {
                (0, Checksum::Xxh128) => {
                    return Ok(Node::File { digest: xxh.digest128(), is_executable });
                }
                (0, Checksum::Md5) => {
                    return Ok(Node::File {
                        digest: u128::from_be_bytes(md5.finalize().into()),
                        is_executable,
                    });
                }
                (read, Checksum::Xxh128) => xxh.update(&buffer[..read]),
                (read, Checksum::Md5) => md5.update(&buffer[..read]),
            }
        }
    }
}

//! Append-only logs of one JSON value a line, shared between processes. A line torn by a crash is
//! skipped when reading, and ended before the next is written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::folder::{LOCK_PATIENCE, lock_within};
use crate::{Error, Folder, Result};

const STAND_IN: &str = ".trw/runtime/logs.lock";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    Synced,
    /// For a line that only echoes what is synced elsewhere. It survives a kill, not a power cut.
    Buffered,
}

pub(crate) fn append(
    folder: &Folder,
    path: &str,
    value: &impl Serialize,
    durability: Durability,
) -> Result<()> {
    let mut line = serde_json::to_vec(value).map_err(|error| Error::malformed(path, error))?;
    line.push(b'\n');
    let file = folder.open_to_append(path)?;
    // A lock on Windows would keep readers out too.
    let stand_in = cfg!(windows).then(|| folder.lock(STAND_IN, LOCK_PATIENCE)).transpose()?;
    let write = || {
        match stand_in {
            Some(_locked) => append_line(&file, line)?,
            None => {
                lock_within(&file, LOCK_PATIENCE)?;
                append_line(&file, line)?;
                file.unlock()?;
            }
        }
        if durability == Durability::Synced { file.sync_data() } else { Ok(()) }
    };
    write().map_err(Error::io("write", path))
}

fn append_line(mut file: &File, mut line: Vec<u8>) -> io::Result<()> {
    let end = file.seek(SeekFrom::End(0))?;
    if end > 0 && read_range(file, end - 1, end)? != b"\n" {
        line.insert(0, b'\n');
    }
    file.write_all(&line).inspect_err(|_| drop(file.set_len(end)))
}

/// Every line that holds a `T`, oldest first.
pub(crate) fn read<T: DeserializeOwned>(
    folder: &Folder,
    path: &str,
) -> Result<impl Iterator<Item = Result<T>> + use<T>> {
    let lines =
        folder.open_unlinked(path)?.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
    let path = path.to_owned();
    Ok(lines.filter_map(move |line| {
        line.map(|line| parse(&line)).map_err(Error::io("read", &path)).transpose()
    }))
}

/// The newest line that holds a `wanted` value, at a cost that depends only on how far back it is.
pub(crate) fn last<T: DeserializeOwned>(
    folder: &Folder,
    path: &str,
    wanted: impl Fn(&T) -> bool,
) -> Result<Option<T>> {
    let Some(file) = folder.open_unlinked(path)? else { return Ok(None) };
    let end = file.metadata().map_err(Error::io("read", path))?.len();
    let mut window = 8192;
    loop {
        let start = end.saturating_sub(window);
        let tail = read_range(&file, start, end).map_err(Error::io("read", path))?;
        let mut lines = tail.split(|byte| *byte == b'\n');
        if start > 0 {
            lines.next();
        }
        let found = lines.rev().filter_map(parse).find(&wanted);
        if found.is_some() || start == 0 {
            return Ok(found);
        }
        window *= 8;
    }
}

fn parse<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    serde_json::from_slice(crate::yaml::without_bom(line)).ok()
}

fn read_range(mut file: &File, start: u64, end: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity((end - start) as usize);
    file.seek(SeekFrom::Start(start))?;
    file.take(end - start).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_line_torn_anywhere_costs_that_line_alone(
            texts in prop::collection::vec(".{0,4000}", 1..6),
            tear in any::<prop::sample::Index>(),
        ) {
            let scratch = tempfile::tempdir().unwrap();
            let folder = Folder::existing(scratch.path().to_owned());
            let lines: Vec<[String; 1]> = texts.into_iter().map(|text| [text]).collect();
            for line in &lines {
                append(&folder, "log", line, Durability::Buffered).unwrap();
                let whole = serde_json::to_vec(line).unwrap();
                folder.open_to_append("log").unwrap().write_all(&whole[..tear.index(whole.len())]).unwrap();
            }
            let all: Vec<[String; 1]> = read(&folder, "log").unwrap().map(Result::unwrap).collect();
            prop_assert_eq!(&all, &lines);
            let newest: Option<[String; 1]> = last(&folder, "log", |_| true).unwrap();
            prop_assert_eq!(newest.as_ref(), lines.last());
        }
    }
}

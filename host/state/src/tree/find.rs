//! Finds the lines that match a pattern, in many files at once.

use rayon::prelude::*;
use regex::RegexBuilder;

use super::{Reader, Stop, Tree};
use crate::{Error, Result};

const MAX_PATTERN_BYTES: usize = 16 << 10;
/// So that the hits of many files do not pile up before they are cut to the limit.
const FILES_AT_ONCE: usize = 512;

#[derive(Debug)]
pub struct Hit {
    /// Its position among the paths.
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

impl Tree {
    /// The first `limit` hits, and how many there are. A file that cannot be read has none.
    pub fn find(
        &self,
        reader: &Reader,
        pattern: &str,
        paths: &[String],
        limit: usize,
        stop: Stop<'_>,
    ) -> Result<(Vec<Hit>, u64)> {
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(Error::too_many_bytes("the pattern", MAX_PATTERN_BYTES as u64));
        }
        let regex = RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
        let regex = regex.map_err(|error| Error::Refused {
            reason: "bad_pattern",
            message: error.to_string(),
        })?;
        let (mut hits, mut total) = (Vec::new(), 0);
        for (batch, paths) in paths.chunks(FILES_AT_ONCE).enumerate() {
            let room = limit - hits.len();
            let search = |reader: &mut Reader, (at, path): (usize, &String)| {
                let text = (!stop()).then(|| self.read_text(reader, path).ok()).flatten();
                let text = text.filter(|text| regex.is_match(text)).unwrap_or_default();
                let file = (batch * FILES_AT_ONCE + at) as u32;
                let lines = (1..).zip(text.lines()).take_while(|_| !stop());
                let mut found = lines.filter_map(|(line, text)| {
                    Some(Hit { file, line, column: regex.find(text)?.start() as u32 })
                });
                let kept: Vec<_> = found.by_ref().take(room).collect();
                (kept.len() + found.count(), kept)
            };
            let files = paths.par_iter().enumerate().with_min_len(8);
            for (count, kept) in files.map_init(|| reader.clone(), search).collect::<Vec<_>>() {
                total += count as u64;
                hits.extend(kept);
            }
            hits.truncate(limit);
        }
        if stop() { Err(Error::Stopped) } else { Ok((hits, total)) }
    }
}

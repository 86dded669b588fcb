//! Reads what a remote folder holds, from a dry run of rsync that would fetch it into an empty one.
//! A dry run of the push itself would not say what the files there hold, and so not that they have changed.

use crate::access::Access;
use crate::filter::Filter;
use crate::listing::{Checksum, Listing, Node, Omission};
use crate::process::Job;
use crate::remote::Remote;
use crate::{Error, Result, Watch};

const ABSENT: &str = "trw-mcp: the folder is absent";
/// rsync's status when files went away while it listed them, as a running site's do.
const VANISHED: i32 = 24;
/// Its statuses for an option, a protocol or a checksum that one side does not know.
const UNSUPPORTED: [i32; 3] = [1, 2, 4];
pub(crate) const NEEDED: &str =
    "It takes rsync 3.2 or newer here and 3.1 there; macOS's own will not do";
const MARK: &str = "entry/";

impl Remote {
    /// The listing, and the checksum that the two sides agreed on.
    pub(crate) fn list(&self, filter: &Filter, watch: Watch<'_>) -> Result<(Listing, Checksum)> {
        let empty = tempfile::tempdir().map_err(Error::io("write in", &std::env::temp_dir()))?;
        let (folder, parent) = (self.quoted_folder(), self.quoted_parent());
        let mut rsync = self.rsync(&format!(
            "if [ ! -e {folder} ] && [ -d {parent} ]; then echo '{ABSENT}' >&2; exit 1; fi; {}",
            self.enter()
        ));
        rsync.args(["--dry-run", "--recursive", "--checksum", "--8-bit-output", "--debug=nstr"]);
        // Without `--super` it withholds a group that we are not in here.
        rsync.args(["--owner", "--group", "--numeric-ids", "--super"]);
        rsync.args(["--specials", "--devices"]);
        // No name holds `//`.
        rsync
            .arg(format!("--out-format={MARK}%i/%U/%G/%B/%C/%n//%L"))
            .env("RSYNC_CHECKSUM_LIST", "xxh128 md5");
        rsync.args(filter.for_rsync().iter().map(|pattern| format!("--filter=- {pattern}")));
        rsync.args(["--", &self.rsync_root(), "./"]).current_dir(empty.path());
        let mut ended = Job::new(format!("rsync for {self}"), rsync).run(watch)?;
        if ended.complaint().contains(ABSENT) {
            return Ok((Listing::default(), Checksum::Xxh128));
        }
        match ended.status.code() {
            Some(VANISHED) => {}
            Some(code) if UNSUPPORTED.contains(&code) => {
                return Err(Error::Failed(format!("{}\n{NEEDED}.", ended.failure())));
            }
            _ => ended = self.explained(ended)?,
        }
        parse(&ended.printed(), filter).ok_or_else(|| {
            Error::Failed(format!("rsync's listing of {self} cannot be read. {NEEDED}."))
        })
    }
}

fn parse(printed: &[u8], filter: &Filter) -> Option<(Listing, Checksum)> {
    let (mut listing, mut checksum) = (Listing::default(), Checksum::Md5);
    for line in printed.split(|byte| *byte == b'\n') {
        let bytes = unescaped(line);
        let line = String::from_utf8_lossy(&bytes);
        let Some(entry) = line.strip_prefix(MARK) else {
            if line.starts_with("Client") && line.ends_with("checksum: xxh128") {
                checksum = Checksum::Xxh128;
            }
            continue;
        };
        let [changes, user, group, permissions, digest, rest] =
            entry.splitn(6, '/').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (path, link) = rest.split_once("//")?;
        let (node, why) = match changes.as_bytes().get(1)? {
            b'd' if path == "." => continue,
            b'd' => (Node::Folder, filter.why_left_out(path, true)),
            b'L' => (
                Node::Link(link.strip_prefix(" -> ")?.to_owned()),
                filter.why_link_is_left_out(path),
            ),
            b'f' => {
                let digest = u128::from_str_radix(digest, 16).ok()?;
                (
                    Node::File { digest, is_executable: permissions.contains(['x', 's', 't']) },
                    filter.why_left_out(path, false),
                )
            }
            b'D' | b'S' => (Node::Folder, Some("it is not a regular file".into())),
            _ => continue,
        };
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return None;
        }
        listing.accesses.extend(
            Access::parse(user, group, permissions).map(|access| (path.to_owned(), access)),
        );
        match why.or_else(|| (line.as_bytes() != bytes).then(|| "its name is not UTF-8".to_owned()))
        {
            Some(why) => listing.left_out.push(Omission { path: path.to_owned(), why }),
            None => drop(listing.nodes.insert(path.to_owned(), node)),
        }
    }
    let left_out = std::mem::take(&mut listing.left_out);
    listing.drop_all(&left_out);
    Some((Listing { left_out, ..listing }, checksum))
}

/// rsync writes a control character, and a backslash that looks like this, as `\#` and three octal digits.
fn unescaped(mut line: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(line.len());
    while let [first, rest @ ..] = line {
        let digits =
            line.strip_prefix(b"\\#").and_then(|digits| str::from_utf8(digits.get(..3)?).ok());
        let escaped = digits
            .filter(|digits| !digits.starts_with('+'))
            .and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.push(escaped.unwrap_or(*first));
        line = if escaped.is_some() { &line[5..] } else { rest };
    }
    bytes
}

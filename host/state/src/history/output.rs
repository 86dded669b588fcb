//! Reads what `git log` and `git diff-index` print, as raw lines or as patches.

use super::{Change, Commit};

/// No line of a diff starts with a NUL, and no subject holds one.
pub(super) const FORMAT: &str = "--format=%x00%H%x00%P%x00%ct%x00%an%x00%s";

#[derive(Default)]
pub(super) struct Log {
    pub(super) commits: Vec<Commit>,
    /// Past a file's header, `--- ` starts a removed line and not a name.
    pub(super) is_in_hunks: bool,
}

impl Log {
    pub(super) fn read(&mut self, line: &str) {
        self.try_read(line);
    }

    fn try_read(&mut self, line: &str) -> Option<()> {
        if let Some(header) = line.strip_prefix('\0') {
            let [id, parents, time, author, subject] = fields(header, '\0')?;
            // A merge is shown once for each parent.
            if self.commits.last().is_none_or(|last| last.id != id) {
                self.commits.push(Commit {
                    id: id.into(),
                    parents: parents.split_whitespace().count(),
                    time: time.parse().unwrap_or(0),
                    author: author.into(),
                    subject: subject.into(),
                    changes: Vec::new(),
                });
            }
            return None;
        }
        let changes = &mut self.commits.last_mut()?.changes;
        if let Some(raw) = line.strip_prefix(':') {
            changes.push(raw_change(raw)?);
        } else if line.starts_with("diff --git ") {
            self.is_in_hunks = false;
            changes.push(Change::default());
        } else if let Some(ranges) = line.strip_prefix("@@ -") {
            self.is_in_hunks = true;
            let [old, new, _] = fields(ranges, ' ')?;
            let ([old_start, old_count], [start, count]) = (range(old)?, range(new.get(1..)?)?);
            changes.last_mut()?.hunks.push([old_start, old_count, start, count]);
        } else if !self.is_in_hunks {
            header_line(changes.last_mut()?, line)?;
        }
        Some(())
    }
}

fn fields<const N: usize>(text: &str, separator: char) -> Option<[&str; N]> {
    text.splitn(N, separator).collect::<Vec<_>>().try_into().ok()
}

fn range(text: &str) -> Option<[u32; 2]> {
    let (start, count) = text.split_once(',').unwrap_or((text, "1"));
    Some([start.parse().ok()?, count.parse().ok()?])
}

fn content_id(id: &str) -> String {
    if id.bytes().all(|digit| digit == b'0') { String::new() } else { id.to_owned() }
}

fn raw_change(line: &str) -> Option<Change> {
    let (facts, names) = line.split_once('\t')?;
    let [_, _, before, after, _] = fields(facts, ' ')?;
    let (from, path) = names.split_once('\t').map_or((None, names), |(from, to)| (Some(from), to));
    Some(Change {
        path: unquoted(path),
        renamed_from: from.map(unquoted),
        before: content_id(before),
        after: content_id(after),
        hunks: Vec::new(),
    })
}

fn header_line(change: &mut Change, line: &str) -> Option<()> {
    match line.split_once(' ')? {
        ("index", ids) => {
            let (before, after) = ids.split(' ').next()?.split_once("..")?;
            (change.before, change.after) = (content_id(before), content_id(after));
        }
        ("rename", name) => match name.split_once(' ')? {
            ("from", name) => change.renamed_from = Some(unquoted(name)),
            (_, name) => change.path = unquoted(name),
        },
        // A name with a space in it is followed by a tab.
        ("---" | "+++", name) if name != "/dev/null" => {
            change.path = unquoted(name.trim_end_matches('\t')).get(2..)?.to_owned();
        }
        _ => {}
    }
    Some(())
}

/// git quotes a name that has a quote, a backslash or a control character in it, as C does.
pub(super) fn unquoted(name: &str) -> String {
    let Some(quoted) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else {
        return name.to_owned();
    };
    let (mut plain, mut rest) = (String::new(), quoted.chars());
    while let Some(c) = rest.next() {
        plain.extend(match if c == '\\' { rest.next() } else { None } {
            None => Some(c),
            Some(first @ '0'..='3') => {
                let octal: String = [first].into_iter().chain(rest.by_ref().take(2)).collect();
                u8::from_str_radix(&octal, 8).ok().map(char::from)
            }
            Some(letter) => {
                Some("abtnvfr".find(letter).map_or(letter, |at| char::from(7 + at as u8)))
            }
        });
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_removed_line_that_looks_like_a_header_does_not_rename_the_file() {
        let mut log = Log::default();
        let text = "\0c1\0p1 p2\x001700000000\0A\0Fix: it\n\ndiff --git a/a b.sql b/a b.sql\n\
                    index 11..22 100644\n--- a/a b.sql\t\n+++ b/a b.sql\t\n@@ -3 +2,0 @@ x\n--- a/other";
        text.lines().for_each(|line| log.read(line));
        let expected = Change {
            path: "a b.sql".into(),
            renamed_from: None,
            before: "11".into(),
            after: "22".into(),
            hunks: vec![[3, 1, 2, 0]],
        };
        assert_eq!((log.commits[0].parents, &log.commits[0].changes[..]), (2, &[expected][..]));
    }

    #[test]
    fn a_quoted_name_comes_back_as_it_is_on_the_disk() {
        assert_eq!(unquoted(r#""é\t\"q\"\\\033\n""#), "é\t\"q\"\\\u{1b}\n");
    }
}

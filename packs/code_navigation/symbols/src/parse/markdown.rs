//! Markdown's headings, each with the section under it.

use crate::Kind;
use crate::outline::Definition;

pub(super) fn headings(text: &str) -> Vec<Definition> {
    let text = text.trim_start_matches('\u{feff}');
    let mut found: Vec<Definition> = Vec::new();
    // Each heading whose section goes on, with its level.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut verbatim: Option<Verbatim<'_>> = None;
    let mut paragraph = "";
    for (number, whole) in (1..).zip(text.lines()) {
        let (line, above) = (whole.trim(), std::mem::take(&mut paragraph));
        let mut heading = None;
        if let Some(block) = &verbatim {
            verbatim = verbatim.filter(|_| !block.ends_with(line));
        } else if let Some(block) = Verbatim::opened_by(line, number) {
            verbatim = Some(block);
        } else if !whole.starts_with("    ") && !whole.starts_with('\t') {
            heading = marked(line).map(|(level, name)| (level, name, number));
            heading = heading.or_else(|| Some((underline(line, above)?, above, number - 1)));
            if heading.is_none() && !line.starts_with(['-', '*', '>', '|', '<', '=']) {
                paragraph = line;
            }
        }
        if let Some((level, name, line)) = heading {
            while let Some((_, at)) = open.pop_if(|(outer, _)| *outer >= level) {
                end(&mut found[at], line - 1);
            }
            open.push((level, found.len()));
            found.push(Definition {
                kind: Kind::Heading,
                owner: String::new(),
                name: name.replace('`', ""),
                extent: (line as usize, 0),
                lines: (line, 0),
            });
        }
    }
    let last = text.trim_end().lines().count() as u32;
    open.into_iter().for_each(|(_, at)| end(&mut found[at], last));
    found
}

fn end(heading: &mut Definition, line: u32) {
    (heading.extent.1, heading.lines.1) = (line as usize, line);
}

fn marked(line: &str) -> Option<(usize, &str)> {
    let name = line.trim_start_matches('#');
    let level = line.len() - name.len();
    let unclosed = name.trim_end_matches('#');
    ((1..=6).contains(&level) && name.starts_with([' ', '\t']))
        .then(|| (level, if unclosed.ends_with(' ') { unclosed } else { name }.trim()))
}

fn underline(line: &str, above: &str) -> Option<usize> {
    let level = b"=-".iter().position(|mark| line.bytes().all(|byte| byte == *mark))?;
    (line.len() > 1 && !above.is_empty()).then_some(level + 1)
}

/// A block in which `#` starts no heading.
#[derive(Clone, Copy)]
enum Verbatim<'a> {
    Fence(&'a str),
    Comment,
}

impl<'a> Verbatim<'a> {
    fn opened_by(line: &'a str, number: u32) -> Option<Self> {
        if number == 1 && matches!(line, "---" | "+++") {
            return Some(Self::Fence(line));
        }
        if line.starts_with("<!--") && !line.contains("-->") {
            return Some(Self::Comment);
        }
        let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*. ".contains(c));
        let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
        let info = line.trim_start_matches(mark);
        let fence = &line[..line.len() - info.len()];
        (fence.len() >= 3 && !info.contains('`')).then_some(Self::Fence(fence))
    }

    fn ends_with(&self, line: &str) -> bool {
        match self {
            Self::Fence(fence) => {
                line.starts_with(fence) && line.bytes().all(|byte| byte == fence.as_bytes()[0])
            }
            Self::Comment => line.contains("-->"),
        }
    }
}

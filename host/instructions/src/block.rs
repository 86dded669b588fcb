//! The marked block in a client's instruction file.

use std::ops::Range;

use crate::{appended, newline_of};

/// Where the block ends is then anyone's guess, so the file must be left alone.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the TRW marker on line {0} has no partner")]
pub struct LoneMarker(usize);

type Result<T> = std::result::Result<T, LoneMarker>;

const BLOCK: &str = "\
<!-- trw:start -->
## TRW (kept up to date by `trw-mcp update-project`)

1. Call `trw_session_start` first, and again after a compaction. It returns what earlier sessions
   learned, and any run to resume with `trw_adopt_run`.
2. Open a run for each task with `trw_init`. Its `task_type` decides which tools you get.
3. Save progress with `trw_checkpoint`, and lasting lessons with `trw_learn`. Search the lessons
   with `trw_recall` before you work on an unfamiliar part.
4. After your last edit, run the tests, report them with `trw_build_check`, and call `trw_deliver`.

If a tool that you were given is not in your list, call it through `trw_call`. `trw_find_tools`
searches the hidden tools, and `trw_request_tool_access` unlocks one. A sub-agent passes its own
`run_id` on every call.
<!-- trw:end -->
";

const PYTHON_BANNER: &str = "<!-- TRW AUTO-GENERATED";

/// Ours, then the Python server's others.
const MARKERS: [(&str, &str); 5] = [
    ("<!-- trw:start -->", "<!-- trw:end -->"),
    ("<!-- TRW:BEGIN -->", "<!-- TRW:END -->"),
    ("<!-- trw:distill:start -->", "<!-- trw:distill:end -->"),
    ("<!-- trw:copilot:start -->", "<!-- trw:copilot:end -->"),
    ("<!-- trw:antigravity:start -->", "<!-- trw:antigravity:end -->"),
];

/// `text` with our block in place of the first that it has, and without any others.
pub fn with_block(text: &str) -> Result<String> {
    match blocks(text)?.first() {
        None => Ok(appended(text, BLOCK)),
        Some(first) => {
            let block = BLOCK.replace('\n', newline_of(text));
            Ok(format!("{}{block}{}", &text[..first.start], without_blocks(&text[first.end..])?))
        }
    }
}

/// A lone marker counts too.
pub fn has_block(text: &str) -> bool {
    blocks(text).map_or(true, |blocks| !blocks.is_empty())
}

/// Each block goes, with the blank line before it.
pub fn without_blocks(text: &str) -> Result<String> {
    let mut text = text.to_owned();
    for block in blocks(&text)?.into_iter().rev() {
        let before = &text[..block.start];
        let blank = ["\n\n", "\n\r\n"]
            .iter()
            .find(|ending| before.ends_with(**ending))
            .map_or(0, |ending| ending.len() - 1);
        text.replace_range(block.start - blank..block.end, "");
    }
    Ok(text)
}

/// A marker counts only as a whole, unindented line, and not as an example in a code fence.
fn blocks(text: &str) -> Result<Vec<Range<usize>>> {
    let body = text.trim_start_matches('\u{feff}');
    let lines: Vec<_> = body.split_inclusive('\n').collect();
    let offset =
        |line: usize| text.len() - lines[line..].iter().map(|line| line.len()).sum::<usize>();
    let is_marker =
        |line: &str| MARKERS.iter().any(|(start, end)| [*start, *end].contains(&line.trim_end()));
    let (mut blocks, mut at) = (Vec::new(), 0);
    while let Some(line) = lines.get(at) {
        let later = &lines[at + 1..];
        if let Some(fence) = opening_fence(line) {
            // One that is never closed is passed over, or it would hide the block that we append.
            let closes = |line: &&str| {
                line.trim().starts_with(fence) && line.trim().chars().all(|c| fence.starts_with(c))
            };
            at += later.iter().position(closes).map_or(0, |end| end + 1);
        } else if is_marker(line) {
            let end = later.iter().position(|line| is_marker(line));
            let Some(end) =
                end.filter(|end| MARKERS.contains(&(line.trim_end(), later[*end].trim_end())))
            else {
                return Err(LoneMarker(at + 1));
            };
            let has_banner = at > 0 && lines[at - 1].starts_with(PYTHON_BANNER);
            blocks.push(offset(at - usize::from(has_banner))..offset(at + end + 2));
            at += end + 1;
        }
        at += 1;
    }
    Ok(blocks)
}

/// The backticks or tildes with which a line opens a CommonMark code fence.
fn opening_fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !(mark == '`' && info.contains('`'))).then_some(fence)
}

//! The marked block in a client's instruction file.

use std::ops::Range;

use anyhow::{Result, bail};

use crate::worksite::{appended, newline_of};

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

/// Ours, then the Python server's others.
const MARKERS: [(&str, &str); 4] = [
    ("<!-- trw:start -->", "<!-- trw:end -->"),
    ("<!-- TRW:BEGIN -->", "<!-- TRW:END -->"),
    ("<!-- trw:copilot:start -->", "<!-- trw:copilot:end -->"),
    ("<!-- trw:antigravity:start -->", "<!-- trw:antigravity:end -->"),
];

/// `text` with our block in place of the first that it has, and without any others.
pub(crate) fn with_block(text: &str) -> Result<String> {
    match blocks(text)?.first() {
        None => Ok(appended(text, BLOCK)),
        Some(first) => {
            let block = BLOCK.replace('\n', newline_of(text));
            Ok(format!("{}{block}{}", &text[..first.start], without_blocks(&text[first.end..])?))
        }
    }
}

/// Each block goes, with the blank line before it.
pub(crate) fn without_blocks(text: &str) -> Result<String> {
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

/// A marker counts only as a whole line, and not as an example in a code fence.
fn blocks(text: &str) -> Result<Vec<Range<usize>>> {
    let (mut blocks, mut open, mut in_fence) = (Vec::new(), None, false);
    let body = text.trim_start_matches('\u{feff}');
    let mut at = text.len() - body.len();
    let is_fence =
        |line: &str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
    let mut fences_left = body.lines().filter(|line| is_fence(line)).count();
    for (line, number) in body.split_inclusive('\n').zip(1..) {
        let starts = MARKERS.iter().find(|(start, _)| *start == line.trim());
        let ends = MARKERS.iter().any(|(_, end)| *end == line.trim());
        fences_left -= usize::from(is_fence(line));
        match (open, starts) {
            // A fence that is never closed would hide the block that we append.
            (None, _) if is_fence(line) => in_fence = !in_fence && fences_left > 0,
            (None, _) if in_fence => {}
            (None, Some((_, end))) => open = Some((at, *end, number)),
            (Some((start, end, _)), _) if end == line.trim() => {
                blocks.push(start..at + line.len());
                open = None;
            }
            _ if ends || starts.is_some() => {
                bail!("the TRW marker on line {number} has no partner")
            }
            _ => {}
        }
        at += line.len();
    }
    match open {
        Some((.., number)) => bail!("the TRW marker on line {number} has no partner"),
        None => Ok(blocks),
    }
}

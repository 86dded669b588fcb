//! Finds which block lacks its `}`.
//!
//! The block that does takes its parent's brace, the parent takes the next one out, and so on, until
//! only the outermost is left open. Indentation shows the chain.

use crate::{Item, Items, Node};

const TAB_WIDTH: usize = 4;
/// Deleting the brace of `} else = {` leaves a space.
const SLACK: usize = 1;
/// On a longer line, indentation says nothing.
const MAX_LINE_BYTES: usize = 4096;

/// For the block that was left open, which `nodes` begins with: the offset of the `{` at fault, and
/// that before which its `}` belongs.
pub(crate) fn locate_unclosed(text: &str, nodes: &[Node]) -> (u32, usize) {
    let mut block = Items(nodes).next().expect("the open block comes first");
    let mut end = text.len();
    while let Some(child) = thief(text, block) {
        (block, end) = (child, child.end as usize - 1);
    }
    let own = indent(text, block.start);
    let outdented = block
        .children()
        .find(|child| starts_line(text, child.start) && indent(text, child.start) <= own + SLACK);
    (block.value_start, outdented.map_or(end, |child| child.start as usize))
}

/// The child whose closing brace is its parent's.
fn thief<'a>(text: &str, parent: Item<'a>) -> Option<Item<'a>> {
    let outer = indent(text, parent.start);
    let closed = |child: &Item| child.is_block() && text.as_bytes()[child.end as usize - 1] == b'}';
    let suspects = parent.children().filter(closed).filter(|child| {
        let closer = indent(text, child.end - 1);
        let shares_line = !starts_line(text, child.start) && closer == outer;
        closer + SLACK < indent(text, child.start)
            || (shares_line && takes_siblings(text, *child, outer))
    });
    suspects
        .min_by_key(|child| indent(text, child.end - 1).abs_diff(outer))
        .filter(|child| indent(text, child.end - 1) <= outer)
}

fn takes_siblings(text: &str, block: Item, outer: usize) -> bool {
    block
        .children()
        .any(|child| starts_line(text, child.start) && indent(text, child.start) <= outer)
}

fn line_before(text: &str, offset: u32) -> &[u8] {
    let before =
        &text.as_bytes()[(offset as usize).saturating_sub(MAX_LINE_BYTES)..offset as usize];
    &before[memchr::memrchr(b'\n', before).map_or(0, |at| at + 1)..]
}

fn starts_line(text: &str, offset: u32) -> bool {
    line_before(text, offset).iter().all(u8::is_ascii_whitespace)
}

fn indent(text: &str, offset: u32) -> usize {
    let blanks = line_before(text, offset).iter().take_while(|byte| byte.is_ascii_whitespace());
    blanks.fold(
        0,
        |width, &byte| if byte == b'\t' { (width / TAB_WIDTH + 1) * TAB_WIDTH } else { width + 1 },
    )
}

//! What the rules allow and the author is unlikely to have meant.

use pdx_rules::{Block, Severity};
use pdx_script::{Item, Items, Node, Shape, words};

use super::Checker;
use super::block::is_pasted;
use crate::findings::code;
use crate::instances::Instance;

impl Checker<'_> {
    pub(super) fn is_expanded(&self, at: u32) -> bool {
        self.file.is_some_and(|file| file.tree.origins.is_expanded(at))
    }

    /// Whether an inline script has a part in it, and so may make it look needless.
    fn is_assembled(&self, node: &Node) -> bool {
        self.is_expanded(node.start)
            || self.file.is_some_and(|file| {
                file.tree.calls.iter().any(|call| (node.start..node.end).contains(&call.at))
            })
    }

    pub(super) fn lint(&mut self, parent: &Node, items: Items, block: &Block) {
        let (has_effects, has_triggers) =
            (block.admits(words::EFFECT), block.admits(words::TRIGGER));
        if !has_effects && !has_triggers {
            return;
        }
        let outer = parent.key.folded();
        // An `else` within its `if` is an older form that the game still reads.
        let mut follows_if = matches!(outer, words::IF | words::ELSE_IF);
        let mut items = items.peekable();
        while let Some(item) = items.next() {
            let key = item.key.folded();
            if matches!(key, words::ELSE | words::ELSE_IF) && !follows_if {
                self.report(code::ELSE_WITHOUT_IF, Severity::Error, item.start, || {
                    format!("This `{key}` has no `if` before it.")
                });
            }
            follows_if |= key == words::IF
                || item.shape == Shape::Opaque
                || key.is_dynamic()
                || is_pasted(item);
            let has_else = |next: &Item| matches!(next.key.folded(), words::ELSE | words::ELSE_IF);
            let (code, severity, message) = match key {
                words::IF | words::ELSE_IF
                    if has_effects
                        && item.children().all(|child| child.key.folded() == words::LIMIT)
                        && !items.peek().is_some_and(has_else) =>
                {
                    (code::EMPTY_IF, Severity::Warning, "has no effects")
                }
                words::NOT if has_triggers && item.children().count() > 1 => (
                    code::NOT_OF_SEVERAL,
                    Severity::Info,
                    "holds several triggers. Write `NOR` or `NAND` to say which is meant",
                ),
                words::AND | words::OR if key == outer => (
                    code::NEEDLESS_NESTING,
                    Severity::Warning,
                    "is directly within another, and can go",
                ),
                _ => continue,
            };
            if item.is_block() && !item.conditional && !self.is_assembled(&item) {
                self.report(code, severity, item.start, || {
                    format!("This `{}` {message}.", item.key)
                });
            }
        }
    }

    pub(super) fn polled_event(&mut self, event: &Instance) {
        let limits = ["is_triggered_only", "mean_time_to_happen", "fire_only_once", "base"];
        if !event
            .body
            .clone()
            .any(|item| item.shape == Shape::Opaque || limits.contains(&item.key.folded().text()))
        {
            let message = || {
                "This event is polled all the time. Give it `is_triggered_only`, `mean_time_to_happen` or `fire_only_once`.".into()
            };
            self.report(code::POLLED_EVENT, Severity::Info, event.node.start, message);
        }
    }
}

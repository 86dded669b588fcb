//! What agents are told about this server, in which file each client looks for it, and how it is
//! spliced in. The installer and the pack `run_maintenance` share it, so it touches no disk.

mod block;

pub use block::{LoneMarker, has_block, with_block, without_blocks};

/// Each client, as `--ide` names it, with its instruction file.
pub const FILES: [(&str, &str); 8] = [
    ("claude-code", "CLAUDE.md"),
    ("copilot", ".github/copilot-instructions.md"),
    ("cursor-ide", "AGENTS.md"),
    ("cursor-cli", "AGENTS.md"),
    ("opencode", "AGENTS.md"),
    ("codex", "AGENTS.md"),
    ("antigravity-cli", "ANTIGRAVITY.md"),
    ("gemini-cli", "GEMINI.md"),
];

pub fn file_of(client: &str) -> Option<&'static str> {
    FILES.iter().find(|(name, _)| *name == client).map(|(_, file)| *file)
}

pub fn newline_of(text: &str) -> &'static str {
    // What is added after a last CR makes it a CRLF.
    if text.contains("\r\n") || text.ends_with('\r') { "\r\n" } else { "\n" }
}

/// `text`, a blank line, and `addition`, in the line ends of `text`.
pub fn appended(text: &str, addition: &str) -> String {
    let gap = match text.trim_start_matches('\u{feff}') {
        "" => "",
        ended if ended.ends_with('\n') => "\n",
        _ => "\n\n",
    };
    format!("{text}{}", format!("{gap}{addition}").replace('\n', newline_of(text)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn setting_the_block_again_changes_nothing_after_a_last_carriage_return() {
        let once = super::with_block("# Rules\r").unwrap();
        assert_eq!(super::with_block(&once).unwrap(), once);
    }
}

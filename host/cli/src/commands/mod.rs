//! The commands for people.

pub(crate) mod call;
pub(crate) mod completions;
pub(crate) mod conduits;
pub(crate) mod config;
pub(crate) mod doctor;
pub(crate) mod export;
pub(crate) mod gc;
pub(crate) mod import;
pub(crate) mod install;
pub(crate) mod pack;
mod plan_text;
pub(crate) mod reference;
pub(crate) mod runs;
mod spreadsheet;
pub(crate) mod tools;
pub(crate) mod trust;

use std::io::{IsTerminal, stdin};

use anyhow::{Result, bail};

/// Prints a line. A reader that has gone, as `head` does, is no error.
macro_rules! say {
    ($($argument:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stdout(), $($argument)*).ok();
    }};
}
use say;

/// Text from the repository on one line, which cannot redraw the terminal.
fn printable(text: &str, most_chars: usize) -> String {
    text.chars().take(most_chars).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// Lines from a pack or another machine, with what could redraw the terminal spelt out.
pub(crate) fn harmless(text: &str) -> String {
    let is_harmful = |c: char| {
        (c.is_control() && !"\n\t".contains(c))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n")
        .chars()
        .map(|c| if is_harmful(c) { c.escape_default().to_string() } else { c.into() })
        .collect()
}

fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    if !stdin().is_terminal() {
        bail!("nothing was changed: there is no terminal to ask on, so pass --yes to go ahead");
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        bail!("nothing was changed");
    }
    Ok(())
}

//! The commands for people.

pub(crate) mod doctor;
pub(crate) mod export;
pub(crate) mod gc;
pub(crate) mod import;
pub(crate) mod install;
pub(crate) mod pack;
pub(crate) mod runs;
mod spreadsheet;
pub(crate) mod tools;
pub(crate) mod trust;

use std::io::{IsTerminal, Write, stdin, stdout};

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

fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    if !stdin().is_terminal() {
        bail!("nothing was changed: there is no terminal to ask on, so pass --yes to go ahead");
    }
    print!("{question} [y/N] ");
    stdout().flush()?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        bail!("nothing was changed");
    }
    Ok(())
}

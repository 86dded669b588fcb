//! The commands for people.

pub(crate) mod export;
pub(crate) mod import;
pub(crate) mod pack;
mod spreadsheet;
pub(crate) mod trust;

use std::io::{IsTerminal, Write, stdin, stdout};

use anyhow::{Result, bail};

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

//! `trw-mcp completions`.

use anyhow::Result;
use clap_complete::Shell;

use super::say;
use crate::launch::Launch;

/// It knows the tools of the project that it is made in.
pub(crate) fn print(shell: Shell, launch: &Launch) -> Result<()> {
    let (mut command, mut script) =
        (crate::parse::command(&launch.settled_kernel()?.catalog(), None), Vec::new());
    clap_complete::generate(shell, &mut command, "trw-mcp", &mut script);
    // For bash, clap_complete spells a program's name with a hyphen in two ways, which then never match.
    say!("{}", String::from_utf8(script)?.replace("trw__subcmd__mcp", "trw__mcp"));
    Ok(())
}

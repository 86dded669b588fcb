//! Runs a declared command in its environment's folder, or hands a person a shell there.

use std::fs::File;
use std::path::Path;
use std::process;
use std::time::Duration;

use trw_state::config::Command;

use crate::process::Job;
use crate::remote::quoted;
use crate::site::Place;
use crate::{Error, Result, Site, Watch};

fn command_line(words: &[String]) -> String {
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

fn in_folder(root: &Path, words: &[String]) -> process::Command {
    // Whether a relative program is found from our folder or from the child's differs between systems.
    // Nor does Windows find a `.cmd` by itself.
    let program = which::which_in(&words[0], std::env::var_os("PATH"), root).unwrap_or_else(|_| {
        if words[0].contains('/') { root.join(&words[0]) } else { words[0].clone().into() }
    });
    let mut command = process::Command::new(program);
    command.args(&words[1..]).current_dir(root);
    command
}

impl Site {
    pub fn command(&self, name: &str) -> Result<&Command> {
        let lacks = || {
            Error::Invalid(format!("The environment {} declares no command {name:.80}.", self.name))
        };
        self.declared.commands.get(name).ok_or_else(lacks)
    }

    pub fn run(
        &self,
        name: &str,
        input: Option<File>,
        output: Option<&File>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let Command { run, timeout_seconds, .. } = self.command(name)?;
        let job = |command| Job {
            input,
            output,
            timeout: Duration::from_secs_f64(*timeout_seconds),
            ..Job::new(format!("{name} in {}", self.name), command)
        };
        match &self.place {
            Place::Folder(root) => job(in_folder(root, run)).run(watch)?.succeeded(),
            Place::Remote(remote) => {
                // Ending ssh does not end the command, which would then run beside a retry or a rollback.
                let limit = format!("timeout -k 5 {}", timeout_seconds.ceil());
                let script = format!(
                    r#"set --; {limit} true 2>/dev/null && set -- {limit}; {} && exec "$@" {}"#,
                    remote.enter(),
                    command_line(run)
                );
                remote.explained(job(remote.script(&script)).run(watch)?)
            }
        }?;
        // A pipeline hides its first program's failure, and an empty dump would then be imported.
        match output.map(|file| file.sync_all().and_then(|()| file.metadata())) {
            Some(Err(cause)) => {
                Err(Error::Failed(format!("the output of {name} cannot be saved: {cause}")))
            }
            Some(Ok(saved)) if saved.len() == 0 => {
                Err(Error::Failed(format!("{name} in {} printed nothing", self.name)))
            }
            _ => Ok(()),
        }
    }

    /// For a person: `words`, or else a login shell, in the site's folder.
    pub fn shell(&self, words: &[String], has_terminal: bool) -> process::Command {
        match (&self.place, words) {
            (Place::Remote(remote), []) => remote
                .interactive(&format!(r#"{} && exec "$SHELL" -l"#, remote.enter()), has_terminal),
            (Place::Remote(remote), _) => remote.interactive(
                &format!("{} && exec {}", remote.enter(), command_line(words)),
                has_terminal,
            ),
            (Place::Folder(root), []) => {
                let shell =
                    ["SHELL", "COMSPEC"].into_iter().find_map(|name| std::env::var(name).ok());
                in_folder(root, &[shell.unwrap_or_else(|| "sh".into())])
            }
            (Place::Folder(root), _) => in_folder(root, words),
        }
    }
}

//! Looks for what an environment needs, and changes nothing.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::process::Job;
use crate::remote::{Remote, quoted};
use crate::remote_listing::NEEDED;
use crate::site::Place;
use crate::{Site, Watch};

#[derive(Debug, Clone)]
pub struct Check {
    pub subject: String,
    pub passed: bool,
    pub detail: String,
}

fn check(subject: &str, passed: bool, if_so: &str, if_not: &str) -> Check {
    Check {
        subject: subject.to_owned(),
        passed,
        detail: if passed { if_so } else { if_not }.to_owned(),
    }
}

fn program(subject: &str, name: &str, is_found: bool) -> Check {
    check(subject, is_found, &format!("{name} is there"), &format!("{name} is not found"))
}

fn own_rsync(watch: Watch<'_>) -> Check {
    // The option that a listing needs, and that 3.2 brought.
    let mut rsync = Command::new("rsync");
    rsync.args(["--debug=nstr", "--version"]);
    match Job::new("rsync", rsync).run(watch) {
        Ok(ended) => check("rsync", ended.status.success(), "rsync is there", NEEDED),
        Err(_) => program("rsync", "rsync", false),
    }
}

impl Site {
    pub fn examine(&self, watch: Watch<'_>) -> Vec<Check> {
        match &self.place {
            Place::Folder(root) => {
                let path = self.path_check(
                    root.is_dir(),
                    !root.exists() && root.parent().is_some_and(Path::is_dir),
                );
                let finds =
                    |name: &str| which::which_in(name, std::env::var_os("PATH"), root).is_ok();
                path.into_iter()
                    .chain(
                        self.programs().map(|(command, name)| program(command, name, finds(name))),
                    )
                    .collect()
            }
            Place::Remote(remote) => [program("ssh", "ssh", which::which("ssh").is_ok())]
                .into_iter()
                .chain(self.has_files().then(|| own_rsync(watch)))
                .chain(self.examine_remote(remote, watch))
                .collect(),
        }
    }

    /// Each declared command's name, and its program.
    fn programs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.declared
            .commands
            .iter()
            .map(|(name, command)| (name.as_str(), command.run[0].as_str()))
    }

    fn path_check(&self, exists: bool, can_be_made: bool) -> Option<Check> {
        let place = self.location()?;
        let if_so = if exists {
            format!("{place} is a folder")
        } else {
            format!("{place} is made by the first push")
        };
        let passed = exists || (can_be_made && self.name != crate::LOCAL);
        Some(check("path", passed, &if_so, &format!("{place} is not a folder that can be entered")))
    }

    /// All in one connection: each test that holds prints its number.
    fn examine_remote(&self, remote: &Remote, watch: Watch<'_>) -> Vec<Check> {
        let (folder, parent) = (remote.quoted_folder(), remote.quoted_parent());
        let programs: Vec<_> = self
            .has_files()
            .then_some(("remote rsync", "rsync"))
            .into_iter()
            .chain(self.programs())
            .collect();
        let of_folder = [
            format!("[ ! -e {folder} ] && [ -w {parent} ]"),
            format!("[ -w {folder} ]"),
            remote.enter(),
        ];
        let tests = of_folder.into_iter().chain(
            programs.iter().map(|(_, name)| format!("command -v {} >/dev/null", quoted(name))),
        );
        let script: String = tests
            .enumerate()
            .map(|(number, test)| format!("{test} && echo holds {number}; "))
            .collect();
        let job = Job {
            timeout: Duration::from_secs(30),
            ..Job::new(format!("ssh for {remote}"), remote.script(&(script + "true")))
        };
        let printed = match job.run(watch).and_then(|ended| remote.explained(ended)) {
            Ok(ended) => String::from_utf8_lossy(&ended.printed()).into_owned(),
            Err(error) => return vec![check("connection", false, "", &error.to_string())],
        };
        let holds = |number: usize| printed.lines().any(|line| line == format!("holds {number}"));
        let mut checks = vec![check("connection", true, "ssh logs in without asking", "")];
        checks.extend(self.path_check(holds(2), holds(0)));
        // An account that only reads is a sound way to reach a protected stage.
        if self.has_files() && holds(2) && !self.is_protected() {
            checks.push(check(
                "writable",
                holds(1),
                "the folder can be written",
                "this user cannot write the folder",
            ));
        }
        checks.extend(
            programs
                .iter()
                .enumerate()
                .map(|(index, (subject, name))| program(subject, name, holds(3 + index))),
        );
        checks
    }
}

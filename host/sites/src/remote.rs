//! A folder on another machine: the ssh and rsync command lines that reach it.
//!
//! File names travel on standard input, ended by NUL. What the remote shell reads is quoted.

use std::fmt;
use std::path::Path;
use std::process::Command;

use serde::Serialize;
use trw_state::Modes;
use trw_state::config::Environment;

use crate::process::{Ended, Job, input};
use crate::{Error, Result, Watch};

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Remote {
    destination: String,
    port: Option<u16>,
    options: Vec<String>,
    /// Absolute, or beginning with `.`, which is the remote home.
    path: String,
}

pub(crate) fn quoted(text: &str) -> String {
    shlex::try_quote(text).expect("the config and file names hold no NUL").into_owned()
}

/// With `./` before each, neither `rm` nor rsync takes a name for an option or a comment.
fn names(paths: &[String]) -> Result<std::fs::File> {
    input(paths.iter().map(|path| format!("./{path}\0")).collect::<String>().as_bytes())
}

impl Remote {
    pub(crate) fn of(declared: &Environment) -> Option<Self> {
        let path = match declared.path.as_deref().unwrap_or("~") {
            "~" | "." => ".".to_owned(),
            absolute if absolute.starts_with('/') => absolute.to_owned(),
            relative => format!("./{}", relative.trim_start_matches("~/")),
        };
        Some(Self {
            destination: declared.ssh.clone()?,
            port: declared.port,
            options: declared.ssh_options.clone(),
            path,
        })
    }

    /// Equal where two paths can be compared: a relative one depends on the user.
    pub(crate) fn machine(&self) -> (String, u16) {
        let host = self.destination.rsplit('@').next().filter(|_| self.path.starts_with('/'));
        (host.unwrap_or(&self.destination).to_lowercase(), self.port.unwrap_or(22))
    }

    pub(crate) fn folder(&self) -> &Path {
        Path::new(&self.path)
    }

    pub(crate) fn quoted_folder(&self) -> String {
        quoted(&self.path)
    }

    pub(crate) fn quoted_parent(&self) -> String {
        quoted(&self.folder().parent().unwrap_or(Path::new("/")).to_string_lossy())
    }

    /// ssh takes the first value that it is given for an option: ours to never ask, the operator's, our defaults.
    fn ssh_arguments(&self, may_ask: bool) -> Vec<String> {
        let never_asks =
            ["-T", "-oBatchMode=yes"].into_iter().filter(|_| !may_ask).map(String::from);
        let patience =
            ["-oConnectTimeout=10", "-oServerAliveInterval=10", "-oServerAliveCountMax=3"]
                .map(String::from);
        never_asks
            .chain(self.port.map(|port| format!("-p{port}")))
            .chain(self.options.clone())
            .chain(patience)
            .collect()
    }

    /// For a person, whom ssh may ask.
    pub(crate) fn interactive(&self, script: &str, wants_terminal: bool) -> Command {
        let mut ssh = Command::new("ssh");
        ssh.args(wants_terminal.then_some("-t")).args(self.ssh_arguments(true)).args([
            "--",
            &self.destination,
            script,
        ]);
        ssh
    }

    pub(crate) fn script(&self, script: &str) -> Command {
        let mut ssh = Command::new("ssh");
        ssh.args(self.ssh_arguments(false))
            .args(["--", &self.destination, script])
            .env("SSH_ASKPASS_REQUIRE", "never");
        ssh
    }

    /// `enter` is a script that makes the site's folder the current one, so that no version of rsync
    /// gets a path to split or expand.
    pub(crate) fn rsync(&self, enter: &str) -> Command {
        // rsync splits this itself, and reads a doubled quote as one.
        let words = self
            .ssh_arguments(false)
            .into_iter()
            .map(|word| format!(" '{}'", word.replace('\'', "''")));
        let mut rsync = Command::new("rsync");
        rsync
            .arg(format!("--rsh=ssh{}", words.collect::<String>()))
            .arg(format!("--rsync-path={enter} && rsync"));
        rsync.arg("--links").env("SSH_ASKPASS_REQUIRE", "never");
        rsync
    }

    pub(crate) fn rsync_root(&self) -> String {
        format!("{}:./", self.destination)
    }

    pub(crate) fn enter(&self) -> String {
        format!("cd {}", self.quoted_folder())
    }

    /// Says what to do about the failures that ssh has before it is in.
    pub(crate) fn explained(&self, ended: Ended) -> Result<Ended> {
        let complaint = ended.complaint();
        let advice = if complaint.contains("Permission denied (") {
            "ssh is never given a password here: set up a key, and load it into ssh-agent if it has a passphrase"
        } else if complaint.contains("Host key verification failed") {
            "Connect once by hand, with `trw-mcp shell`, and check the host's key"
        } else {
            return ended.succeeded();
        };
        ended.succeeded().map_err(|error| Error::Failed(format!("{error}\n{advice}.")))
    }

    fn with_names(
        &self,
        name: &str,
        command: Command,
        paths: &[String],
        watch: Watch<'_>,
    ) -> Result<()> {
        if !paths.is_empty() {
            self.explained(
                Job {
                    input: Some(names(paths)?),
                    ..Job::new(format!("{name} for {self}"), command)
                }
                .run(watch)?,
            )?;
        }
        Ok(())
    }

    fn copying(&self, enter: &str, modes: Modes) -> Command {
        let mut rsync = self.rsync(enter);
        // The plan has chosen the files. Each gets a new time, by which caches see that it has changed.
        rsync.args([
            "--files-from=-",
            "--from0",
            "--ignore-times",
            "--no-implied-dirs",
            "--compress",
        ]);
        rsync.arg(if modes == Modes::OfSource { "--perms" } else { "--executability" });
        rsync
    }

    pub(crate) fn upload(
        &self,
        from: &Path,
        files: &[String],
        modes: Modes,
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut rsync =
            self.copying(&format!("mkdir -p {} && {}", self.quoted_folder(), self.enter()), modes);
        rsync.args(["--", "./", &self.rsync_root()]).current_dir(from);
        self.with_names("rsync", rsync, files, watch)
    }

    pub(crate) fn download(&self, to: &Path, files: &[String], watch: Watch<'_>) -> Result<()> {
        let mut rsync = self.copying(&self.enter(), Modes::OfSource);
        rsync.args(["--", &self.rsync_root(), "./"]).current_dir(to);
        self.with_names("rsync", rsync, files, watch)
    }

    /// Removes the files, and then those of the folders that are empty.
    pub(crate) fn remove(
        &self,
        files: &[String],
        folders: &[String],
        watch: Watch<'_>,
    ) -> Result<()> {
        self.with_names(
            "rm",
            self.script(&format!("{} && xargs -0 rm -f", self.enter())),
            files,
            watch,
        )?;
        self.with_names(
            "rmdir",
            self.script(&format!("{} && xargs -0 rmdir; true", self.enter())),
            folders,
            watch,
        )
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = self.port.map(|port| format!(" (port {port})")).unwrap_or_default();
        write!(f, "{}:{}{port}", self.destination, self.path.trim_start_matches("./"))
    }
}

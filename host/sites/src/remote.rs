//! A folder on another machine: the ssh and rsync command lines that reach it.
//!
//! File names travel on standard input, ended by NUL. What the remote shell reads is quoted.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Serialize;
use trw_state::Modes;
use trw_state::config::Environment;

use crate::access::Access;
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

    pub(crate) fn host(&self) -> (String, u16) {
        (
            self.destination.rsplit('@').next().unwrap_or_default().to_lowercase(),
            self.port.unwrap_or(22),
        )
    }

    /// For another on the same host. A relative path depends on the user.
    pub(crate) fn reads_paths_as(&self, other: &Self) -> bool {
        other.path.starts_with('/') || self.destination == other.destination
    }

    /// Where each of these folders of our host is, as far as this user can see.
    pub(crate) fn real_folders(
        &self,
        all: &[&Self],
        watch: Watch<'_>,
    ) -> Result<Vec<Option<PathBuf>>> {
        let scripts = all.iter().map(|other| {
            let user = other.destination.rsplit_once('@').filter(|_| !self.reads_paths_as(other)).map(|(user, _)| user);
            let name = quoted(&other.folder().file_name().unwrap_or_default().to_string_lossy());
            let to_be_made = format!("cd {} && printf %s/%s \"$(pwd -P)\" {name}", other.quoted_parent());
            format!("printf '\\0'; (cd ~{} && if {}; then printf %s \"$(pwd -P)\"; else {to_be_made}; fi); ", user.unwrap_or_default(), other.enter())
        });
        let job = Job::new(
            format!("ssh for {self}"),
            self.script(&(scripts.collect::<String>() + "true")),
        );
        let printed = self.explained(job.run(watch)?)?.printed();
        let folders = printed
            .split(|byte| *byte == 0)
            .skip(1)
            .map(|folder| str::from_utf8(folder).ok().filter(|folder| folder.starts_with('/')));
        Ok(folders.map(|folder| folder.map(PathBuf::from)).collect())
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
        // With one in the user's config, ssh would refuse ours.
        let own_command = "-oRemoteCommand=none".to_owned();
        let patience =
            ["-oConnectTimeout=10", "-oServerAliveInterval=10", "-oServerAliveCountMax=3"]
                .map(String::from);
        never_asks
            .chain([own_command])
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

    /// rsync gives the files as much of `owner` as the remote user may.
    pub(crate) fn upload(
        &self,
        from: &Path,
        files: &[String],
        modes: Modes,
        owner: Option<(u32, u32)>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut rsync =
            self.copying(&format!("mkdir -p {} && {}", self.quoted_folder(), self.enter()), modes);
        if let Some((user, group)) = owner {
            rsync.args(["--owner", "--group", &format!("--chown={user}:{group}")]);
        }
        rsync.args(["--", "./", &self.rsync_root()]).current_dir(from);
        self.with_names("rsync", rsync, files, watch)
    }

    pub(crate) fn make_folders(
        &self,
        folders: &[String],
        Access { owner: (user, group), mode }: Access,
        watch: Watch<'_>,
    ) -> Result<()> {
        let make = format!(
            r#"mkdir -p "$@" && {{ chown {user}:{group} "$@" || chgrp {group} "$@"; chmod {mode:o} "$@"; }}"#
        );
        self.with_names(
            "mkdir",
            self.script(&format!("{} && xargs -0 sh -c {} sh", self.enter(), quoted(&make))),
            folders,
            watch,
        )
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

//! Runs git so that a repository's own config cannot run anything through it.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::tree::Stop;
use crate::{Error, Result};

/// After this, what git has said so far is the answer.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_LINES: usize = 2_000_000;
const MAX_LINE_BYTES: u64 = 16 << 10;

const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "safe.bareRepository=explicit",
];
/// A server that a hook started has these, and they name another repository or output.
const FOREIGN_VARIABLES: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS"];

/// git in `folder`, with no pager, hook, monitor, lock or transport.
pub(crate) fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.args(["--no-pager", "--no-optional-locks", "--literal-pathspecs"]);
    git.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    FOREIGN_VARIABLES.iter().for_each(|name| _ = git.env_remove(name));
    // A partial clone would fetch what it lacks, through a program that its config names.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
    git.current_dir(folder).stdin(Stdio::null());
    git
}

pub(super) struct Git<'a> {
    folder: &'a Path,
    stop: Stop<'a>,
    /// Settings that are made empty.
    cleared: Vec<String>,
}

impl<'a> Git<'a> {
    pub(super) fn new(folder: &'a Path, stop: Stop<'a>) -> Self {
        Self { folder, stop, cleared: Vec::new() }
    }

    /// Reading the working files would otherwise pass them through the config's filter programs.
    pub(super) fn switch_off_filters(&mut self) -> Result<()> {
        let names = command(self.folder).args(["config", "--list", "--name-only", "-z"]).output();
        let names = names.map_err(Error::io("run", "git"))?;
        let names = String::from_utf8(names.stdout).ok().filter(|_| names.status.success());
        let names = names.ok_or_else(|| Error::malformed("git's config", "git cannot list it"))?;
        let filters = names.split('\0').filter(|name| name.starts_with("filter."));
        self.cleared = filters.map(str::to_owned).collect();
        Ok(())
    }

    /// Gives each line that git prints, and says whether that was all of them.
    pub(super) fn lines<'b>(
        &self,
        arguments: impl IntoIterator<Item = &'b str>,
        take: impl FnMut(&str),
    ) -> Result<bool> {
        let mut git = command(self.folder);
        // Not with `-c`, which cannot give a name that has `=` in it.
        for name in &self.cleared {
            git.arg(format!("--config-env={name}=TRW_NOTHING")).env("TRW_NOTHING", "");
        }
        git.args(arguments).env("GIT_FLUSH", "0").stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut git = git.spawn().map_err(Error::io("run", "git"))?;
        let (output, mut errors) =
            git.stdout.take().zip(git.stderr.take()).expect("both are piped");
        let (ended, ending) = mpsc::channel();
        let started = Instant::now();
        let (status, complaint) = std::thread::scope(|scope| {
            let complaint = scope.spawn(move || {
                let mut start = Vec::new();
                errors.by_ref().take(2000).read_to_end(&mut start).ok();
                std::io::copy(&mut errors, &mut std::io::sink()).ok();
                String::from_utf8_lossy(&start).trim().to_owned()
            });
            let keeper = scope.spawn(move || {
                let is_whole = loop {
                    match ending.recv_timeout(Duration::from_millis(10)) {
                        Err(RecvTimeoutError::Timeout)
                            if !(self.stop)() && started.elapsed() < PATIENCE => {}
                        ending => break ending == Ok(true),
                    }
                };
                if !is_whole {
                    git.kill().ok();
                }
                Some(git.wait()).filter(|_| is_whole)
            });
            ended.send(read_lines(output, take)).ok();
            (keeper.join().expect("no panic"), complaint.join().expect("no panic"))
        });
        match status.transpose().map_err(Error::io("run", "git"))? {
            _ if (self.stop)() => Err(Error::Stopped),
            Some(status) if !status.success() => Err(Error::malformed("git's history", complaint)),
            status => Ok(status.is_some()),
        }
    }
}

/// Whether it read to the end. Only the start of a very long line is given.
fn read_lines(output: impl Read, mut take: impl FnMut(&str)) -> bool {
    let (mut output, mut line) = (BufReader::with_capacity(64 << 10, output), Vec::new());
    for _ in 0..MAX_LINES {
        line.clear();
        match output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line) {
            Ok(0) => return true,
            Ok(_) if line.pop_if(|last| *last == b'\n').is_some() => {}
            Ok(_) => drop(output.skip_until(b'\n')),
            Err(_) => break,
        }
        take(&String::from_utf8_lossy(&line));
    }
    false
}

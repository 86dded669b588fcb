//! Runs a program with no terminal, under a deadline. It reads and writes files and never pipes, so
//! neither a full pipe nor a daemon that it leaves behind can hold us up.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use trw_state::tree::Stop;

use crate::{Error, Result};

const REPORT_EVERY: Duration = Duration::from_millis(500);
const QUOTED_BYTES: u64 = 1000;

/// How long work is stopped, and how it says that it is still going.
#[derive(Clone, Copy)]
pub struct Watch<'a> {
    pub stop: Stop<'a>,
    pub report: &'a (dyn Fn(&str) + Sync),
}

impl Watch<'_> {
    pub(crate) fn go_on(&self) -> Result<()> {
        if (self.stop)() { Err(trw_state::Error::Stopped.into()) } else { Ok(()) }
    }
}

pub(crate) struct Job<'a> {
    pub(crate) command: Command,
    /// For messages, which must not quote a command's arguments.
    pub(crate) name: String,
    pub(crate) input: Option<File>,
    /// Without one, what it prints is kept for [`Ended`].
    pub(crate) output: Option<&'a File>,
    pub(crate) timeout: Duration,
}

pub(crate) struct Ended {
    name: String,
    pub(crate) status: ExitStatus,
    printed: Option<File>,
    errors: File,
}

/// A file to read `bytes` from.
pub(crate) fn input(bytes: &[u8]) -> Result<File> {
    let write = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes).and_then(|()| file.rewind()).map(|()| file)
    };
    write().map_err(Error::io("write in", &std::env::temp_dir()))
}

impl Job<'_> {
    pub(crate) fn new(name: impl Into<String>, command: Command) -> Self {
        Self { command, name: name.into(), input: None, output: None, timeout: Duration::MAX }
    }

    pub(crate) fn run(mut self, watch: Watch<'_>) -> Result<Ended> {
        let (printed, errors) = (input(&[])?, input(&[])?);
        let output = self.output.unwrap_or(&printed);
        let mut spawn = || {
            self.command.stdin(self.input.take().map_or_else(Stdio::null, Stdio::from));
            detach(self.command.stdout(output.try_clone()?).stderr(errors.try_clone()?)).spawn()
        };
        let mut child = spawn().map_err(|cause| {
            Error::Failed(format!(
                "{}: cannot start {}: {cause}",
                self.name,
                self.command.get_program().display()
            ))
        })?;
        let status = self.wait(&mut child, output, watch).inspect_err(|_| end(&mut child))?;
        Ok(Ended {
            name: self.name,
            status,
            printed: self.output.is_none().then_some(printed),
            errors,
        })
    }

    fn wait(&self, child: &mut Child, output: &File, watch: Watch<'_>) -> Result<ExitStatus> {
        let (started, mut reported) = (Instant::now(), Instant::now());
        loop {
            if let Some(status) = child
                .try_wait()
                .map_err(|cause| Error::Failed(format!("{}: {cause}", self.name)))?
            {
                return Ok(status);
            }
            watch.go_on()?;
            if started.elapsed() > self.timeout {
                return Err(Error::Failed(format!(
                    "{} was stopped after its limit of {} s",
                    self.name,
                    self.timeout.as_secs_f64()
                )));
            }
            if reported.elapsed() > REPORT_EVERY {
                reported = Instant::now();
                let written = self
                    .output
                    .and(output.metadata().ok())
                    .map(|file| format!(", {} KiB", file.len() >> 10));
                (watch.report)(&format!(
                    "{} s{}",
                    started.elapsed().as_secs(),
                    written.unwrap_or_default()
                ));
            }
            std::thread::sleep(
                (started.elapsed() / 100)
                    .clamp(Duration::from_micros(200), Duration::from_millis(20)),
            );
        }
    }
}

impl Ended {
    pub(crate) fn printed(&self) -> Vec<u8> {
        self.printed.as_ref().and_then(|file| tail(file, u64::MAX).ok()).unwrap_or_default()
    }

    /// The end of its errors or, if it has none, of what it printed.
    pub(crate) fn complaint(&self) -> String {
        let tails = [Some(&self.errors), self.printed.as_ref()]
            .into_iter()
            .filter_map(|file| tail(file?, QUOTED_BYTES).ok());
        let mut texts = tails.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned());
        texts.find(|text| !text.is_empty()).unwrap_or_else(|| "it said nothing".into())
    }

    pub(crate) fn failure(&self) -> Error {
        Error::Failed(format!("{} failed ({}): {}", self.name, self.status, self.complaint()))
    }

    pub(crate) fn succeeded(self) -> Result<Self> {
        if self.status.success() { Ok(self) } else { Err(self.failure()) }
    }
}

fn tail(mut file: &File, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(most)))?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}

/// In a session of its own nothing can ask for a password on the user's terminal. It is told when
/// we die, so that it does not go on copying while a rollback runs.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
fn detach(command: &mut Command) -> &mut Command {
    let in_child = || {
        // SAFETY: neither call takes a pointer.
        unsafe {
            libc::setsid();
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
        }
        Ok(())
    };
    // SAFETY: the closure makes only system calls, which are safe between fork and exec.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, in_child) }
}

/// Elsewhere it stays in our process group, so that Ctrl-C reaches it.
#[cfg(not(target_os = "linux"))]
fn detach(command: &mut Command) -> &mut Command {
    command
}

#[cfg_attr(target_os = "linux", expect(unsafe_code))]
fn end(child: &mut Child) {
    #[cfg(target_os = "linux")]
    // SAFETY: it takes no pointer, and the group is our child's, which has not been waited for.
    unsafe {
        libc::killpg(child.id().cast_signed(), libc::SIGKILL);
    }
    child.kill().ok();
    child.wait().ok();
}

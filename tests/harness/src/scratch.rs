//! A throwaway home folder and project.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub struct Scratch {
    _folder: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Default for Scratch {
    /// The project is an empty git repository.
    fn default() -> Self {
        let folder = tempfile::Builder::new().prefix("trw-").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let scratch =
            Self { home: root.join("home"), project: root.join("project"), root, _folder: folder };
        fs::create_dir(&scratch.home).unwrap();
        fs::create_dir(&scratch.project).unwrap();
        scratch.git(&["init", "--quiet", "--initial-branch=main"]);
        scratch
    }
}

impl Scratch {
    /// Runs in the project, and sees nothing of the real user's environment but `PATH`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().env("HOME", &self.home);
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        succeed(
            self.command("git")
                .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
                .args(arguments),
        )
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=change"]);
    }

    /// Writes a file, at a path relative to the project, and the folders above it.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    pub fn cache(&self) -> PathBuf {
        self.home.join(".cache/trw-mcp")
    }
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

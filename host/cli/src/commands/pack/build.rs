//! Builds a pack's source folder with its language's own tools, which it installs inside the folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const OUTPUT: &str = "pack.wasm";

/// Returns the component's file.
pub(super) fn component(folder: &Path) -> Result<PathBuf> {
    let folder = &dunce::canonicalize(folder)?;
    let has = |name: &str| folder.join(name).exists();
    if has("Cargo.toml") {
        return rust(folder);
    }
    if has("package.json") {
        javascript(folder)?;
    } else if has("app.py") {
        python(folder)?;
    } else {
        bail!(
            "{} has no Cargo.toml, package.json or app.py; `trw-mcp pack new` starts a pack",
            folder.display()
        );
    }
    Ok(folder.join(OUTPUT))
}

/// Returns what it printed. Its errors go to the terminal as they come.
fn run(command: &mut Command, folder: &Path) -> Result<Vec<u8>> {
    let program = command.get_program().display().to_string();
    let output = command.current_dir(folder).stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output =
        output.with_context(|| format!("cannot start {program}, which builds this pack"))?;
    let said = String::from_utf8_lossy(&output.stdout);
    let said: Vec<_> = said.lines().filter(|line| !line.starts_with('{')).collect();
    ensure!(
        output.status.success(),
        "{program} failed ({}). {}",
        output.status,
        said[said.len().saturating_sub(20)..].join("\n")
    );
    Ok(output.stdout)
}

fn rust(folder: &Path) -> Result<PathBuf> {
    let target = run(
        Command::new("rustc").args(["--print", "target-libdir", "--target", "wasm32-wasip2"]),
        folder,
    )?;
    ensure!(
        Path::new(String::from_utf8_lossy(&target).trim()).is_dir(),
        "Rust lacks the target for packs. Add it: rustup target add wasm32-wasip2"
    );
    let mut cargo = Command::new("cargo");
    cargo.args([
        "build",
        "--release",
        "--target",
        "wasm32-wasip2",
        "--message-format",
        "json-render-diagnostics",
    ]);
    // Without this machine's paths in it, a teammate's build with the same compiler has the same digest.
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let places = [(Some(folder), "."), (cargo_home.as_deref(), "cargo")];
    let flags: Vec<_> = places
        .iter()
        .filter_map(|(path, name)| {
            Some(format!("--remap-path-prefix={}={name}", (*path)?.display()))
        })
        .collect();
    cargo
        .arg("--config")
        .arg(format!("target.wasm32-wasip2.rustflags={}", serde_json::json!(flags)));
    let printed = run(&mut cargo, folder)?;
    let messages = printed
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let files =
        messages.flat_map(|message| message["filenames"].as_array().cloned().unwrap_or_default());
    let component = files
        .filter_map(|file| file.as_str().map(PathBuf::from))
        .rfind(|file| file.extension().is_some_and(|ending| ending == "wasm"));
    component.context(r#"cargo made no .wasm file; the crate needs crate-type = ["cdylib"]"#)
}

fn python(folder: &Path) -> Result<()> {
    let programs = folder.join(if cfg!(windows) { ".venv/Scripts" } else { ".venv/bin" });
    if !programs.exists() {
        run(
            Command::new(if cfg!(windows) { "python" } else { "python3" })
                .args(["-m", "venv", ".venv"]),
            folder,
        )?;
    }
    run(
        Command::new(programs.join("python")).args([
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            "-r",
            "requirements.txt",
        ]),
        folder,
    )?;
    let mut componentize = Command::new(programs.join("componentize-py"));
    componentize
        .args(["--wit-path", "wit", "--world", "pack", "componentize", "app", "--output", OUTPUT])
        .env("VIRTUAL_ENV", folder.join(".venv"));
    run(&mut componentize, folder).map(drop)
}

fn javascript(folder: &Path) -> Result<()> {
    // On Windows it is npm.cmd, which only a search finds.
    let npm = which::which("npm").context("cannot find npm, which builds this pack")?;
    run(Command::new(&npm).args(["install", "--no-audit", "--no-fund"]), folder)?;
    run(Command::new(&npm).args(["run", "build"]), folder).map(drop)
}

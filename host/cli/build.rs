//! Compiles each pack under `packs/` to wasm32-wasip2 and embeds it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const TARGET: &str = "wasm32-wasip2";

fn main() {
    let path_in = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    let (root, out) = (path_in("CARGO_MANIFEST_DIR").join("../.."), path_in("OUT_DIR"));
    let shared = ["host/credentials", "host/instructions", "host/manifest", "host/terms"];
    for input in ["packs", "wit", "Cargo.toml", "Cargo.lock"].iter().chain(&shared) {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    require_target();
    order_start_up_code(&root);
    embed_sdk(&root, &out);

    let folders = fs::read_dir(root.join("packs")).expect("packs/ exists").flatten();
    let folders = folders.filter(|folder| folder.path().join("Cargo.toml").exists());
    let mut packs: Vec<_> = folders
        .filter_map(|folder| folder.file_name().into_string().ok())
        .filter(|name| name != "sdk")
        .collect();
    packs.sort();

    // Beside the host's profiles, so that debug, release and clippy builds share one set of packs.
    let target_dir =
        out.ancestors().nth(4).expect("OUT_DIR lies in the target folder").join("packs");
    build(&root, &target_dir, &packs);
    println!("cargo::rustc-env=TRW_PACK_TARGET_DIR={}", target_dir.display());

    let mut components = String::new();
    for pack in &packs {
        let wasm = out.join(format!("{pack}.wasm"));
        fs::copy(target_dir.join(format!("{TARGET}/pack/trw_pack_{pack}.wasm")), &wasm)
            .expect("the pack was built");
        write!(components, "include_bytes!({wasm:?}),").expect("writing to a string");
    }
    // The names are one text. Each beside its component, reading them would map a megabyte.
    let table = format!("({:?}, &[{components}])", packs.join(" "));
    fs::write(out.join("bundled.rs"), table).expect("OUT_DIR is writable");
}

/// What `pack new` writes out, so that a pack builds with nothing of ours published.
fn embed_sdk(root: &Path, out: &Path) {
    let mut waiting =
        ["Cargo.toml", "LICENSE-APACHE", "LICENSE-MIT", "wit", "host/manifest", "packs/sdk"]
            .map(String::from)
            .to_vec();
    let mut table = String::from("&[");
    while let Some(path) = waiting.pop() {
        let file = root.join(&path);
        match fs::read_dir(&file) {
            Ok(entries) => {
                let mut names: Vec<_> = entries
                    .flatten()
                    .filter_map(|entry| entry.file_name().into_string().ok())
                    .collect();
                names.retain(|name| !name.starts_with(['.', '_']) && name != "node_modules");
                names.sort();
                waiting.extend(names.iter().map(|name| format!("{path}/{name}")));
            }
            Err(_) => {
                write!(table, "({path:?}, include_str!({file:?})),").expect("writing to a string")
            }
        }
    }
    fs::write(out.join("sdk.rs"), table + "]").expect("OUT_DIR is writable");
}

/// Only with the toolchain's own linker: mold and gold do not take the script.
fn order_start_up_code(root: &Path) {
    let variable = |name| env::var(name).unwrap_or_default();
    let has_other_linker = !variable("RUSTC_LINKER").is_empty()
        || variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("PROFILE") == "release"
        && variable("TARGET") == "x86_64-unknown-linux-gnu"
        && !has_other_linker
    {
        let script = root.join("host/cli/start-up.ld");
        println!("cargo::rerun-if-changed={}", script.display());
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        // It spares start-up a megabyte of relocations, and older loaders would refuse the binary.
        if variable("HOST") == variable("TARGET") && glibc_minor() >= Some(36) {
            println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
        }
    }
}

fn glibc_minor() -> Option<u32> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().strip_prefix("glibc 2.")?.parse().ok()
}

fn require_target() {
    let rustc = env::var_os("RUSTC").expect("cargo sets it");
    let output =
        Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    if !output
        .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    {
        eprintln!(
            "The bundled packs need the {TARGET} target. Add it with:\n\n    rustup target add {TARGET}\n"
        );
        exit(1);
    }
}

fn build(root: &Path, target_dir: &Path, packs: &[String]) {
    let mut cargo = Command::new(env::var_os("CARGO").expect("cargo sets it"));
    cargo.current_dir(root).args(["build", "--locked", "--profile", "pack", "--target", TARGET]);
    cargo.arg("--target-dir").arg(target_dir);
    cargo.args(packs.iter().map(|pack| format!("--package=trw-pack-{}", pack.replace('_', "-"))));
    // The host's flags, its build folder and clippy's wrapper are not meant for the guests.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env("CARGO_BUILD_BUILD_DIR", target_dir);
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    if !cargo.status().is_ok_and(|status| status.success()) {
        exit(1);
    }
}

//! Each way of installing gives a binary that does the main job once the sources are gone.
//! The builds are unoptimised, unless `TRW_PROFILE` is `release`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use trw_harness::{Client, Link, Scratch, succeed};

fn does_the_main_job(binary: &Path) {
    let scratch = Scratch::default();
    scratch.write("ledger.py", "def round_total(lines):\n    pass\n");
    let mut client = Client::connect(scratch.command(binary), Link::Sockets);
    client.ok("trw_init", json!({"task_name": "fix", "task_type": "coding"}));
    let found = client.ok("trw_code_search", json!({"query": "round total"}));
    assert_eq!(found["results"][0]["path"], "ledger.py");
    client.fails("delivery_blocked", "trw_deliver", json!({}));
    client.ok("trw_build_check", json!({"tests_passed": true}));
    client.ok("trw_deliver", json!({}));
    succeed(scratch.command(binary).args(["pack", "new", "notes"]));
    assert!(scratch.project.join("notes/Cargo.toml").exists());
}

fn named(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> PathBuf {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut wanted = paths.filter(|path| is_wanted(&path.file_name().unwrap().to_string_lossy()));
    wanted.next().unwrap_or_else(|| panic!("not in {folder:?}"))
}

#[test]
fn cargo_an_archive_and_a_wheel_each_install_it() {
    let scratch = Scratch::default();
    let (root, profile) = (&scratch.root, std::env::var("TRW_PROFILE").unwrap_or("dev".into()));
    // Cargo names its copies after the last part of the URL.
    let name = root.file_name().unwrap().to_str().unwrap().to_lowercase();
    let (source, build) = (root.join(&name), root.join("build"));
    let repository = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    succeed(Command::new("git").args(["clone", "--quiet", repository]).arg(&source));
    let with_toolchain = |program: &str| {
        let mut command = Command::new(program);
        command
            .current_dir(root)
            .env("CARGO_TARGET_DIR", &build)
            .env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    };
    let url = format!("file://{}", source.display());
    succeed(with_toolchain("cargo").args([
        "install",
        "--locked",
        "--git",
        &url,
        "trw-mcp",
        "--profile",
        &profile,
        "--root",
        "by-cargo",
    ]));
    let cargo_home = std::env::var_os("CARGO_HOME")
        .map_or_else(|| std::env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    let copies = ["checkouts", "db"]
        .map(|kind| named(&cargo_home.join("git").join(kind), |it| it.starts_with(&name)));
    // In cargo's copy, whose packs are built already.
    let maturin =
        std::env::var("TRW_MATURIN").expect("TRW_MATURIN is not set; run `make test-real`");
    let settings = [format!("PROFILE={profile}"), format!("MATURIN={maturin}")];
    succeed(
        with_toolchain("make")
            .current_dir(named(&copies[0], |_| true))
            .args(["archive", "wheel"])
            .args(settings),
    );
    let dist = root.join("dist");
    fs::rename(build.join("dist"), &dist).unwrap();
    copies.iter().chain([&source, &build]).for_each(|folder| fs::remove_dir_all(folder).unwrap());

    does_the_main_job(&root.join("by-cargo/bin/trw-mcp"));

    succeed(scratch.command("tar").arg("-xzf").arg(named(&dist, |it| it.ends_with(".tar.gz"))));
    let unpacked = named(&scratch.project, |it| it.starts_with("trw-mcp-"));
    assert!(["LICENSE-MIT", "docs/tools.md"].iter().all(|file| unpacked.join(file).exists()));
    does_the_main_job(&unpacked.join("trw-mcp"));

    succeed(with_toolchain("python3").args(["-m", "venv", "venv"]));
    let wheel = named(&dist, |it| it.starts_with("trw_mcp_host-") && it.ends_with(".whl"));
    succeed(scratch.command(root.join("venv/bin/pip")).args(["install", "--no-index"]).arg(wheel));
    does_the_main_job(&root.join("venv/bin/trw-mcp"));
}

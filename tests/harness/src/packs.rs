//! Builds the components under `tests/packs/`.

use std::path::{Path, PathBuf};
use std::process::Command;

/// Returns the folder that then holds each `test_pack_<name>.wasm`.
pub fn build_test_packs(target_dir: &str) -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).env("CARGO_ENCODED_RUSTFLAGS", "");
    cargo.args([
        "build",
        "--locked",
        "--profile=pack",
        "--target=wasm32-wasip2",
        "--package=test-pack-*",
    ]);
    crate::succeed(cargo.args(["--target-dir", target_dir]));
    Path::new(target_dir).join("wasm32-wasip2/pack")
}

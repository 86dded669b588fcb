//! How each server is started.

use std::process::{Command, Stdio};

use trw_harness::{Scratch, build_test_packs, succeed};

pub(crate) const OURS: &str = env!("CARGO_BIN_EXE_trw-mcp");

pub(crate) fn ours(scratch: &Scratch) -> Command {
    scratch.command(OURS)
}

pub(crate) fn python(scratch: &Scratch) -> Command {
    let executable = std::env::var_os("TRW_PEER").expect("TRW_PEER is not set; run `make bench`");
    let mut command = scratch.command(executable);
    let offline = [
        ("TRW_OFFLINE", "1"),
        ("FASTMCP_CHECK_FOR_UPDATES", "off"),
        ("MEMORY_MAX_MEMORY_WRITES_PER_MINUTE", "0"),
    ];
    command.envs(offline).stderr(Stdio::null());
    command
}

pub(crate) fn with_echo_pack() -> Scratch {
    let scratch = Scratch::default();
    let echo = build_test_packs(env!("TRW_PACK_TARGET_DIR")).join("test_pack_echo.wasm");
    succeed(ours(&scratch).args(["pack", "add", "--yes"]).arg(echo));
    scratch
}

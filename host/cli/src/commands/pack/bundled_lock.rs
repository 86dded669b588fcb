//! `trw-mcp pack lock`.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use trw_kernel::PlainChoices;
use trw_manifest::Lock;

use super::source::describe;
use crate::bundled;

const FILE: &str = "packs.lock";

pub(super) async fn write(check: bool) -> Result<()> {
    let mut lock = Lock::default();
    for (name, wasm) in bundled::components() {
        let (manifest, _) = describe(name, wasm.into(), PlainChoices::named_after(name)).await?;
        ensure!(
            manifest.name.as_str() == name,
            "the pack in packs/{name} calls itself {}",
            manifest.name
        );
        lock.insert(manifest, None);
    }
    let old = fs::read_to_string(FILE).unwrap_or_default();
    ensure!(
        !old.contains("\"sha256\":"),
        "./{FILE} pins a project's outside packs; `pack add` keeps that one"
    );
    if old.lines().eq(lock.to_text().lines()) {
        println!("{FILE} is up to date.");
    } else if check {
        bail!("{FILE} differs from what the bundled packs describe; run `make lock`");
    } else {
        fs::write(FILE, lock.to_text()).context(FILE)?;
        println!("Wrote {FILE}. The next build embeds it.");
    }
    Ok(())
}

//! The packs that are embedded in the binary.

use trw_kernel::Bundled;
use trw_manifest::Lock;

/// Each pack's name and component, from `build.rs`.
pub(crate) static COMPONENTS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

const LOCK: &str = include_str!("../../../packs.lock");

/// A stale lock is no error here, or `pack lock` could never mend it.
pub(crate) fn packs() -> Vec<Bundled> {
    let mut lock = Lock::parse(LOCK).unwrap_or_default();
    let locked = COMPONENTS.iter().filter_map(|(name, wasm)| {
        let locked = lock.packs.remove(*name);
        if locked.is_none() {
            tracing::error!("the bundled pack {name} is left out: run `make lock` and build again");
        }
        Some(Bundled { manifest: locked?.manifest, wasm })
    });
    locked.collect()
}

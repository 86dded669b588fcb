//! The packs that are embedded in the binary.

use trw_kernel::Bundled;
use trw_manifest::Lock;

/// From `build.rs`.
static NAMES_AND_COMPONENTS: (&str, &[&[u8]]) = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

const LOCK: &str = include_str!("../../../packs.lock");

/// Each pack's name and component.
pub(crate) fn components() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let (names, components) = NAMES_AND_COMPONENTS;
    names.split(' ').zip(components.iter().copied())
}

/// A stale lock is no error here, or `pack lock` could never mend it.
pub(crate) fn packs() -> Vec<Bundled> {
    let mut lock = Lock::parse(LOCK).unwrap_or_default();
    let locked = components().filter_map(|(name, wasm)| {
        let locked = lock.packs.remove(name);
        if locked.is_none() {
            tracing::error!("the bundled pack {name} is left out: run `make lock` and build again");
        }
        Some(Bundled { manifest: locked?.manifest, wasm })
    });
    locked.collect()
}

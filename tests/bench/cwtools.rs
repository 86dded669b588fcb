//! The pack `cwtools` on real mods.

pub(crate) fn run() {}

//! Code navigation beside ripgrep.

pub(crate) fn run() {}

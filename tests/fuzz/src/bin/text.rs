//! Instruction files, search terms and git's output.

#![no_main]

#[expect(dead_code)]
#[path = "../../../../host/state/src/history/output.rs"]
mod output;

use trw_instructions::{has_block, with_block, without_blocks};
use trw_state::history::{Change, Commit};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(marked) = with_block(text) {
        assert!(has_block(&marked));
        assert_eq!(with_block(&marked).ok().as_ref(), Some(&marked));
        assert!(!has_block(&without_blocks(&marked).ok().unwrap()));
    }
    assert!(trw_terms::terms(text).iter().all(|term| !term.is_empty()));
    trw_terms::query_terms(text);
    let mut log = output::Log::default();
    text.lines().for_each(|line| log.read(line));
});

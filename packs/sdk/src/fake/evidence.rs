//! The fake of [`crate::evidence`].

use std::cell::RefCell;

use crate::bindings::trw::pack::evidence::{Kind, Verdict};

thread_local!(static SUBMITTED: RefCell<Vec<(Verdict, String)>> = RefCell::default());

/// The verdict and summary of each record, oldest first.
pub fn submitted() -> Vec<(Verdict, String)> {
    SUBMITTED.with_borrow(Clone::clone)
}

pub(crate) fn submit(
    _: Kind,
    verdict: Verdict,
    summary: &str,
    _details: &str,
) -> super::Answer<String> {
    crate::fake::run::current()?;
    SUBMITTED.with_borrow_mut(|all| {
        all.push((verdict, summary.to_owned()));
        Ok(format!("evidence-{}", all.len()))
    })
}

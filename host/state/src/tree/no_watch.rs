//! Other systems announce a change only some time after it, so there each listing walks the tree.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use super::ignore_rules::Rules;

#[derive(Debug)]
pub(super) enum Watch {}

impl Watch {
    pub(super) fn new(_: &Path) -> Option<Self> {
        None
    }

    pub(super) fn add(&self, _: &Path) -> Option<i32> {
        match *self {}
    }

    pub(super) fn describe(&self, _: i32, _: &str, _: Arc<Rules>) {
        match *self {}
    }

    pub(super) fn completed(self, _: SystemTime) -> Option<Self> {
        match self {}
    }

    pub(super) fn suspects(&mut self) -> Option<BTreeSet<String>> {
        match *self {}
    }
}

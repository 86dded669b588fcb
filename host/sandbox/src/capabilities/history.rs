//! Commits, and the files that they touched.

use super::Imports;
use crate::bindings::trw::pack::history::Host;

impl Host for Imports {}

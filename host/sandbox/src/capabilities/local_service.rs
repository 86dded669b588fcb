//! Calls a loopback service that is announced in a file.

use super::Imports;
use crate::bindings::trw::pack::local_service::Host;

impl Host for Imports {}

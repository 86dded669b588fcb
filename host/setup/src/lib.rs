//! Registers the server with coding clients, takes it out again, and tries a registration out.
//! It edits other programs' files, so it changes as little as it can and checks each edit.

mod clients;
mod entry;
mod install;
mod json_file;
mod ledger;
mod probe;
mod project_files;
mod python_hooks;
mod registry;
mod toml_file;
mod uninstall;
mod worksite;

pub use clients::{CLIENTS, Client, clients_set_up_in};
pub use entry::Entry;
pub use install::install;
pub use probe::{Handshake, probe};
pub use registry::{Registration, Registry, registrations};
pub use uninstall::uninstall;
pub use worksite::{Report, Site};

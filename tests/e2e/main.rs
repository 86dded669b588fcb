//! End-to-end tests: the real binary, real components, real files.

mod arguments;
mod cache;
mod capabilities;
mod config;
mod gate;
mod grants;
mod main_job;
mod memory;
mod memory_faults;
mod memory_pack;
mod outside_packs;
mod pack_faults;
mod protocol;
mod python_project;
mod recall;
mod runs;
mod search;
mod shutdown;
mod support;
mod transfer;
mod workspace;

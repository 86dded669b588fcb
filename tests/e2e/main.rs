//! End-to-end tests: the real binary, real components, real files.

mod arguments;
mod cache;
mod capabilities;
mod config;
mod doctor;
mod gate;
mod grants;
mod housekeeping;
mod http;
mod install;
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
mod stateless;
mod support;
mod transfer;
mod workspace;

//! `make bench`: the release binary beside its peer, in one run. Needs Linux.
//!
//! `TRW_PEER` names the Python server's executable. Arguments choose sections by name.

mod calls;
mod code;
mod corpus;
mod cwtools;
mod deploy;
mod first_call;
mod hosts;
mod measure;
mod memory;
mod ranking;
mod servers;
mod start_up;
mod tools;
mod workspace;

fn main() {
    let chosen: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sections: [(&str, fn()); 11] = [
        ("start-up", start_up::run),
        ("calls", calls::run),
        ("workspace", workspace::run),
        ("memory", memory::run),
        ("ranking", ranking::run),
        ("deploy", deploy::run),
        ("hosts", hosts::run),
        ("first-call", first_call::run),
        ("code", code::run),
        ("cwtools", cwtools::run),
        ("tools", tools::run),
    ];
    for (name, run) in sections {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

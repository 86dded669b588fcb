//! `make bench`: the release binary beside its peer, in one run. Needs Linux.
//!
//! `TRW_PEER` names the Python server's executable. Arguments choose sections by name.

mod calls;
mod code;
mod corpus;
mod cwtools;
mod deploy;
mod many_packs;
mod measure;
mod memory;
mod ranking;
mod servers;
mod start_up;
mod workspace;

fn main() {
    let chosen: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sections: [(&str, fn()); 9] = [
        ("start-up", start_up::run),
        ("calls", calls::run),
        ("workspace", workspace::run),
        ("memory", memory::run),
        ("ranking", ranking::run),
        ("deploy", deploy::run),
        ("many-packs", many_packs::run),
        ("code", code::run),
        ("cwtools", cwtools::run),
    ];
    for (name, run) in sections {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

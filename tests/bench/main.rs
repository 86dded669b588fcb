//! `make bench`: the release binary beside its peer, in one run. Needs Linux.
//!
//! `TRW_BENCH_PEER` names the Python server's executable. Arguments choose sections by name.

mod calls;
mod measure;
mod servers;
mod start_up;
mod workspace;

fn main() {
    let chosen: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sections: [(&str, fn()); 3] =
        [("start-up", start_up::run), ("calls", calls::run), ("workspace", workspace::run)];
    for (name, run) in sections {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
}

//! Fingerprints the code that decides what the index holds, so that no build trusts an index that
//! a different one cached.

use std::hash::{DefaultHasher, Hasher};

fn main() {
    let mut hasher = DefaultHasher::new();
    for folder in ["src/index", "common/src", "symbols/src", "../../host/terms/src"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
            hasher.write(&std::fs::read(entry.path()).unwrap_or_default());
        }
    }
    println!("cargo::rustc-env=INDEX_FORMAT={:016x}", hasher.finish());
}

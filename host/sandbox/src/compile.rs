//! Compiles a component, or takes its code from the user's cache.

use std::hash::{DefaultHasher, Hash, Hasher};

use trw_state::Folder;
use wasmtime::Engine;
use wasmtime::component::Component;

pub(crate) fn load(engine: &Engine, wasm: &[u8], cache: &Folder) -> wasmtime::Result<Component> {
    let mut engine_kind = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut engine_kind);
    let path = format!("compiled/{}-{:016x}", blake3::hash(wasm).to_hex(), engine_kind.finish());
    if let Some(component) = cached(engine, cache, &path) {
        return Ok(component);
    }
    let component = compile(engine, wasm)?;
    let mut code = component.serialize()?;
    code.extend(checksum(&path, &code).as_bytes());
    if let Err(error) = cache.replace(&path, &code) {
        tracing::info!("compiled code is not cached: {error}");
    }
    drop(code);
    crate::allocator::return_free_memory();
    Ok(component)
}

fn compile(engine: &Engine, wasm: &[u8]) -> wasmtime::Result<Component> {
    // A pool of its own, or the gate's hashing would queue behind the compiler.
    let pool = rayon::ThreadPoolBuilder::new();
    pool.build_scoped(
        |thread| thread.run(),
        |pool| pool.install(|| Component::from_binary(engine, wasm)),
    )?
}

/// Covers the name too, so that one pack's entry cannot stand in for another's.
fn checksum(path: &str, code: &[u8]) -> blake3::Hash {
    blake3::Hasher::new().update(path.as_bytes()).update(code).finalize()
}

#[expect(unsafe_code)]
fn cached(engine: &Engine, cache: &Folder, path: &str) -> Option<Component> {
    let file = cache.read(path, 2 << 30).ok()??;
    let (code, stored) = file.split_last_chunk::<{ blake3::OUT_LEN }>()?;
    if checksum(path, code) != *stored {
        return None;
    }
    // SAFETY: these are the bytes that `serialize` gave. Only the user can write the folder, the
    // checksum rules out damage, and they are copied, so a later change of the file has no effect.
    unsafe { Component::deserialize(engine, code) }.ok()
}

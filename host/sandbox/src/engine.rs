//! How wasmtime is set up.

use wasmtime::{Config, Enabled, Engine, InstanceAllocationStrategy, PoolingAllocationConfig};

/// One for each thread that tokio lets block.
const INSTANCES: u32 = 512;
/// An unused slot keeps this much mapped, and gives the rest back.
const KEPT_BYTES: usize = 256 << 10;

pub(crate) fn new() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true);
    // Imports run on what the guest leaves of its stack.
    config.max_wasm_stack(1 << 20).async_stack_size(3 << 20);
    allow_more_descriptors();
    crate::allocator::limit_what_is_kept();
    // Windows would commit the pool's 6 GiB of tables.
    if cfg!(windows) {
        return Engine::new(&config);
    }
    // Mapping and unmapping memory is most of the cost of a fresh instance. The pool that avoids it
    // reserves 2 TiB of address space, which `ulimit -v` and some Arm kernels do not allow.
    Engine::new(config.allocation_strategy(pool())).or_else(|error| {
        tracing::info!("instances are not pooled: {error:#}");
        Engine::new(config.allocation_strategy(InstanceAllocationStrategy::OnDemand))
    })
}

/// Under the usual limit of 1,024 or 256, one guest's open files would leave none for the kernel's writes.
fn allow_more_descriptors() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource::Nofile, Rlimit, getrlimit, setrlimit};
        // macOS refuses more than 10,240.
        let wanted = if cfg!(target_os = "macos") { 10_240 } else { 1 << 16 };
        let limit = getrlimit(Nofile);
        if limit.current.is_some_and(|current| current < wanted) {
            let current = Some(limit.maximum.map_or(wanted, |maximum| maximum.min(wanted)));
            setrlimit(Nofile, Rlimit { current, ..limit }).ok();
        }
    }
}

fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(INSTANCES).total_memories(INSTANCES).total_stacks(INSTANCES);
    // A component is several modules, and one that holds an interpreter is dozens.
    pool.total_core_instances(INSTANCES * 100).total_tables(INSTANCES * 8).table_elements(200_000);
    pool.max_memories_per_component(4).max_tables_per_component(64).max_tables_per_module(8);
    pool.max_unused_warm_slots(8).pagemap_scan(Enabled::Auto);
    pool.linear_memory_keep_resident(KEPT_BYTES).table_keep_resident(KEPT_BYTES / 4);
    pool
}

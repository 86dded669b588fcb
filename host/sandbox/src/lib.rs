//! Runs one component under limits. A pack gets the imports that it declared, and nothing else.

mod allocator;
mod call;
mod capabilities;
mod compile;
mod crash;
mod engine;
mod fault;
mod instance;
mod linked;
mod memory_limit;
mod output_tail;
mod pack;
mod permit;
mod plain;
mod resident;
mod sandbox;
mod supervise;

pub use call::{Attachment, Call, Chance, Launch, Output, Progress, Reply};
pub use capabilities::policy_of;
pub use fault::Fault;
pub use pack::{Code, Pack};
pub use sandbox::{Described, Sandbox};

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        world: "pack",
        // Async, so that a guest asleep in WASI can be dropped at its deadline.
        exports: { default: async },
    });
}

//! The catalog, the surface, the gate and the kernel's own tools, behind one entry:
//! [`Kernel::call`]. Knows no transport.

mod arguments;
mod call;
mod catalog;
mod checks;
mod context;
mod failure;
mod gate;
mod grants;
mod identity;
mod kernel;
mod pack_call;
mod queue;
mod resources;
mod surface;
mod task_types;
mod text;
mod tool;
mod tools;
mod view;

pub use call::{Answer, Request, UnknownTool};
pub use catalog::schema_flaw;
pub use failure::Failure;
pub use identity::Caller;
pub use kernel::{Bundled, Kernel, Options};
pub use queue::Turn;
pub use resources::{RESOURCES, Resource};
pub use tool::Tool;
pub use tools::INSTRUCTIONS;

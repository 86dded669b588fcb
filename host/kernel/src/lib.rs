//! The catalog, the surface, the gate and the kernel's own tools, behind one entry:
//! [`Kernel::call`]. Knows no transport.

mod arguments;
mod call;
mod catalog;
mod checks;
mod command_line;
mod conduits;
mod context;
mod failure;
mod gate;
mod grants;
mod identity;
mod kernel;
mod outside;
mod pack_call;
mod plans;
mod prompts;
mod queue;
mod resources;
mod settings;
mod solo;
mod surface;
mod task_types;
mod text;
mod tool;
mod tools;
mod view;

pub use call::{Answer, Request, UnknownTool};
pub use command_line::flag_of;
pub use conduits::ObservedCheck;
pub use failure::Failure;
pub use identity::Caller;
pub use kernel::{Bundled, Door, Kernel, Options, Writes};
pub use outside::{PlainChoices, manifest_of};
pub use queue::Turn;
pub use resources::Content;
pub use solo::Solo;
pub use tool::{Hints, Tool};
pub use tools::INSTRUCTIONS;

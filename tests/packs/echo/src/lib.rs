//! The smallest pack, for measuring what the host adds to a call.

mod echo;

trw_pack::pack! { name: "echo", tools: [echo::echo], task_types: ["coding"] }

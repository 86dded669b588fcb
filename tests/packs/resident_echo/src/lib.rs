//! The pack `echo`, with one instance kept between calls.

#[path = "../../echo/src/echo.rs"]
mod echo;

trw_pack::pack! { name: "echo", tools: [echo::echo], task_types: ["coding"], resident: true }

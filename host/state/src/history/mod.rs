//! The project's commits, as git tells them.

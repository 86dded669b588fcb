//! The project's commits. Needs [`Capability::History`](crate::Capability::History).

//! A loopback service that is announced in a file. Needs
//! [`Capability::LocalService`](crate::Capability::LocalService).

//! The fake of [`crate::history`].

//! The pack `cwtools`.

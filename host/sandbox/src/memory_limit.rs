//! One budget for all of an instance's memories and tables.

use wasmtime::{ResourceLimiter, Result};

use crate::Fault;

#[derive(Debug, Default)]
pub(crate) struct MemoryLimit {
    pub(crate) limit_mb: u32,
    used: u64,
}

impl MemoryLimit {
    pub(crate) fn fits_in(&self, limit_mb: u32) -> bool {
        self.used <= u64::from(limit_mb) << 20
    }

    /// Traps instead of refusing: a guest's allocator would turn a refusal into a nameless abort.
    fn grow(&mut self, bytes: usize) -> Result<bool> {
        self.used = self.used.saturating_add(bytes as u64);
        if self.fits_in(self.limit_mb) {
            Ok(true)
        } else {
            Err(Fault::Memory(self.limit_mb).into())
        }
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.grow(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.grow(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    /// Each reserves 4 GiB of address space.
    fn memories(&self) -> usize {
        16
    }
}

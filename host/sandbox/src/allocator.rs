//! Keeps glibc from holding on to what the compiler and sled have freed. Elsewhere it does nothing.

#![cfg_attr(all(target_os = "linux", target_env = "gnu"), expect(unsafe_code))]

/// By default it stops mapping large blocks singly once one has been freed, and then each of up to
/// eight heaps a core keeps its peak: a long-lived server grew by 70 MiB.
pub(crate) fn limit_what_is_kept() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointer, and locks the main heap while it sets a limit.
    unsafe {
        let cores =
            std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 16));
        libc::mallopt(libc::M_ARENA_MAX, cores as libc::c_int);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

pub(crate) fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no preconditions and is thread-safe.
    unsafe {
        libc::malloc_trim(0);
    }
}

//! A real server that lives as long as a test.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub struct Daemon(Child);

/// On loopback.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

impl Daemon {
    pub fn start(command: &mut Command, mut is_ready: impl FnMut() -> bool) -> Self {
        let child =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let (mut daemon, started) =
            (Self(child.unwrap_or_else(|error| panic!("{command:?}: {error}"))), Instant::now());
        while !is_ready() {
            let is_coming = daemon.0.try_wait().unwrap().is_none()
                && started.elapsed() < Duration::from_secs(120);
            assert!(is_coming, "{command:?} did not come up");
            std::thread::sleep(Duration::from_millis(20));
        }
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

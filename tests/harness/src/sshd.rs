//! OpenSSH's server on loopback, with its own keys, letting in the user who runs the test.

use std::fs;
use std::net::TcpStream;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::{Daemon, Scratch, free_port, succeed};

pub struct Sshd {
    folder: PathBuf,
    user: String,
    port: u16,
    _daemon: Daemon,
}

impl Sshd {
    pub fn start(scratch: &Scratch) -> Self {
        let (folder, port) = (scratch.root.join("sshd"), free_port());
        fs::create_dir(&folder).unwrap();
        for key in ["host", "user's key"] {
            succeed(
                scratch
                    .command("ssh-keygen")
                    .args(["-q", "-t", "ed25519", "-N", "", "-f"])
                    .arg(folder.join(key)),
            );
        }
        let at = folder.display();
        let host_key = scratch.read(folder.join("host.pub"));
        scratch.write(folder.join("known_hosts"), format!("[127.0.0.1]:{port} {host_key}"));
        scratch.write(folder.join("authorized"), scratch.read(folder.join("user's key.pub")));
        scratch.write(folder.join("before"), "");
        scratch.write(folder.join("config"), format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {at}/host\nAuthorizedKeysFile {at}/authorized\nPidFile none\nStrictModes no\n\
             PermitRootLogin yes\nPasswordAuthentication yes\nSetEnv HOME={}\nForceCommand . {at}/before; eval \"$SSH_ORIGINAL_COMMAND\"\n",
            scratch.home.display()
        ));
        // As root, and only then, sshd insists on this folder.
        fs::create_dir_all("/run/sshd").ok();
        let mut sshd = scratch.command("/usr/sbin/sshd");
        let daemon =
            Daemon::start(sshd.args(["-D", "-e", "-f"]).arg(folder.join("config")), || {
                TcpStream::connect(("127.0.0.1", port)).is_ok()
            });
        Self {
            user: succeed(scratch.command("id").arg("-un")).trim().to_owned(),
            folder,
            port,
            _daemon: daemon,
        }
    }

    pub fn destination(&self) -> String {
        format!("{}@127.0.0.1", self.user)
    }

    /// Arguments of ssh that reach this server, and read nothing of the real user's.
    pub fn options(&self) -> Vec<String> {
        let at = self.folder.display();
        let known = format!("-oUserKnownHostsFile={at}/known_hosts");
        ["-F", "/dev/null", "-oIdentitiesOnly=yes", &known, "-i", &format!("{at}/user's key")]
            .map(String::from)
            .into()
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// The members of an environment on this server.
    pub fn environment(&self) -> Value {
        json!({"ssh": self.destination(), "port": self.port, "ssh_options": self.options()})
    }

    /// Has the remote shell run `script` first.
    pub fn before_each_command(&self, script: &str) {
        fs::write(self.folder.join("before"), script).unwrap();
    }

    /// From now on it asks for a password.
    pub fn forget_the_key(&self) {
        fs::write(self.folder.join("authorized"), "").unwrap();
    }
}

//! `trw-mcp pack ...`.

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use trw_manifest::{Lock, Manifest, Origin};
use trw_sandbox::Sandbox;
use trw_state::{PackStore, Trust, TrustStore, UserDirs};

use super::confirm;
use crate::bundled;
use crate::launch::{Launch, Opened};

#[derive(clap::Subcommand)]
pub(crate) enum Pack {
    /// Add a component to this project, and pin it in .trw/packs.lock
    Add {
        /// A wasm32-wasip2 component
        file: PathBuf,
        /// Do not ask
        #[arg(short, long)]
        yes: bool,
    },
    /// In a checkout of trw-mcp, record the bundled packs' manifests in ./packs.lock
    Lock {
        /// Change nothing, and fail if the file is out of date
        #[arg(long)]
        check: bool,
    },
}

impl Pack {
    pub(crate) async fn run(self, launch: &Launch) -> Result<()> {
        match self {
            Self::Add { file, yes } => add(launch, &file, yes).await,
            Self::Lock { check } => lock(check).await,
        }
    }
}

async fn describe(sandbox: &Sandbox, name: impl Display, wasm: &[u8]) -> Result<Manifest> {
    let manifest = sandbox.describe(wasm).await.map_err(|fault| anyhow!("{name} {fault}"))?;
    trw_kernel::schema_flaw(&manifest)
        .map_or(Ok(manifest), |flaw| bail!("{name} cannot be loaded: {flaw}"))
}

async fn add(launch: &Launch, file: &Path, yes: bool) -> Result<()> {
    let Opened { user, project, config } = launch.open_project()?;
    let name = file.display();
    let size = file.metadata().with_context(|| format!("cannot read {name}"))?.len();
    ensure!(
        size <= PackStore::MAX_BYTES,
        "{name} is larger than {} MiB",
        PackStore::MAX_BYTES >> 20
    );
    let wasm = fs::read(file).with_context(|| format!("cannot read {name}"))?;
    let manifest = describe(&Sandbox::new(user.cache.clone()), &name, &wasm).await?;

    let read_lock =
        || Result::clone(&project.lock_file()).map_err(|reason: String| anyhow!(reason));
    if let Some(conflict) = launch.kernel()?.conflict(&manifest, &read_lock()?) {
        bail!("{name} cannot be added: {conflict}");
    }
    // The lock is committed, so it gets no path that is particular to this machine.
    let inside = file.canonicalize()?.strip_prefix(project.folder().root()).map(Path::to_owned);
    let source = inside
        .unwrap_or_else(|_| file.file_name().unwrap_or_default().into())
        .display()
        .to_string();
    let origin = Origin { source, sha256: PackStore::digest(&wasm) };
    show(&manifest, Some(&origin));
    confirm("Add this pack?", yes)?;

    let (mut lock, trust) = (read_lock()?, TrustStore::new(&user, &project));
    let was_trusted = trust.covers(&Trust::needed_by(&config, &lock));
    PackStore::new(&user).put(&wasm)?;
    lock.insert(manifest, Some(origin));
    project.write_lock(&lock)?;
    if was_trusted {
        trust.record(&Trust::needed_by(&config, &lock))?;
        println!("Added.");
    } else {
        println!("Added. It will load once you have run `trw-mcp trust`.");
    }
    Ok(())
}

async fn lock(check: bool) -> Result<()> {
    const FILE: &str = "packs.lock";
    let sandbox = Sandbox::new(UserDirs::of_this_user()?.cache);
    let mut lock = Lock::default();
    for (name, wasm) in bundled::COMPONENTS {
        let manifest = describe(&sandbox, name, wasm).await?;
        ensure!(
            manifest.name.as_str() == *name,
            "the pack in packs/{name} calls itself {}",
            manifest.name
        );
        lock.insert(manifest, None);
    }
    let old = fs::read_to_string(FILE).unwrap_or_default();
    ensure!(
        !old.contains("\"sha256\":"),
        "./{FILE} pins a project's outside packs; `pack add` keeps that one"
    );
    if old.lines().eq(lock.to_text().lines()) {
        println!("{FILE} is up to date.");
    } else if check {
        bail!("{FILE} differs from what the bundled packs describe; run `make lock`");
    } else {
        fs::write(FILE, lock.to_text()).context(FILE)?;
        println!("Wrote {FILE}. The next build embeds it.");
    }
    Ok(())
}

/// Shows what a person is asked to accept. Free text is escaped, so it cannot redraw the terminal.
pub(super) fn show(manifest: &Manifest, origin: Option<&Origin>) {
    fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        if items.is_empty() { "none".into() } else { items.join(", ") }
    }
    println!(
        "Pack {} {} from {:?}: {:?}",
        manifest.name,
        manifest.version,
        origin.map_or("", |origin| &origin.source),
        manifest.description
    );
    println!("  SHA-256:      {}", list(origin.map(|origin| &origin.sha256)));
    println!("  tools:        {}", list(manifest.tools.iter().map(|tool| &tool.name)));
    println!("  task types:   {}", list(&manifest.task_types));
    println!("  capabilities: {}", list(&manifest.capabilities));
    println!(
        "  limits:       {} MiB, {} s a call",
        manifest.limits.memory_mb, manifest.limits.timeout_seconds
    );
}

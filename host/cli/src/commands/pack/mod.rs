//! `trw-mcp pack ...`. Only a person adds a pack or widens what one may do: no tool leads here.

mod add;
mod build;
mod bundled_lock;
mod download;
mod examples;
mod new;
mod oci;
mod pinned;
mod push;
mod registry;
mod restore;
mod show;
mod source;

use anyhow::Result;
pub(super) use show::show;
use trw_manifest::PackName;

use crate::launch::Launch;

#[derive(clap::Subcommand)]
pub(crate) enum Pack {
    /// Start a pack in ./NAME, with one working tool and a test
    New(new::New),
    /// Build a pack, check its schemas for every client, and run its examples in the sandbox
    Test(examples::Test),
    /// Add a pack to this project, and pin it in .trw/packs.lock
    Add(add::Add),
    /// List the bundled packs and this project's
    List {
        /// For programs
        #[arg(long)]
        json: bool,
    },
    /// Show the tools and capabilities of a pack, by name or from any source
    Inspect {
        #[arg(value_name = "NAME|SOURCE")]
        pack: String,
        /// Print the manifest
        #[arg(long)]
        json: bool,
        /// Build a source folder without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Take a pack out of this project
    Remove { name: PackName },
    /// Move packs to the newest version that their requirement allows
    Update {
        /// [default: all]
        names: Vec<PackName>,
        /// Accept new capabilities without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Fetch exactly what .trw/packs.lock pins
    Install {
        /// Build the project's source folders without asking
        #[arg(short, long)]
        yes: bool,
    },
    /// Publish a pack to an OCI registry
    Push(push::Push),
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
            Self::New(new) => new.run(),
            Self::Test(test) => test.run().await,
            Self::Add(add) => add.run(launch).await,
            Self::List { json } => show::list(launch, json),
            Self::Inspect { pack, json, yes } => show::inspect(launch, &pack, json, yes).await,
            Self::Remove { name } => add::remove(launch, &name),
            Self::Update { names, yes } => restore::update(launch, &names, yes).await,
            Self::Install { yes } => restore::install(launch, yes).await,
            Self::Push(push) => push.run().await,
            Self::Lock { check } => bundled_lock::write(check).await,
        }
    }
}

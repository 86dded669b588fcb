//! What each operation needs of the config, and the commands that it runs.

use trw_pack::environments::{Environment, LOCAL};
use trw_pack::{Error, Result, Step};

pub(crate) const DB_DUMP: &str = "db_dump";
pub(crate) const DB_IMPORT: &str = "db_import";
/// The output that holds the local database as it was.
pub(crate) const LOCAL_BACKUP: &str = "local-database";

fn lacks(what: String) -> Error {
    Error::new("not_configured", format!("The config lacks {what}."))
        .next_step("Ask the user to add it; deploy_coverage shows what each environment supports.")
}

fn is_another(environment: &Environment) -> Result<()> {
    if environment.name == LOCAL {
        return Err(Error::invalid_arguments("`local` is the site in the workspace.")
            .next_step("Name the environment at the other end."));
    }
    Ok(())
}

pub(crate) fn can_push(to: &Environment) -> Result<()> {
    is_another(to)?;
    to.location.as_ref().map(drop).ok_or_else(|| lacks(format!("environments.{}.path", to.name)))
}

pub(crate) fn can_pull(from: &Environment, local: &Environment) -> Result<()> {
    is_another(from)?;
    [(from, DB_DUMP), (local, DB_DUMP), (local, DB_IMPORT)]
        .into_iter()
        .try_for_each(|(environment, command)| has(environment, command))
}

pub(crate) fn can_roll_back(environment: &Environment) -> Result<()> {
    if environment.name == LOCAL { has(environment, DB_IMPORT) } else { can_push(environment) }
}

fn has(environment: &Environment, command: &str) -> Result<()> {
    let why = if environment.name == LOCAL && command == DB_DUMP {
        ", which backs the local database up first"
    } else {
        ""
    };
    environment
        .command(command)
        .map(drop)
        .ok_or_else(|| lacks(format!("environments.{}.commands.{command}{why}", environment.name)))
}

pub(crate) fn run(
    environment: &Environment,
    command: &str,
    input: Option<&str>,
    output: Option<&str>,
) -> Step {
    Step::Run {
        environment: environment.name.clone(),
        command: command.into(),
        input: input.map(Into::into),
        output: output.map(Into::into),
    }
}

pub(crate) fn run_if_declared(environment: &Environment, command: &str) -> Option<Step> {
    environment.command(command).map(|_| run(environment, command, None, None))
}

pub(crate) fn how_to_roll_back(environment: &str) -> String {
    format!(r#"deploy_rollback {{"environment": "{environment}"}}"#)
}

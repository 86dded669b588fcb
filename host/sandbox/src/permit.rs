//! Decides what a pack may do.

use trw_manifest::{Capability, Effect, Manifest};

/// When loading: whether the component may import the interface `name`, such as `trw:pack/run@1.0.0`.
pub(crate) fn may_import(manifest: &Manifest, name: &str) -> Result<(), String> {
    let own = name.strip_prefix("trw:pack/").and_then(|rest| rest.split('@').next());
    let interface = own.or(name.starts_with("wasi:http/outgoing-handler").then_some("http"));
    match interface {
        // The rest of WASI is linked with nothing behind it, and any other import fails to link.
        None | Some("types" | "host") => Ok(()),
        Some(used) if manifest.capabilities.iter().any(|held| held.interface() == used) => Ok(()),
        Some(used) => {
            Err(format!("it uses the capability `{used}`, which its manifest does not declare"))
        }
    }
}

/// At each import call.
pub(crate) fn may_use(
    manifest: &Manifest,
    effect: Effect,
    wanted: &Capability,
) -> Result<(), String> {
    if !manifest.declares(wanted) {
        return Err(format!("The pack {} did not declare the capability {wanted}.", manifest.name));
    }
    if wanted.writes() && effect != Effect::Record {
        return Err(format!(
            "Only a tool whose effect is `record` may use the capability {wanted}."
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use trw_manifest::Access::{Read, Write};
    use trw_manifest::Capability::{Cache, Evidence, Memory, Run, Workspace};
    use trw_manifest::EvidenceKind::{Build, Review};

    use super::*;

    fn declaring(capabilities: &[Capability]) -> Manifest {
        let manifest = json!({"name": "p", "version": "1.0.0", "description": "", "tools": [], "capabilities": capabilities});
        serde_json::from_value(manifest).unwrap()
    }

    #[test]
    fn a_capability_needs_a_declaration_and_a_write_needs_a_recording_tool() {
        let cases = [
            (vec![], Effect::Record, Workspace, false),
            (vec![Cache], Effect::Read, Workspace, false),
            (vec![Cache], Effect::Read, Cache, true),
            (vec![Run(Read)], Effect::Record, Run(Write), false),
            (vec![Run(Write)], Effect::Read, Run(Read), true),
            (vec![Run(Write)], Effect::Read, Run(Write), false),
            (vec![Run(Write)], Effect::Record, Run(Write), true),
            (vec![Run(Write)], Effect::Record, Memory(Read), false),
            (vec![Memory(Read)], Effect::Record, Memory(Write), false),
            (vec![Memory(Write)], Effect::Read, Memory(Write), false),
            (vec![Memory(Write)], Effect::Record, Memory(Write), true),
            (vec![Evidence(vec![Review])], Effect::Record, Evidence(vec![Build]), false),
            (vec![Evidence(vec![Build, Review])], Effect::Record, Evidence(vec![Build]), true),
            (vec![Evidence(vec![Build])], Effect::Read, Evidence(vec![Build]), false),
        ];
        for (declared, effect, wanted, allowed) in cases {
            let verdict = may_use(&declaring(&declared), effect, &wanted);
            assert_eq!(verdict.is_ok(), allowed, "{declared:?} {effect:?} {wanted}");
        }
    }

    #[test]
    fn an_undeclared_import_is_named() {
        let manifest = declaring(&[Cache]);
        assert_eq!(may_import(&manifest, "trw:pack/cache@1.0.0"), Ok(()));
        assert_eq!(may_import(&manifest, "trw:pack/host@1.0.0"), Ok(()));
        assert!(
            may_import(&manifest, "wasi:http/outgoing-handler@0.2.6")
                .unwrap_err()
                .contains("`http`")
        );
        assert!(may_import(&manifest, "trw:pack/run@1.0.0").unwrap_err().contains("`run`"));
    }
}

//! Status learns of edits from a watch, and must agree with a process that looks at every file.

use std::time::Duration;

use crate::support::*;

#[test]
fn status_sees_each_kind_of_edit_to_files_that_have_settled() {
    let project = Project::new();
    let shell = |script: &str| succeed(project.command("sh").args(["-ec", script]));
    shell(
        r"mkdir caf$(printf '\351') lib; for folder in caf* lib; do echo 1 > $folder/f.py; done
        ln -s lib/f.py link; echo 1 > hidden.txt; echo 1 > .env
        echo '*.txt' > ../rules; git config --global core.excludesFile ~/../rules",
    );
    let (mut client, run) = project.start_run("coding");
    for (edit, is_change) in [
        ("echo 2 > lib/f.py", true),
        ("touch lib/f.py caf*/f.py", false),
        ("echo 2 > .env", true),
        ("cd caf*; echo 2 >> f.py", true),
        ("cd caf*; echo 1 > new.py", true),
        ("ln lib/f.py twin; echo 3 >> twin; rm twin", true),
        ("echo 4 > lib/next; mv lib/next lib/f.py", true),
        ("echo 1 > lib/passing; rm lib/passing", false),
        ("ln -sf .env link", true),
        ("mv lib moved", true),
        ("echo 5 > moved/f.py", true),
        ("echo 2 > hidden.txt", false),
        ("git config --global --unset core.excludesFile", true),
        ("rm moved/f.py", true),
    ] {
        // A file that is very new is looked at again whatever the watch says.
        std::thread::sleep(Duration::from_millis(30));
        pass_build(&mut client);
        let mut is_ready = || client.ok("trw_status", json!({}))["build_gate_ready"] == true;
        assert!(is_ready() && is_ready(), "before {edit}");
        shell(edit);
        assert_eq!(is_ready(), !is_change, "{edit}");
        let fresh = project.call(&["trw_status", "--run-id", &run]).1;
        assert_eq!(fresh["build_gate_ready"], !is_change, "{edit}");
    }
}

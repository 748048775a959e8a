//! What all commands share.

use crate::support::cli::{Project, Run};

#[test]
fn completions_are_printed() {
    Project::new().run("completions bash").code(0).stdout_has("_fieldfence()").stderr("");
}

#[test]
fn a_misspelt_command_is_exit_2_with_a_suggestion() {
    Project::new().run("completion-s").code(2).stdout("").stderr_has("completions");
}

/// Each command that needs no server, in a project that `init` made.
const PRINTING: [&str; 14] = [
    "build",
    "build --check --format junit",
    "compile",
    "test --verbose",
    "test --format json",
    "probe rules/a.yaml",
    "probe rules/a.yaml --against generated-policies",
    "explain",
    "diff rules/a.yaml rules/a.yaml",
    "record --audit-log audit.log",
    "impact --audit-log audit.log",
    "schema rules",
    "completions zsh",
    "crd relax crd/rules.yaml",
];

fn project() -> Project {
    let event = r#"{"stage":"ResponseComplete","verb":"create","objectRef":{"resource":"nodes"}}"#;
    let project = Project::new()
        .file("audit.log", event)
        .file("crd/rules.yaml", include_str!("../data/crd/rules.yaml"))
        .file("crd/gadgets.yaml", include_str!("../data/crd/gadgets.yaml"));
    project.run("init configmaps --name a").code(0);
    project.run("build").code(0);
    project
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let closed = || std::io::pipe().unwrap().1;
    let run = |project: &Project, arguments| {
        Run::of(project.command(arguments).stdout(closed()).stderr(closed())).code
    };
    let project = project();
    for arguments in PRINTING.into_iter().chain(["--help"]) {
        assert_eq!(run(&project, arguments), Some(0), "{arguments}");
    }
    for arguments in ["verify nowhere", "test nowhere", "nothing"] {
        assert_eq!(run(&project, arguments), Some(2), "{arguments}");
    }
    assert_eq!(run(&Project::new(), "init"), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_exit_2() {
    let project = project();
    for arguments in PRINTING {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Run::of(project.command(arguments).stdout(full))
            .code(2)
            .stderr_has("cannot write the output");
    }
}

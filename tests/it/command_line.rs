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

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Run::of(Project::new().command("completions zsh").stdout(writer)).code(0).stderr("");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_exit_2() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(Project::new().command("completions zsh").stdout(full))
        .code(2)
        .stderr_has("cannot write the output");
}

//! Compiled bundles, judged by real servers.

mod autonode;
mod budget;
mod defaults;
mod shipped;
mod ways_round;
mod wedges;

use fieldfence::cluster::{Call, Reply};
use serde_json::Value;

use crate::support::cli::{Project, Run};
use crate::support::manifests::documents as objects;
use crate::support::server::{Release, TestServer};

fn object(manifest: &str) -> Value {
    objects(manifest).pop().unwrap()
}

fn compiled(project: &Project, rules: &str) -> String {
    project.run_with_input("compile -", rules).code(0).stdout
}

/// Every case of the project comes out as expected on each release, and replay says the same.
fn verify(project: &Project, releases: &[Release], arguments: &str) {
    for assets in releases.iter().filter_map(|release| release.assets()) {
        let mut command = project.command(&format!("verify --format json {arguments}"));
        let run = Run::of(command.env("KUBEBUILDER_ASSETS", assets.folder()));
        let report = run.json();
        for case in report["cases"].as_array().unwrap() {
            let agreed = case["passed"] == true && case["replay"]["agrees"] == true;
            assert!(agreed, "on {}: {case:#}", assets.folder().display());
        }
        run.code(0);
    }
}

/// A policy refused the request with this text, and not because an expression failed.
#[track_caller]
fn assert_denied(server: &TestServer, call: &Call, text: &str) {
    let reply = server.send(call).unwrap();
    let holds = is_denial(&reply) && reply.message().contains(text);
    assert!(holds, "not denied for `{text}`: {}", reply.body);
}

fn is_denial(reply: &Reply) -> bool {
    reply.code == 403 && reply.message().contains("denied request")
}

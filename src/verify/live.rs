//! Runs cases on a cluster that is in use: dry runs only, against what it already holds.

use std::sync::Arc;

use serde_json::Value;

use super::answer::Judgement;
use super::attempt::Attempt;
use super::location::Location;
use super::{Answer, Progress};
use crate::cluster::{Call, Client, Discovery, Reply};
use crate::diagnostic::Diagnostic;
use crate::fixture::{Case, Object, Verb};

/// A cluster's answer to a case.
pub struct LiveAnswer {
    pub answer: Answer,
    /// What the cluster holds in place of the case's old object.
    pub stored: Option<Value>,
}

/// One at a time, to go easy on the cluster. `client` is one that cannot write.
pub fn run(
    client: &Client,
    cases: &[Case],
    progress: &dyn Progress,
) -> Result<Vec<LiveAnswer>, Diagnostic> {
    let mut discovery = Discovery::new(client);
    let answer = |case| {
        progress.advance(1);
        match Attempt::new(case, &mut discovery)? {
            Ok(attempt) => send(client, &attempt),
            Err(Answer::Invalid(reason) | Answer::Skipped(reason)) => Ok(skipped(reason)),
            Err(answer) => Ok(LiveAnswer { answer, stored: None }),
        }
    };
    cases.iter().map(answer).collect()
}

/// The given objects as the cluster holds them. One that cannot be read is taken to be as given.
pub fn as_stored(client: &Client, given: &[&Object]) -> Result<Vec<Object>, Diagnostic> {
    let mut discovery = Discovery::new(client);
    let mut found = Vec::new();
    for &object in given {
        let Some(location) = Location::of(&object.value, &mut discovery)? else {
            continue;
        };
        match client.send(&Call::get(location.path()))? {
            reply if reply.is_success() => {
                found.push(Object { value: Arc::new(reply.body), ..object.clone() })
            }
            reply if reply.code == 404 => {}
            _ => found.push(object.clone()),
        }
    }
    Ok(found)
}

fn send(client: &Client, attempt: &Attempt) -> Result<LiveAnswer, Diagnostic> {
    let subresource = attempt.subresource.as_deref().unwrap_or_default();
    if attempt.verb == Verb::Connect || subresource == "token" {
        return Ok(skipped(format!("`{subresource}` has no dry run")));
    }
    let mut stored = None;
    if attempt.old.is_some() {
        let reply = client.send(&Call::get(attempt.target.path()))?;
        match reply.code {
            404 => {
                return Ok(skipped(format!(
                    "{}, and creating it would be a write",
                    reply.message()
                )));
            }
            _ if !reply.is_success() => return Ok(skipped(reply.message().to_owned())),
            _ => stored = Some(reply.body),
        }
    }
    let call = attempt.call(stored.as_ref().unwrap_or(&Value::Null));
    let answer = answer(&client.send(&call.dry_run())?, subresource);
    Ok(LiveAnswer { answer, stored })
}

fn answer(reply: &Reply, subresource: &str) -> Answer {
    if let Some(judgement) = Judgement::read(reply, None) {
        return Answer::Judged(judgement);
    }
    let message = reply.message();
    match (reply.code, subresource) {
        // These come after admission: a name that is taken, a Pod with a node, a disruption budget.
        (409, _) if reply.body["reason"] == "AlreadyExists" => Answer::Judged(Judgement::default()),
        (409, "binding") => Answer::Judged(Judgement::default()),
        (429, "eviction") if message.contains("disruption budget") => {
            Answer::Judged(Judgement::default())
        }
        (400 | 415 | 422, _) => Answer::Invalid(message.to_owned()),
        (403, _) if message.contains("\" cannot ") => {
            Answer::Skipped(format!("{message}, and granting that would be a write"))
        }
        _ => Answer::Skipped(message.to_owned()),
    }
}

fn skipped(reason: String) -> LiveAnswer {
    LiveAnswer { answer: Answer::Skipped(reason), stored: None }
}

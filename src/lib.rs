//! Compiles field ownership rules into ValidatingAdmissionPolicies, and replays requests through them.
//!
//! This library is no public interface: it serves the `fieldfence` binary and its tests, and any
//! release may change it. `docs/architecture.md` describes the layers.

pub mod admission;
pub mod audit;
pub mod build;
pub mod cel;
pub mod cli;
pub mod cluster;
pub mod command;
pub mod compile;
pub mod crd;
pub mod diagnostic;
pub mod diff;
pub mod explain;
pub mod files;
pub mod fixture;
pub mod impact;
pub mod meaning;
pub mod object;
pub mod path;
pub mod probe;
pub mod quantity;
pub mod record;
pub mod redact;
pub mod replay;
pub mod report;
pub mod request;
pub mod rules;
pub mod schema;
pub mod spelling;
pub mod terminal;
pub mod verify;
pub mod yaml;

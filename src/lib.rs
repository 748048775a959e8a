//! Compiles field ownership rules into ValidatingAdmissionPolicies, and replays requests through them.
//!
//! `docs/architecture.md` describes the layers; a module uses only those below it.

pub mod cluster;
pub mod diagnostic;
pub mod request;
pub mod yaml;

//! Results, written for people and for programs.

pub mod build;
mod cases;
mod coverage;
pub mod impact;
mod json;
mod summary;
mod text;

pub use cases::{CaseReport, Format};
pub use coverage::Covered;
pub use summary::Summary;

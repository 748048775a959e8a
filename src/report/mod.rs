//! Results, written for people and for programs.

pub mod build;
mod cases;
mod coverage;
pub mod diff;
pub mod explain;
pub mod format;
pub mod impact;
pub mod json;
mod junit;
mod kubectl;
pub mod probe;
pub mod sarif;
mod sheet;
mod summary;
mod template;
mod text;

pub use cases::CaseReport;
pub use coverage::Covered;
pub use format::{Format, FormatOption};
pub use summary::Summary;
pub use template::Markup;

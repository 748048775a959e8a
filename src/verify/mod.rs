//! Sends cases to a real API server, and compares its answers with replay's.
//!
//! The server is the judge of replay, so it is asked for everything, down to which resource serves a
//! kind. `docs/verify.md` describes the method.

mod aggregation;
mod answer;
mod attempt;
mod audit;
mod caches;
mod compare;
mod crds;
mod grant;
mod instruments;
mod live;
mod location;
mod props;
mod run;
mod stage;
mod suite;
mod throwaway;

use answer::Answer;
pub use suite::Suite;

/// Where a run says how it is getting on.
pub trait Progress {
    /// That many more cases have their answer.
    fn advance(&self, cases: usize);
    fn remark(&self, text: &str);
}

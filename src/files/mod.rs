//! The user's files: finding them, reading them whole, and streaming them.

mod chunks;
mod find;
mod fixtures;
mod parallel;
mod read;
#[cfg(test)]
mod tests;

pub use chunks::Chunks;
pub use find::{FIXTURES, POLICIES, RULES, find, or_default};
pub use fixtures::{FixtureFiles, Piece};
pub use parallel::map_in_order;
pub use read::{MAX_BYTES, failure, is_standard_input, name, objects, open, read};

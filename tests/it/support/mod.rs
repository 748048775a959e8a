//! What the tests share.

pub mod cli;
pub mod judges;
pub mod packs;
pub mod page;
pub mod random;
pub mod server;
pub mod traffic;
pub mod witness;

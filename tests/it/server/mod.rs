//! Tests against real API servers.

mod admission;
mod cel;
mod cluster;
mod verify;
mod verify_context;
mod objects;
mod snapshot;
mod yaml;

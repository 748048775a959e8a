//! Tests against real API servers.

mod admission;
mod cel;
mod cluster;
mod objects;
mod snapshot;
mod verify;
mod verify_context;
mod yaml;

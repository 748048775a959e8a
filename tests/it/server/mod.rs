//! Tests against real API servers.

mod cluster;
mod verify;
mod verify_context;
mod yaml;

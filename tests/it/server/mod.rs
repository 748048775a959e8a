//! Tests against real API servers.

mod cluster;
mod yaml;

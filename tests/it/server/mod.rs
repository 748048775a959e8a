//! Tests against real API servers.

mod cluster;

//! `record` and `impact` on logs that a real server cannot be made to write at will.

mod chaining;
mod log;
mod recording;
mod shapes;

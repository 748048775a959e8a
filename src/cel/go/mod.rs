//! What the server leaves to Go's standard library, where Rust's crates answer differently: other
//! syntax is accepted, and the errors, which reach the user word for word, are other errors.

pub mod netip;
pub mod numbers;
pub mod regexp;
pub mod strconv;
pub mod time;
pub mod url;

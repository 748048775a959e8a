pub mod against;
mod command;
mod exercise;
mod mutation;

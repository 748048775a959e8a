mod command;
mod exercise;

mod agreement;
mod large;
mod lists;
mod meaning;
mod refusals;
mod things;

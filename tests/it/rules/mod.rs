mod agreement;
mod lists;
mod meaning;
mod refusals;
mod things;

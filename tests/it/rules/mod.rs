mod agreement;
mod refusals;

//! The rounds of a macro, as the interpreter draws them.

use cel::common::traits;
use cel::common::value::Val;

use super::carried::Carried;

#[derive(Clone)]
pub struct Rounds<'a> {
    /// Each is a [`Carried::Round`].
    pub rounds: Vec<Carried<'a>>,
    /// The cost of asking whether `all` or `exists` is decided, before each round.
    pub cost_of_test: Option<u64>,
}

struct Drawing<'b, 'v> {
    rounds: &'b Rounds<'v>,
    drawn: usize,
}

impl traits::Iterable for Rounds<'_> {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(Drawing { rounds: self, drawn: 0 })
    }
}

impl<'b, 'v, 'a: 'v> traits::Iterator<'b, 'v> for Drawing<'b, 'a> {
    /// The interpreter draws before it tests. So a round that ran pays for reading the accumulator
    /// at the next draw, and one that the test stopped never does.
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        let Rounds { rounds, cost_of_test } = self.rounds;
        let round = rounds.get(self.drawn);
        if let (Some(test), Some(Carried::Round(frame, _))) = (cost_of_test, rounds.first()) {
            frame.meter.charge(u64::from(self.drawn > 0) + round.map_or(0, |_| *test));
        }
        self.drawn += 1;
        Some(round?)
    }
}

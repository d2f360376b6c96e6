//! These need no server: the rules run against a world in memory, on a clock that the test sets.

mod clocks;
mod journeys;
mod property;
mod world;

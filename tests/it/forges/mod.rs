//! One contract for every forge, and the ways to reach them.

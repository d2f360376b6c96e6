//! Every library, in the order in which their overloads are tried.

use super::function::{Function, Library};
use super::{
    conversions, formats, lists, network, operators, optionals, patterns, quantity, strings, time,
    versions,
};

static LIBRARIES: [Library; 11] = [
    operators::LIBRARY,
    conversions::LIBRARY,
    optionals::LIBRARY,
    strings::LIBRARY,
    patterns::LIBRARY,
    lists::LIBRARY,
    time::LIBRARY,
    quantity::LIBRARY,
    network::LIBRARY,
    versions::LIBRARY,
    formats::LIBRARY,
];

pub fn find(name: &str) -> Option<Function> {
    Function::find(name, &LIBRARIES)
}

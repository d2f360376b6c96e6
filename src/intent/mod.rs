//! From a sentence to a draft request, with the catalog as the only knowledge of products.
//!
//! Each reader finds what some words may mean. What stands around those words then decides whether
//! that is wanted, unwanted or in doubt. Only what is wanted, uncontested and valid enters the
//! draft; the rest becomes a question.

mod amounts;
mod body;
mod choices;
mod compositions;
mod draft;
mod fields;
mod labels;
mod names;
mod products;
mod question;
mod reading;
mod regions;
mod search;
mod setting;
mod settle;
mod split;
mod stance;
mod subject;
mod text;
mod unit;
mod values;
mod word;
mod words;

pub use draft::{Draft, draft};
pub use search::{keywords, relevance};
pub use setting::Setting;

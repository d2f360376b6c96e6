//! CSV in which a spreadsheet takes users' text for text.

use std::sync::LazyLock;

use csv::{QuoteStyle, WriterBuilder};
use regex::Regex;

use crate::service::Bill;

const COLUMNS: [&str; 8] = [
    "control_plane",
    "product",
    "namespace",
    "name",
    "owner",
    "region",
    "monthly_cost",
    "currency",
];
/// Without it, Excel reads the file in the machine's own code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What a spreadsheet may take for a formula, a number, a date or a truth value.
static NOT_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let month = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
    let pattern = format!(r"(?i)^(\P{{L}}|(true|false)$|({month})[a-z]*[-./ ]?\d[-./ \d]*$)");
    Regex::new(&pattern).expect("a constant pattern")
});

pub fn of_bill(bill: &Bill) -> csv::Result<Vec<u8>> {
    let mut file = Vec::from(BYTE_ORDER_MARK);
    let mut writer =
        WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).from_writer(&mut file);
    writer.write_record(COLUMNS)?;
    for (resource, monthly) in &bill.lines {
        let id = &resource.id;
        let texts = [
            Some(id.control_plane.as_str()),
            Some(id.product.as_str()),
            id.namespace.as_deref(),
            Some(id.name.as_str()),
            resource.owner.as_deref(),
            resource.region.as_deref(),
        ];
        let price = [monthly.map(|it| format!("{it:.2}")), monthly.and(bill.currency.clone())];
        let cells = texts.into_iter().map(|it| it.map(as_text)).chain(price);
        writer.write_record(cells.map(Option::unwrap_or_default))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(file)
}

/// Where the separator is a semicolon, a spreadsheet begins a new cell even inside our quotes.
fn as_text(text: &str) -> String {
    let text = text.replace(|it: char| it == ';' || it.is_control(), " ");
    if NOT_TEXT.is_match(&text) { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::as_text;

    #[test]
    fn nothing_becomes_a_formula_a_number_or_a_date() {
        for text in ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "＝1", "007", "1e5", "mar-1", "TRUE"] {
            assert_eq!(as_text(text), format!("'{text}"));
        }
        for text in ["payments", "marketing", "eu-west-1", "Équipe", "group:default/a", ""] {
            assert_eq!(as_text(text), text);
        }
        assert_eq!(as_text("a;=1\n=2"), "a =1 =2");
    }
}

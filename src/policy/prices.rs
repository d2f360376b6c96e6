//! The operator's price file, and the estimates that come from it.

use anyhow::{anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::expression::expression;
use super::{Case, Patterns, Remains, Subject};
use crate::delivery::placeholders;
use crate::manifest;
use crate::model::{Cost, FieldPath, Step};
use crate::schema::{Expression, Input};

const VARIABLES: [&str; 3] = ["object", "resource", "rates"];

/// The default knows no price.
#[derive(Debug, Default)]
pub struct Prices {
    currency: Option<String>,
    is_example: bool,
    formulas: Vec<Formula>,
}

#[derive(Debug)]
struct Formula {
    products: Patterns,
    when: Option<Expression>,
    monthly: Expression,
    rates: Input,
    /// Both expressions as they are written.
    source: String,
}

impl Formula {
    /// Whether it may read the field. It does not unless it names its key.
    fn mentions(&self, field: &FieldPath) -> bool {
        let key = field.steps().iter().rfind(|it| matches!(it, Step::Key(_)));
        let words = Vec::from_iter(self.source.split(|c: char| !c.is_alphanumeric() && c != '_'));
        key.is_some_and(|it| it.is_among(&words))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    currency: String,
    #[serde(default)]
    example: bool,
    prices: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    products: Patterns,
    when: Option<String>,
    /// A number, or an expression.
    monthly: Value,
    #[serde(default)]
    rates: Value,
}

impl Prices {
    pub fn read(bytes: &[u8]) -> anyhow::Result<Self> {
        let Ok([only]) = <[_; 1]>::try_from(manifest::read_items(bytes)?) else {
            bail!("a price file holds one map, with currency and prices");
        };
        let File { currency, example, prices } =
            manifest::settings(only).map_err(|it| anyhow!(it))?;
        ensure!(
            currency.len() == 3 && currency.bytes().all(|it| it.is_ascii_uppercase()),
            "currency: must be a code such as EUR"
        );
        let formula = |(index, it): (usize, Written)| {
            let compile = |key, source: &str| {
                expression(&format!("prices[{index}].{key}"), source, &VARIABLES)
            };
            let monthly = match it.monthly {
                Value::String(source) => source,
                Value::Number(amount) => amount.to_string(),
                _ => bail!("prices[{index}].monthly: must be a number or an expression"),
            };
            Ok(Formula {
                products: it.products,
                source: format!("{} {monthly}", it.when.as_deref().unwrap_or_default()),
                when: it.when.map(|source| compile("when", &source)).transpose()?,
                monthly: compile("monthly", &monthly)?,
                rates: Input::with_doubles(&it.rates),
            })
        };
        let formulas =
            prices.into_iter().enumerate().map(formula).collect::<anyhow::Result<_>>()?;
        Ok(Self { currency: Some(currency), is_example: example, formulas })
    }

    /// None when there is no price file.
    pub fn currency(&self) -> Option<&str> {
        self.currency.as_deref()
    }

    pub fn is_example(&self) -> bool {
        self.is_example
    }

    pub fn cost(&self, case: &Case) -> Cost {
        let [before, after] =
            [&case.old, &case.new].map(|it| it.as_ref().map_or(Ok(0.0), |it| self.monthly(it)));
        let remains = case.old.as_ref().filter(|_| case.new.is_none()).map(|it| it.remains);
        let after = match remains {
            Some(Remains::Everything) => before.clone(),
            Some(Remains::SomeParts) => before.clone().and_then(|_| {
                Err("some parts stay in the cloud, and parts have no price of their own".to_owned())
            }),
            Some(Remains::Nothing) | None => after,
        };
        let why = after.as_ref().err().or(before.as_ref().err()).cloned();
        Cost { currency: self.currency.clone(), example: self.is_example, why, ..Cost::default() }
            .with_amounts(before.ok(), after.ok())
    }

    /// By the first formula that fits. The error says why the price is unknown.
    pub fn monthly(&self, subject: &Subject) -> Result<f64, String> {
        let product = &subject.id.product;
        let failed = |why| format!("the price of {product} cannot be worked out: {why}");
        let unknown = placeholders(&subject.object);
        for formula in self.formulas.iter().filter(|it| it.products.matches_product(product)) {
            if let Some(field) = unknown.iter().find(|it| formula.mentions(it)) {
                return Err(failed(format!("the value of {field} is unknown")));
            }
            let inputs =
                [(&subject.object).into(), (&subject.facts()).into(), formula.rates.clone()];
            if formula.when.as_ref().map_or(Ok(true), |it| it.test(&inputs)).map_err(failed)? {
                return match formula.monthly.number(&inputs).map_err(failed)? {
                    amount if (0.0..1e12).contains(&amount) => Ok(amount),
                    _ => Err(failed("it gives no amount of money".to_owned())),
                };
            }
        }
        Err(match self.currency {
            Some(_) => format!("the price file has no price for this {product}"),
            None => "there is no price file".to_owned(),
        })
    }
}

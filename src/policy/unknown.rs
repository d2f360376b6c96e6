//! Judging a change while some of its fields have values that we cannot learn.

use super::policies::Judgement;
use super::{Case, Policies, Prices};
use crate::model::{Author, Code, Fault, FieldPath};

impl Policies {
    /// As [`Self::judge`]. What may be denied only because of an unknown field is given apart, as
    /// warnings that a person has to look at.
    pub fn judge_known(
        &self,
        case: &Case,
        unknown: &[FieldPath],
        prices: &Prices,
        authors: &[Author],
    ) -> (Judgement, Vec<Fault>) {
        let mut judgement = self.judge(case, prices, authors);
        if unknown.is_empty() || case.new.is_none() {
            return (judgement, Vec::new());
        }
        let unchanged = case.old.as_ref().map(|old| Case {
            old: Some(old.clone()),
            new: Some(old.clone()),
            preview: None,
        });
        let existing = unchanged
            .map(|it| self.judge(&it, prices, authors).new_denials(&[]))
            .unwrap_or_default();
        let doubts = judgement.withdraw(|it| {
            unknown.iter().any(|field| {
                it.field.is_within(field) || (field.is_within(&it.field) && existing.contains(it))
            })
        });
        let warning = |it: Fault| {
            Fault::new(
                it.field,
                Code::NotJudged,
                format!("cannot be judged while a value is unknown: {}", it.message),
            )
        };
        (judgement, doubts.into_iter().map(warning).collect())
    }
}

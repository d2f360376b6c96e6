//! What a campaign is asked to do.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::model::{Code, Fault, FieldPath, ResourceId};

/// One change to every resource that a selector matches.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schema(as = CampaignBody)]
pub struct Brief {
    #[serde(default)]
    #[schema(required = true)]
    pub select: Select,
    /// A JSON Merge Patch on each spec.
    #[schema(value_type = Option<Object>, example = json!({"size": "medium"}))]
    pub spec: Option<Map<String, Value>>,
    /// A JSON Patch on each manifest.
    #[schema(value_type = Option<Vec<Object>>)]
    pub patch: Option<json_patch::Patch>,
    /// How many resources each wave has. The last size repeats. 1, 5 and 25 unless said otherwise.
    #[serde(default = "usual_waves")]
    pub waves: Vec<u32>,
    /// How many resources may fail before it pauses.
    #[serde(default)]
    pub tolerate: u32,
    /// Reviewers see it in each pull request.
    pub reason: Option<String>,
}

/// The resources in Git that have all of this.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Select {
    /// Its id, kind, plural or alias.
    #[serde(default)]
    #[schema(required = true, example = "valkeycache")]
    pub product: String,
    pub namespace: Option<String>,
    pub owner: Option<String>,
    /// All of them unless said otherwise.
    pub control_plane: Option<String>,
    /// CEL over `object`, which has its defaults: `object.spec.size == 'small'`.
    #[serde(rename = "where")]
    pub condition: Option<String>,
}

fn usual_waves() -> Vec<u32> {
    vec![1, 5, 25]
}

impl Brief {
    pub const MOST_RESOURCES: usize = 1000;
    /// In bytes of JSON. The change is repeated for each resource of a pull request.
    const LARGEST: usize = 16 << 10;

    /// Those that can be told without the inventory.
    pub fn faults(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut require = |holds: bool, field: FieldPath, code, message: &str| {
            faults.extend((!holds).then(|| Fault::new(field, code, message)));
        };
        require(
            !self.select.product.is_empty(),
            "select.product".into(),
            Code::Required,
            "is required",
        );
        let has_change = self.spec.as_ref().is_some_and(|it| !it.is_empty())
            || self.patch.as_ref().is_some_and(|it| !it.is_empty());
        require(has_change, "spec".into(), Code::Required, "is required, unless there is a patch");
        require(!self.waves.is_empty(), "waves".into(), Code::Required, "needs at least one size");
        if let Some(index) = self.waves.iter().position(|size| *size == 0) {
            require(
                false,
                FieldPath::from("waves").index(index),
                Code::OutOfRange,
                "must be at least 1",
            );
        }
        let is_small = json!(self).to_string().len() <= Self::LARGEST;
        require(
            is_small,
            FieldPath::root(),
            Code::TooLarge,
            "a campaign's body may have at most 16 KiB",
        );
        faults
    }

    /// The wave of each resource in turn, from 1.
    pub(super) fn wave_numbers(&self) -> impl Iterator<Item = u32> {
        let sizes = self.waves.iter().chain(self.waves.last().into_iter().cycle());
        sizes.zip(1..).flat_map(|(size, wave)| std::iter::repeat_n(wave, *size as usize))
    }

    /// As a request body has it.
    pub fn change_for(&self, id: &ResourceId) -> Value {
        let mut change = json!(id);
        (change["action"], change["spec"], change["patch"]) =
            (json!("update"), json!(self.spec), json!(self.patch));
        change
    }
}

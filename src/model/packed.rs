//! JSON that is kept for long and seldom read.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// As text, an object takes about a tenth of the memory of its [`Value`].
#[derive(Debug, PartialEq, Eq)]
pub struct Packed(Box<str>);

impl Packed {
    pub fn of(value: &impl Serialize) -> Self {
        Self(serde_json::to_string(value).unwrap_or_default().as_str().into())
    }

    pub fn unpack(&self) -> Value {
        self.unpack_as().unwrap_or_default()
    }

    /// None if something else was packed.
    pub fn unpack_as<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(&self.0).ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Packed;

    #[test]
    fn the_order_of_keys_and_the_kind_of_each_number_come_back() {
        let object = json!({"z": [1, 1.0, 0.1, u64::MAX, i64::MIN], "a": {"\0\"é": null}});
        assert_eq!(Packed::of(&object).unpack().to_string(), object.to_string());
    }
}

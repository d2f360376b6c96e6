//! Path templates such as `regions/{region}/{kind}-{name}.yaml`.

use serde::Deserialize;
use serde_json::Value;

use crate::manifest::KUSTOMIZATION_FILES;
use crate::model::{Code, ControlPlaneId, Fault, FieldPath, ResourceId};

/// No namespace can be called this, since none begins with an underscore.
const CLUSTER_FOLDER: &str = "_cluster";
/// The longest file name that a checkout can hold.
const LONGEST_SEGMENT: usize = 255;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct PathTemplate(Vec<Piece>);

#[derive(Debug, Clone, PartialEq)]
enum Piece {
    Text(String),
    ControlPlane,
    Product,
    Kind,
    Namespace,
    Name,
    Region,
    Field(FieldPath),
}

pub struct PathValues<'a> {
    pub resource: &'a ResourceId,
    /// The manifest, with defaults applied.
    pub object: &'a Value,
    pub region_field: Option<&'a FieldPath>,
}

impl PathTemplate {
    pub fn render(&self, values: &PathValues) -> Result<String, Fault> {
        let resource = values.resource;
        let mut path = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => path += text,
                Piece::ControlPlane => path += &resource.control_plane,
                Piece::Product => path += &resource.product,
                Piece::Kind => path += resource.kind(),
                Piece::Namespace => path += resource.namespace.as_deref().unwrap_or(CLUSTER_FOLDER),
                Piece::Name => path += &segment(&"metadata.name".into(), values.object)?,
                Piece::Region => match values.region_field {
                    Some(field) => path += &segment(field, values.object)?,
                    None => path += "global",
                },
                Piece::Field(field) => path += &segment(field, values.object)?,
            }
        }
        let unusable = |why: &str| {
            Fault::new("metadata.name", Code::UnusablePath, format!("makes a file name {why}"))
        };
        if path.split('/').any(|segment| segment.len() > LONGEST_SEGMENT) {
            return Err(unusable("longer than 255 characters"));
        }
        match path.rsplit('/').next() {
            Some(name) if KUSTOMIZATION_FILES.contains(&name) => {
                Err(unusable("that Kustomize reserves"))
            }
            _ => Ok(path),
        }
    }

    /// Whether the operator has left it as it comes.
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// The folder that all of a control plane's paths begin with: empty, or ending in a slash.
    pub fn fixed_folder(&self, control_plane: &ControlPlaneId) -> String {
        let fixed = self.0.iter().map_while(|piece| match piece {
            Piece::Text(text) => Some(text.as_str()),
            Piece::ControlPlane => Some(control_plane),
            _ => None,
        });
        let mut folder: String = fixed.collect();
        folder.truncate(folder.rfind('/').map_or(0, |slash| slash + 1));
        folder
    }
}

/// A value that can neither leave its folder nor hide a file.
fn segment(field: &FieldPath, object: &Value) -> Result<String, Fault> {
    let text = match field.find(object) {
        Some(Value::String(text)) => text.clone(),
        Some(scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string(),
        _ => {
            let message = "is required here, because it decides which file the manifest goes in";
            return Err(Fault::new(field.clone(), Code::Required, message));
        }
    };
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(is_portable) {
        return Ok(text);
    }
    Err(Fault::new(field.clone(), Code::UnusablePath, "cannot be part of a file's path")
        .with_hint("begin with a letter or digit, and use only those, '-', '_' and '.'"))
}

fn is_portable(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.')
}

impl TryFrom<String> for PathTemplate {
    type Error = String;

    fn try_from(template: String) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut rest = template.as_str();
        while let Some((text, opened)) = rest.split_once('{') {
            let (variable, after) = opened.split_once('}').ok_or("has a { that is not closed")?;
            pieces.extend([Piece::Text(text.to_owned()), parse_variable(variable)?]);
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));

        let sample = pieces.iter().map(|it| if let Piece::Text(text) = it { text } else { "x" });
        let sample: String = sample.collect();
        let is_plain =
            |it: &str| !it.is_empty() && !it.starts_with('.') && it.chars().all(is_portable);
        if !sample.split('/').all(is_plain) {
            return Err("must be a relative path of letters, digits, '-', '_' and '.', with no \
                        part that is empty or begins with a dot"
                .to_owned());
        }
        if !pieces.contains(&Piece::Name) || !(rest.ends_with(".yaml") || rest.ends_with(".yml")) {
            return Err("must hold {name} and end in .yaml or .yml".to_owned());
        }
        Ok(Self(pieces))
    }
}

fn parse_variable(variable: &str) -> Result<Piece, String> {
    Ok(match (variable, variable.split_once('.')) {
        ("controlPlane", _) => Piece::ControlPlane,
        ("product", _) => Piece::Product,
        ("kind", _) => Piece::Kind,
        ("namespace", _) => Piece::Namespace,
        ("name", _) => Piece::Name,
        ("region", _) => Piece::Region,
        (_, Some(("spec", _))) => Piece::Field(variable.into()),
        (_, Some(("labels", key))) => Piece::Field(FieldPath::from("metadata.labels").key(key)),
        _ => {
            return Err(format!(
                "{{{variable}}} is none of controlPlane, product, kind, namespace, name, region, \
                 spec.FIELD and labels.KEY"
            ));
        }
    })
}

impl Default for PathTemplate {
    /// `claims/{namespace}/{kind}-{name}.yaml`
    fn default() -> Self {
        let text = |text: &str| Piece::Text(text.to_owned());
        let pieces = [text("claims/"), Piece::Namespace, text("/"), Piece::Kind, text("-")];
        Self(pieces.into_iter().chain([Piece::Name, text(".yaml")]).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(template: &str, name: &str, spec: &Value) -> Result<String, Fault> {
        let resource =
            ResourceId::from_segments(&"prod".into(), &"cache.example.com".into(), "-", name);
        let metadata = json!({"name": name, "labels": {"example.com/tier": "gold"}});
        PathTemplate::try_from(template.to_owned()).unwrap().render(&PathValues {
            resource: &resource,
            object: &json!({"metadata": metadata, "spec": spec}),
            region_field: Some(&"spec.location".into()),
        })
    }

    #[test]
    fn fields_and_labels_fill_a_path() {
        let template =
            "{region}/{labels.example.com/tier}/{spec.disk.size}/{namespace}/{kind}-{name}.yaml";
        let spec = json!({"location": "eu-west-1", "disk": {"size": 20}});
        assert_eq!(
            render(template, "a", &spec).unwrap(),
            "eu-west-1/gold/20/_cluster/cache-a.yaml"
        );
    }

    #[test]
    fn a_value_never_leaves_its_folder() {
        for value in ["..", "../x", "a/b", "a\\b", "/etc", ".git", "", "git~1", "a b", "a\nb", "é"]
        {
            let fault =
                render("r/{region}/{name}.yaml", "a", &json!({"location": value})).unwrap_err();
            assert_eq!(
                (fault.field.to_string().as_str(), fault.code),
                ("spec.location", Code::UnusablePath)
            );
        }
    }

    #[test]
    fn a_name_cannot_pose_as_a_kustomization() {
        assert_eq!(
            render("{name}.yaml", "kustomization", &json!({})).unwrap_err().code,
            Code::UnusablePath
        );
    }

    #[test]
    fn an_unsafe_or_incomplete_template_is_refused() {
        for template in
            ["../{name}.yaml", "/{name}.yaml", "a.yaml", "{name}.txt", "{nme}.yaml", "{name.yaml"]
        {
            assert!(PathTemplate::try_from(template.to_owned()).is_err(), "{template}");
        }
    }
}

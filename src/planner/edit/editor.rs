//! Edits of a tree's files that keep every other byte.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::{Value, json};

use super::conflict::conflict;
use crate::delivery::{File, Kustomization, Role, Tree, path, references};
use crate::git::Changes;
use crate::manifest::{self, EditError};
use crate::model::{Code, Problem};

/// Git has no empty folders, and neither Argo CD nor Flux prunes a path that is missing.
pub const PLACEHOLDER: &str = ".gitkeep";

/// New texts by path, with none for a file that is deleted.
pub type Files = BTreeMap<String, Option<String>>;

pub fn changes(files: &Files) -> Changes {
    let parse = |(path, text): (&String, &Option<String>)| {
        (path.clone(), text.clone().map(|it| File::new(path, it.into_bytes())))
    };
    Changes { files: files.iter().map(parse).collect(), is_whole: false }
}

pub struct Editor<'a> {
    pub tree: &'a Tree,
    pub files: Files,
}

impl<'a> Editor<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, files: Files::new() }
    }

    pub fn write(&mut self, file: &str, object: &Value) {
        self.files.insert(file.to_owned(), Some(manifest::write(object)));
    }

    /// Changes the document that equals `old`.
    pub fn edit(&mut self, file: &str, old: &Value, new: &Value) -> Result<(), Problem> {
        let edited =
            manifest::edit(self.text(file)?, old, new).map_err(|error| uneditable(file, error))?;
        self.files.insert(file.to_owned(), Some(edited));
        Ok(())
    }

    /// Changes a file that holds one document, or none yet.
    pub fn edit_whole(
        &mut self,
        file: &str,
        change: impl FnOnce(&mut Value),
    ) -> Result<(), Problem> {
        let edited =
            edited_whole(self.text(file)?, change).map_err(|error| uneditable(file, error))?;
        self.files.insert(file.to_owned(), Some(edited));
        Ok(())
    }

    /// Takes a document out. The last one takes the file with it, and the file's place in every
    /// kustomization, since one that is missing fails the whole build.
    pub fn remove(&mut self, file: &str, old: &Value) -> Result<(), Problem> {
        let rest =
            manifest::remove(self.text(file)?, old).map_err(|error| uneditable(file, error))?;
        if rest.is_some() {
            self.files.insert(file.to_owned(), rest);
            return Ok(());
        }
        let tree = self.tree;
        if let Some(broken) = path::ancestors(file)
            .filter_map(|it| tree.kustomization(it))
            .find(|it| it.fault.is_some())
        {
            return Err(uneditable(&broken.path, "it does not parse, and may list the file"));
        }
        self.files.insert(file.to_owned(), None);
        let folder = path::parent(file);
        if tree.referrers(file).next().is_none()
            && !folder.is_empty()
            && tree.below(folder).all(|it| it == file)
        {
            self.files.insert(path::child(folder, PLACEHOLDER), Some(String::new()));
        }
        tree.referrers(file).try_for_each(|(referrer, _)| self.unlist(referrer, file))
    }

    fn unlist(&mut self, referrer: &Kustomization, file: &str) -> Result<(), Problem> {
        self.edit_whole(&referrer.path, |object| {
            let entries = references(object)
                .into_iter()
                .filter(|it| it.path_from(referrer.folder()).as_deref() == Some(file));
            let entries: Vec<_> = entries.map(|it| (it.pointer, it.role)).collect();
            for (pointer, role) in entries.into_iter().rev() {
                let mut steps = pointer.split('/').skip(1);
                if let Some((key, Ok(index))) = steps.next().zip(steps.next().map(str::parse)) {
                    remove_item(object, key, index, role != Role::Resource);
                }
            }
        })
    }

    /// Adds a file or folder to a kustomization's resources.
    pub fn list(&mut self, lister: &Kustomization, listed: &str) -> Result<(), Problem> {
        let entry = path::relative(lister.folder(), listed);
        self.edit_whole(&lister.path, |object| {
            let mut entries = object["resources"].as_array().cloned().unwrap_or_default();
            // A sorted list stays sorted, which also spares most pull requests a conflict.
            let position = match entries.is_sorted_by_key(Value::as_str) {
                true => entries.partition_point(|it| it.as_str() < Some(&entry)),
                false => entries.len(),
            };
            entries.insert(position, entry.into());
            json_patch::merge(object, &json!({"resources": entries}));
        })
    }

    fn text(&self, file: &str) -> Result<&str, Problem> {
        let text = self.files.get(file).map_or_else(|| self.tree.text(file), Option::as_deref);
        text.ok_or_else(|| uneditable(file, "it is no plain YAML or JSON file in UTF-8"))
    }
}

/// With `tidily`, a list goes with its last item.
pub fn remove_item(object: &mut Value, key: &str, index: usize, tidily: bool) {
    let Some(fields) = object.as_object_mut() else { return };
    let Some(list) =
        fields.get_mut(key).and_then(Value::as_array_mut).filter(|it| index < it.len())
    else {
        return;
    };
    list.remove(index);
    if tidily && list.is_empty() {
        fields.shift_remove(key);
    }
}

/// Changes YAML text that holds one document, or none yet.
pub fn edited_whole(text: &str, change: impl FnOnce(&mut Value)) -> Result<String, String> {
    let documents =
        manifest::read(text.as_bytes()).map_err(|error| EditError::from(error).to_string())?;
    let mut new = documents.first().map_or(json!({}), |it| it.object.clone());
    change(&mut new);
    match &documents[..] {
        [] if text.is_empty() || text.ends_with('\n') => {
            Ok(format!("{text}{}", manifest::write(&new)))
        }
        [] => Ok(format!("{text}\n{}", manifest::write(&new))),
        [only] => manifest::edit(text, &only.object, &new).map_err(|error| error.to_string()),
        _ => Err("it holds more than one document".to_owned()),
    }
}

pub fn uneditable(file: &str, why: impl Display) -> Problem {
    conflict(Code::UneditableFile, format!("{file} cannot be edited safely: {why}"))
}

//! Reads the crate's modules, and the paths that each one mentions. Test code is left out.
//!
//! This goes by syntax, so it does not see a method call on a type that the file never names.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, ItemMod, Meta, Token, UseTree};

/// The segments of a path. A module's own path starts below `crate`.
pub type Segments = Vec<String>;

type Reader<'a> = &'a dyn Fn(&str) -> Option<String>;

pub struct Tree {
    pub modules: BTreeMap<Segments, Module>,
}

#[derive(Default)]
pub struct Module {
    pub file: String,
    /// The module that the file is. It differs from this one for a `mod name { … }`.
    pub file_module: Segments,
    /// Whether it does more than declare and re-export.
    pub has_code: bool,
    pub defined: BTreeSet<String>,
    /// What `use` brings in, by the name that it has here.
    pub used: BTreeMap<String, Segments>,
    pub globs: Vec<Segments>,
    /// Every path in a `use` or in code. That of a glob ends in `*`.
    pub mentioned: BTreeSet<Segments>,
}

impl Tree {
    /// Follows the `mod` declarations from `src/lib.rs`.
    pub fn read(reader: Reader) -> Self {
        let mut tree = Self { modules: BTreeMap::new() };
        tree.add_file(reader, &[], &["src/lib.rs".to_owned()]);
        tree
    }

    fn add_file(&mut self, reader: Reader, path: &[String], candidates: &[String]) {
        let found = candidates.iter().find_map(|file| Some((file, reader(file)?)));
        let (file, text) = found.unwrap_or_else(|| panic!("none of {candidates:?} can be read"));
        let syntax = syn::parse_file(&text).unwrap_or_else(|error| panic!("{file}: {error}"));
        if !is_for_tests(&syntax.attrs) {
            self.add(reader, path, (file, path), &syntax.items);
        }
    }

    fn add(&mut self, reader: Reader, path: &[String], file: (&str, &[String]), items: &[Item]) {
        let mut module =
            Module { file: file.0.to_owned(), file_module: file.1.to_vec(), ..Module::default() };
        for item in items.iter().filter(|item| !is_for_tests(describe(item).0)) {
            if let Item::Mod(ItemMod { ident, content, .. }) = item {
                let child = [path, &[ident.to_string()]].concat();
                let stem = format!("src/{}", child.join("/"));
                let candidates = [format!("{stem}.rs"), format!("{stem}/mod.rs")];
                match content {
                    Some((_, items)) => self.add(reader, &child, file, items),
                    None => self.add_file(reader, &child, &candidates),
                }
            } else {
                module.has_code |= !matches!(item, Item::Use(_));
                module.defined.extend(describe(item).1.map(ToString::to_string));
                module.visit_item(item);
            }
        }
        self.modules.insert(path.to_vec(), module);
    }
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |last: &dyn ToString| [prefix, &[last.to_string()]].concat();
        let (name, alias) = match tree {
            UseTree::Path(it) => return self.add_use(&with(&it.ident), &it.tree),
            UseTree::Group(it) => return it.items.iter().for_each(|it| self.add_use(prefix, it)),
            UseTree::Glob(_) => {
                self.globs.push(prefix.to_vec());
                self.mentioned.insert(with(&"*"));
                return;
            }
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        let path = if name == "self" { prefix.to_vec() } else { with(name) };
        if let Some(name) = alias.or_else(|| path.last().cloned()) {
            self.used.entry(name).or_insert_with(|| path.clone());
        }
        self.mentioned.insert(path);
    }

    /// Finds the paths in the arguments of a macro or an attribute, which have no known grammar.
    fn scan(&mut self, tokens: TokenStream, in_attribute: bool) {
        let (mut path, mut colons) = (Segments::new(), 0);
        for token in tokens {
            let continues = match &token {
                TokenTree::Punct(it) => it.as_char() == ':',
                TokenTree::Ident(_) => colons == 2,
                _ => false,
            };
            if !continues {
                self.mention(std::mem::take(&mut path));
            }
            colons = if continues && matches!(token, TokenTree::Punct(_)) { colons + 1 } else { 0 };
            match token {
                TokenTree::Ident(it) => path.push(it.to_string()),
                TokenTree::Group(it) => self.scan(it.stream(), in_attribute),
                // As in `#[serde(with = "crate::model::time")]`.
                TokenTree::Literal(it) if in_attribute => {
                    if let Ok(path) = syn::parse_str(it.to_string().trim_matches('"')) {
                        self.visit_path(&path);
                    }
                }
                _ => {}
            }
        }
        self.mention(path);
    }

    fn mention(&mut self, path: Segments) {
        // A lone word in lower case is most often a variable.
        let is_capitalized = |name: &String| name.starts_with(char::is_uppercase);
        if path.len() > 1 || path.first().is_some_and(is_capitalized) {
            self.mentioned.insert(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            _ if is_for_tests(describe(item).0) => {}
            Item::Use(it) if it.leading_colon.is_none() => self.add_use(&[], &it.tree),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        match item {
            ImplItem::Fn(it) if is_for_tests(&it.attrs) => {}
            ImplItem::Const(it) if is_for_tests(&it.attrs) => {}
            _ => visit::visit_impl_item(self, item),
        }
    }

    fn visit_field(&mut self, field: &syn::Field) {
        if !is_for_tests(&field.attrs) {
            visit::visit_field(self, field);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.mention(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone(), false);
    }

    fn visit_meta_list(&mut self, list: &syn::MetaList) {
        self.scan(list.tokens.clone(), true);
    }

    /// The path in `pub(in crate::api)` is no import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

/// An item's attributes, and the name that it defines.
fn describe(item: &Item) -> (&[Attribute], Option<&syn::Ident>) {
    match item {
        Item::Const(it) => (&it.attrs, Some(&it.ident)),
        Item::Enum(it) => (&it.attrs, Some(&it.ident)),
        Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
        Item::Impl(it) => (&it.attrs, None),
        Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
        Item::Mod(it) => (&it.attrs, None),
        Item::Static(it) => (&it.attrs, Some(&it.ident)),
        Item::Struct(it) => (&it.attrs, Some(&it.ident)),
        Item::Trait(it) => (&it.attrs, Some(&it.ident)),
        Item::Type(it) => (&it.attrs, Some(&it.ident)),
        Item::Use(it) => (&it.attrs, None),
        _ => (&[], None),
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    fn requires_test(condition: &Meta) -> bool {
        match condition {
            Meta::List(list) if list.path.is_ident("cfg") || list.path.is_ident("all") => list
                .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
                .is_ok_and(|parts| parts.iter().any(requires_test)),
            _ => condition.path().is_ident("test"),
        }
    }
    attributes.iter().any(|attribute| requires_test(&attribute.meta))
}

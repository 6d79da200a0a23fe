//! Moves what declarations share into functions.

use std::collections::{BTreeMap, BTreeSet};

use argosmith_model::{Shape, Value};

use super::config::{Declaration, function};
use crate::workspace::rust::{Block, Expr, Field};

/// Fields that say which declaration it is, and so are never shared.
const OWN_FIELDS: [&str; 6] = [
    "name",
    "app_name",
    "release_name",
    "source",
    "sources",
    "allow",
];

/// How many lines a prototype for only some declarations must save.
const WORTH: usize = 12;

/// Moves into `standard()` what all declarations share, and into prototypes built on it what
/// families of them do, if `by_family`.
pub fn lift_prototypes(declarations: &mut [Declaration], by_family: bool) -> String {
    let mut members = Vec::from_iter(declarations.iter_mut());
    members.iter_mut().for_each(|it| split_patch(&mut it.block));
    let mut lifted = Lifted::default();
    let shared = [agreed(&members), common(&members)].concat();
    lifted.add(&mut members, shared, "standard".to_owned());
    if by_family {
        lifted.add_families(members);
    }
    (declarations.iter_mut()).for_each(|it| join_patch(&mut it.block));
    lifted.text
}

#[derive(Default)]
struct Lifted {
    text: String,
    names: Vec<String>,
}

impl Lifted {
    fn add(&mut self, members: &mut [&mut Declaration], shared: Vec<Field>, name: String) {
        let ([first, _, ..], false) = (&*members, shared.is_empty()) else {
            return;
        };
        let mut block = Block::new(first.block.name);
        block.base = first.block.base.clone();
        for field in shared {
            if !block.fields.contains(&field) {
                block.fields.push(field);
            }
        }
        for member in members.iter_mut() {
            member.block.fields.retain(|it| !block.fields.contains(it));
            member.block.base = Some(format!("{name}()"));
        }
        join_patch(&mut block);
        let head = match name.as_str() {
            "standard" => {
                "/// What they share. It has no `#[declare]`, so it deploys nothing by itself.\npub "
                    .to_owned()
            }
            _ => format!("/// What {} of them share.\npub ", members.len()),
        };
        self.text += &function(&head, &name, block);
        self.names.push(name);
    }

    fn add_families(&mut self, mut rest: Vec<&mut Declaration>) {
        while let Some(field) = family_trait(&rest) {
            let mut family: Vec<_>;
            (family, rest) = (rest.into_iter()).partition(|it| it.block.fields.contains(&field));
            let (shared, name) = (common(&family), self.name_for(&family));
            self.add(&mut family, shared, name);
            self.add_families(family);
        }
    }

    /// After the words that start the name of each.
    fn name_for(&self, family: &[&mut Declaration]) -> String {
        let is_shared = |(at, word): &(usize, &str)| {
            (family.iter()).all(|it| it.function.split('_').nth(*at) == Some(word))
        };
        let words = family[0].function.split('_').enumerate();
        let words: String = (words.take_while(is_shared))
            .map(|(_, word)| format!("_{word}"))
            .collect();
        let stem = format!("standard{words}");
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut names = [stem.clone()].into_iter().chain(numbered);
        let is_free = |it: &String| !self.names.contains(it) && it != "standard";
        // `lift_blocks` has the names that start so.
        (names.find(is_free).unwrap_or_default()).replace("standard_sync", "standard_for_sync")
    }
}

fn shareable(block: &Block) -> impl Iterator<Item = &Field> {
    let is_ordered = |it: &Field| matches!(&it.value, Expr::Block(patch) if patch.base.is_some());
    (block.fields.iter()).filter(move |it| !OWN_FIELDS.contains(&it.name) && !is_ordered(it))
}

/// The fields that all have alike.
fn common(members: &[&mut Declaration]) -> Vec<Field> {
    let first = members.iter().take(1).flat_map(|it| shareable(&it.block));
    let all_have = |field: &&Field| members.iter().all(|it| it.block.fields.contains(field));
    first.filter(all_have).cloned().collect()
}

/// Where each has a field and its own value would replace the prototype's whole, it is enough that
/// most of them agree.
fn agreed(members: &[&mut Declaration]) -> Vec<Field> {
    let mut shared = Vec::new();
    let Some(first) = members.first() else {
        return shared;
    };
    for name in shareable(&first.block).map(|it| it.name) {
        let all: Option<Vec<_>> = members.iter().map(|it| it.block.get(name)).collect();
        let Some(all) = all.filter(|_| name != "patch") else {
            continue;
        };
        let mut votes = BTreeMap::new();
        for field in &all {
            votes.entry(printed(field)).or_insert((0, *field)).0 += 1;
        }
        let merges = matches!(
            first.block.shape_of(name),
            Some(Shape::Map(..) | Shape::Block(_) | Shape::Values)
        );
        let needed = if merges { all.len() } else { all.len() / 2 + 1 };
        let winner = votes.into_values().find(|(count, _)| *count >= needed);
        shared.extend(winner.map(|(_, field)| field.clone()));
    }
    shared
}

/// The field whose holders share the most, if a prototype for them is worth it.
fn family_trait(members: &[&mut Declaration]) -> Option<Field> {
    let mut holders = BTreeMap::<String, (&Field, BTreeSet<usize>)>::new();
    for (at, member) in members.iter().enumerate() {
        for field in shareable(&member.block) {
            let entry = holders.entry(printed(field));
            entry.or_insert((field, BTreeSet::new())).1.insert(at);
        }
    }
    holders.retain(|_, (_, family)| family.len() > 1);
    let saved = |family: &BTreeSet<usize>| {
        let shared = holders.iter().filter(|(_, it)| it.1.is_superset(family));
        let lines: usize = shared.map(|(text, _)| text.lines().count()).sum();
        lines * (family.len() - 1)
    };
    let savings = holders.values().map(|(field, it)| (saved(it), *field));
    let (saving, field) = savings.max_by_key(|(saving, _)| *saving)?;
    (saving >= WORTH).then(|| field.clone())
}

fn printed(field: &Field) -> String {
    format!("{} = {}", field.name, field.value.print(0, 0))
}

/// Makes a field of each thing that the patch sets, since a prototype's patch adds to its own.
/// Two patches that depend on their order stay whole.
fn split_patch(block: &mut Block) {
    fn parts(value: &Value) -> Vec<Value> {
        let under = |(key, inner): &(argosmith_model::Str, Value)| {
            Vec::from_iter((parts(inner).into_iter()).map(|part| Value::map([(key, part)])))
        };
        match value.entries() {
            [] => vec![value.clone()],
            entries => entries.iter().flat_map(under).collect(),
        }
    }
    let is_plain = |it: &mut Field| {
        it.name == "patch" && matches!(&it.value, Expr::Block(patch) if patch.base.is_none())
    };
    for field in Vec::from_iter(block.fields.extract_if(.., is_plain)) {
        for (target, value) in targets(&field) {
            block
                .fields
                .extend(parts(value).into_iter().map(|part| Field {
                    value: Block::new("patch").with(target, Expr::Values(part)).into(),
                    ..field.clone()
                }));
        }
    }
}

fn join_patch(block: &mut Block) {
    let is_part = |it: &mut Field| {
        it.name == "patch" && matches!(&it.value, Expr::Block(patch) if patch.base.is_none())
    };
    let mut joined = BTreeMap::<_, Value>::new();
    for field in Vec::from_iter(block.fields.extract_if(.., is_part)) {
        for (target, value) in targets(&field) {
            joined.entry(target).or_default().merge(value);
        }
    }
    for (target, value) in joined {
        block.add_patches(target, &[value]);
    }
}

fn targets(patch: &Field) -> Vec<(&'static str, &Value)> {
    let Expr::Block(patch) = &patch.value else {
        return Vec::new();
    };
    let targets = patch.fields.iter().filter_map(|field| match &field.value {
        Expr::Values(value) => Some((field.name, value)),
        _ => None,
    });
    targets.collect()
}

/// Moves each value of `field` that several declarations have into a function.
pub fn lift_blocks(declarations: &mut [Declaration], field: &'static str) -> String {
    let (mut text, mut count) = (String::new(), 0);
    for index in 0..declarations.len() {
        let value = declarations[index]
            .block
            .get(field)
            .map(|it| it.value.clone());
        let Some(Expr::Block(shared)) = value.clone() else {
            continue;
        };
        let has_it =
            |it: &&mut Declaration| it.block.get(field).map(|it| &it.value) == value.as_ref();
        let users: Vec<_> = declarations.iter_mut().filter(has_it).collect();
        if users.len() > 1 && shared.fields.len() > 1 {
            count += 1;
            let number = if count == 1 {
                String::new()
            } else {
                format!("_{count}")
            };
            let name = format!("standard_{field}{number}");
            for user in users {
                user.block.set(field, Expr::code(format!("{name}()")));
            }
            text += &function("", &name, shared);
        }
    }
    text
}

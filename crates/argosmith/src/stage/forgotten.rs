//! Finds the functions that give a whole declaration, lack `#[declare]`, and are used by nothing.
//!
//! rustc would know, but calls no `pub` function unused. So this goes by names, and where a name
//! could mean several functions it counts as a use of each.

use std::collections::{HashMap, HashSet};

use argosmith_model::{KindInfo, Origin, kinds};
use argosmith_rules::Forgotten;
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

use super::modules::Source;

/// A function without `#[declare]`.
struct Function<'a> {
    source: &'a Source,
    module: String,
    name: String,
    has_arguments: bool,
    /// The kind of declaration that its return type names.
    kind: Option<&'static KindInfo>,
    body: TokenStream,
    uses: Vec<Use>,
}

/// A name that may stand for a function.
struct Use {
    name: String,
    /// The module that is written before it, or else the one that it stands in.
    module: String,
}

#[derive(Default)]
struct Config<'a> {
    functions: Vec<Function<'a>>,
    /// The declared functions, as their modules and names.
    declared: HashSet<(String, String)>,
    /// What the declared functions use, and all items that are not functions.
    roots: Vec<Use>,
    by_name: HashMap<String, Vec<usize>>,
}

pub(super) fn find(sources: &[Source]) -> Vec<Forgotten> {
    let mut config = Config::default();
    for source in sources {
        config.read(source, source.module(), &source.tokens);
    }
    let mut used = HashSet::new();
    let mut queue: Vec<&Use> = config.roots.iter().collect();
    // A helper with arguments is never reported, so neither is what it builds on.
    let helpers = config.functions.iter().filter(|it| it.has_arguments);
    queue.extend(helpers.flat_map(|helper| &helper.uses));
    while let Some(one) = queue.pop() {
        for index in config.meant(one).filter(|index| used.insert(*index)) {
            queue.extend(&config.functions[index].uses);
        }
    }
    let unused = (0..config.functions.len()).filter(|index| !used.contains(index));
    let whole: Vec<_> = unused
        .filter(|index| !config.functions[*index].has_arguments)
        .filter(|index| config.is_whole(*index, &mut HashSet::new()))
        .collect();
    // With `#[declare]` on a function, what that function calls is used too.
    let called: HashSet<_> = (whole.iter())
        .flat_map(|&caller| {
            let uses = config.functions[caller].uses.iter();
            let callees = uses.flat_map(|one| config.meant(one));
            callees.filter(move |callee| *callee != caller)
        })
        .collect();
    let outermost = whole.iter().filter(|index| !called.contains(index));
    outermost
        .map(|index| forgotten(&config.functions[*index]))
        .collect()
}

impl<'a> Config<'a> {
    fn read(&mut self, source: &'a Source, module: &str, tokens: &TokenStream) {
        let trees: Vec<_> = tokens.clone().into_iter().collect();
        let ends_item = |tree: &TokenTree| is(tree, ';') || group(tree, Delimiter::Brace).is_some();
        for item in trees.split_inclusive(ends_item) {
            let attributes = attributes(item);
            if attributes.iter().any(|text| text == "cfg(test)") {
                continue;
            }
            let body = item.last().and_then(|last| group(last, Delimiter::Brace));
            let named = |keyword| {
                item.windows(2)
                    .enumerate()
                    .find_map(|(at, pair)| match pair {
                        [TokenTree::Ident(word), TokenTree::Ident(name)] if word == keyword => {
                            Some((at + 2, name.to_string()))
                        }
                        _ => None,
                    })
            };
            match (named("fn"), named("mod"), body) {
                (Some((after, name)), _, Some(body)) => {
                    let uses = uses(&item[after..], module);
                    if !attributes.iter().all(|text| is_inert(text)) {
                        self.declared.insert((module.into(), name));
                        self.roots.extend(uses);
                        continue;
                    }
                    let signature = &item[after..item.len() - 1];
                    let arguments = signature.first();
                    let arguments = arguments.and_then(|tree| group(tree, Delimiter::Parenthesis));
                    let same_name = self.by_name.entry(name.clone()).or_default();
                    same_name.push(self.functions.len());
                    self.functions.push(Function {
                        source,
                        module: module.into(),
                        name,
                        has_arguments: !arguments.is_some_and(|inside| inside.is_empty()),
                        kind: returned(signature),
                        body,
                        uses,
                    });
                }
                (_, Some((_, name)), Some(body)) => self.read(source, &name, &body),
                (_, Some(_), None) => {}
                // An import uses nothing, but under another name a function cannot be followed.
                _ if item.iter().any(|tree| is_word(tree, "use")) => self.renamed(item),
                _ => self.roots.extend(uses(item, module)),
            }
        }
    }

    fn renamed(&mut self, trees: &[TokenTree]) {
        for (index, tree) in trees.iter().enumerate() {
            match tree {
                TokenTree::Group(list) => self.renamed(&Vec::from_iter(list.stream())),
                _ if trees.get(index + 1).is_some_and(|next| is_word(next, "as")) => {
                    self.roots.push(Use {
                        name: tree.to_string(),
                        module: String::new(),
                    });
                }
                _ => {}
            }
        }
    }

    /// The functions that a name can stand for: those of its module, or else all that have it.
    fn meant(&self, one: &Use) -> impl Iterator<Item = usize> {
        let all = self.by_name.get(&one.name).map_or(&[][..], Vec::as_slice);
        let is_near = |index: &usize| self.functions[*index].module == one.module;
        let any_near = all.iter().any(is_near)
            || !all.is_empty() && (self.declared).contains(&(one.module.clone(), one.name.clone()));
        (all.iter().copied()).filter(move |index| !any_near || is_near(index))
    }

    /// Whether a function gives more than a prototype.
    fn is_whole(&self, index: usize, seen: &mut HashSet<usize>) -> bool {
        let function = &self.functions[index];
        let Some(kind) = function.kind.filter(|_| seen.insert(index)) else {
            return false;
        };
        let mut body = Body::default();
        body.read(kind, function.body.clone());
        let callees = function.uses.iter().flat_map(|one| self.meant(one));
        let is_alike = |other: &usize| {
            (self.functions[*other].kind).is_some_and(|other| other.name == kind.name)
        };
        let helpers: Vec<_> = callees.filter(is_alike).collect();
        if !body.calls_macro && helpers.is_empty() {
            // Another crate or the user's own macro makes it, so the name is an argument.
            return body.has_text;
        }
        let sets = |field: &str| body.fields.contains(field);
        let is_named = match kind.field("name") {
            Some(_) => sets("name"),
            None => (kind.fields.iter()).all(|field| !field.required || sets(field.name)),
        };
        is_named || helpers.iter().any(|helper| self.is_whole(*helper, seen))
    }
}

/// What a function's body shows of one kind.
#[derive(Default)]
struct Body {
    calls_macro: bool,
    fields: HashSet<String>,
    has_text: bool,
}

impl Body {
    fn read(&mut self, kind: &KindInfo, tokens: TokenStream) {
        let trees: Vec<_> = tokens.into_iter().collect();
        for (index, tree) in trees.iter().enumerate() {
            match (tree, &trees[..index]) {
                (TokenTree::Group(call), [.., name, bang])
                    if is_word(name, kind.name) && is(bang, '!') =>
                {
                    self.calls_macro = true;
                    let arguments: Vec<_> = call.stream().into_iter().collect();
                    for field in arguments.split(|tree| is(tree, ',')) {
                        let is_unset = matches!(field, [_, _, value] if is_word(value, "unset"));
                        let name = field.first().filter(|_| !is_unset);
                        self.fields.extend(name.map(ToString::to_string));
                    }
                }
                (TokenTree::Group(inner), _) => self.read(kind, inner.stream()),
                (TokenTree::Literal(text), _) => self.has_text |= text.to_string().contains('"'),
                _ => {}
            }
        }
    }
}

/// The text of each attribute of an item, without spaces.
fn attributes(item: &[TokenTree]) -> Vec<String> {
    let outer = item.windows(2).filter(|pair| is(&pair[0], '#'));
    let inside = outer.filter_map(|pair| group(&pair[1], Delimiter::Bracket));
    inside
        .map(|text| text.to_string().replace(' ', ""))
        .collect()
}

/// Whether an attribute neither declares a function, under any name, nor excuses it.
fn is_inert(attribute: &str) -> bool {
    let name = attribute.split(['(', '=', ':']).next().unwrap_or_default();
    match name {
        "allow" | "expect" => !attribute.contains("dead_code") && !attribute.contains("unused"),
        _ => ["doc", "inline", "must_use", "rustfmt", "track_caller"].contains(&name),
    }
}

/// The kind in `() -> Kind` or `() -> Vec<Kind>`.
fn returned(signature: &[TokenTree]) -> Option<&'static KindInfo> {
    let last = signature.iter().rev().find(|tree| !is(tree, '>'))?;
    let mut declared = kinds().into_iter().filter(|kind| kind.declared);
    declared.find(|kind| is_word(last, kind.type_name))
}

/// The names in `trees`, which stand in `module`, but for fields, methods and variables.
fn uses(trees: &[TokenTree], module: &str) -> Vec<Use> {
    fn collect(
        trees: &[TokenTree],
        module: &str,
        found: &mut Vec<(Use, bool)>,
        variables: &mut HashSet<String>,
    ) {
        for (index, tree) in trees.iter().enumerate() {
            let name = match tree {
                TokenTree::Ident(name) => name.to_string(),
                TokenTree::Group(inner) => {
                    collect(&Vec::from_iter(inner.stream()), module, found, variables);
                    continue;
                }
                _ => continue,
            };
            let (before, next) = (&trees[..index], trees.get(index + 1));
            let is_next = |wanted, spacing| matches!(next, Some(TokenTree::Punct(mark)) if mark.as_char() == wanted && mark.spacing() == spacing);
            let binds = |tree| ["let", "for", "mut"].iter().any(|word| is_word(tree, word));
            if before.last().is_some_and(binds) {
                variables.insert(name);
                continue;
            }
            let is_member = match before {
                [.., first, second] if is(first, '.') && is(second, '.') => false,
                _ => before.last().is_some_and(|last| is(last, '.')),
            };
            if is_member
                || is_next('=', Spacing::Alone)
                || is_next(':', Spacing::Joint)
                || next.is_some_and(|next| is(next, '!'))
            {
                continue;
            }
            let written = match before {
                [.., path, first, second] if is(first, ':') && is(second, ':') => Some(path),
                _ => None,
            };
            let is_call = next.is_some_and(|next| group(next, Delimiter::Parenthesis).is_some());
            let module = written.map_or_else(|| module.into(), ToString::to_string);
            found.push((Use { name, module }, is_call || written.is_some()));
        }
    }
    let (mut found, mut variables) = (Vec::new(), HashSet::new());
    collect(trees, module, &mut found, &mut variables);
    found.retain(|(one, is_function)| *is_function || !variables.contains(&one.name));
    found.into_iter().map(|(one, _)| one).collect()
}

fn is(tree: &TokenTree, wanted: char) -> bool {
    matches!(tree, TokenTree::Punct(mark) if mark.as_char() == wanted)
}

fn is_word(tree: &TokenTree, wanted: &str) -> bool {
    matches!(tree, TokenTree::Ident(word) if word == wanted)
}

fn group(tree: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match tree {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

fn forgotten(function: &Function<'_>) -> Forgotten {
    let (name, source) = (&function.name, function.source);
    let start = format!("fn {name}(");
    let line = (1..).zip(source.text.lines());
    let line = line.filter(|(_, text)| !text.trim_start().starts_with("//"));
    let line = line
        .filter(|(_, text)| text.contains(&start))
        .map(|(at, _)| at);
    Forgotten {
        name: name.clone(),
        kind: function.kind.map_or("", |kind| kind.name),
        origin: Origin::NONE.in_file(&source.path, line.min().unwrap_or(0)),
    }
}

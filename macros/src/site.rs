//! Where a token is, in the form that both stages agree on.

use std::cell::RefCell;
use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Literal, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// Whether the config is being compiled as its own build script.
pub fn in_build_stage() -> bool {
    env::var("CARGO_CRATE_NAME").is_ok_and(|name| name.starts_with("build_script_"))
}

/// The package being compiled.
pub fn package() -> String {
    env::var("CARGO_PKG_NAME").unwrap_or_default()
}

/// The folder of the package being compiled.
pub fn package_folder() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
}

/// A stretch of the user's tokens.
pub struct Site {
    /// See `argosmith_model::Origin`.
    pub token: String,
    pub first: Span,
    pub last: Span,
}

impl Site {
    /// The macro call being expanded.
    pub fn call() -> Site {
        Site::at(Span::call_site())
    }

    pub fn at(span: Span) -> Site {
        Site {
            token: token(span).unwrap_or_default(),
            first: span,
            last: span,
        }
    }

    pub fn of(syntax: &impl ToTokens) -> Site {
        let (first, last) = ends(syntax.to_token_stream());
        Site {
            last,
            ..Site::at(first)
        }
    }

    /// What becomes the origin of a value written here. It is one token, because rustc's time on a
    /// large config goes by the number of tokens that we give it.
    pub fn origin(&self) -> Literal {
        Literal::string(&self.token)
    }
}

/// Looks through the invisible group that a user's `macro_rules` puts around `$value`.
fn ends(tokens: TokenStream) -> (Span, Span) {
    let ends_of = |tree: Option<&TokenTree>| match tree {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
            ends(group.stream())
        }
        Some(tree) => (tree.span(), tree.span()),
        None => (Span::call_site(), Span::call_site()),
    };
    let trees: Vec<_> = tokens.into_iter().collect();
    (ends_of(trees.first()).0, ends_of(trees.last()).1)
}

fn token(span: Span) -> Option<String> {
    thread_local! {
        static FILES: RefCell<HashMap<PathBuf, Option<String>>> = RefCell::default();
    }
    let span = span.unwrap();
    let path = span.local_file()?;
    FILES.with_borrow_mut(|files| {
        let file = files
            .entry(path)
            .or_insert_with_key(|path| package_file(path))
            .as_ref()?;
        Some(format!("{file}:{}:{}", span.line(), span.column()))
    })
}

/// Relative, so that the text survives a move of the workspace with its `target`.
fn package_file(path: &Path) -> Option<String> {
    let (file, folder) = (
        path.canonicalize().ok()?,
        package_folder().canonicalize().ok()?,
    );
    let (up, rest) = folder
        .ancestors()
        .enumerate()
        .find_map(|(up, base)| Some((up, file.strip_prefix(base).ok()?)))?;
    let parts: Vec<_> = rest.iter().map(|part| part.to_string_lossy()).collect();
    Some(format!(
        "{}|{}{}",
        package(),
        "../".repeat(up),
        parts.join("/")
    ))
}

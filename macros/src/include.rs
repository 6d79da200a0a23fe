//! The build stage's `include_str!`, which gives the same text in a checkout with CRLF line ends.
//!
//! rustc turns CRLF into LF in a source file, and so in its strings, but not in an included file.

use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Lit, Token};

use crate::parse::bare;

pub fn expand(input: TokenStream) -> TokenStream {
    let included = quote!(::core::include_str!(#input));
    let empty =
        || env::vars_os().find(|(name, value)| value.is_empty() && is_cargos(name.to_str()));
    match with_crlf(input).and_then(|text| Some((text, empty()?.0.into_string().ok()?))) {
        // This is a literal, as `concat!` and `#[doc]` need. rustc must still read the file, for
        // Cargo to watch it, so it becomes the unused error message of an `env!` that adds nothing.
        Some((text, empty)) => {
            let text = text.replace("\r\n", "\n");
            quote!(::core::concat!(#text, ::core::env!(#empty, #included)))
        }
        None => included,
    }
}

/// Cargo sets these for each key that a manifest can have, and leaves most of them empty.
fn is_cargos(variable: Option<&str>) -> bool {
    variable.is_some_and(|name| name.starts_with("CARGO_PKG_"))
}

/// The text of the named file, if it has CRLF line ends.
fn with_crlf(input: TokenStream) -> Option<String> {
    let path = arguments(input)?.into_iter().next()?;
    let beside = path.span().unwrap().local_file()?;
    let text = fs::read_to_string(beside.parent()?.join(evaluate(&path)?)).ok()?;
    text.contains("\r\n").then_some(text)
}

fn arguments(input: TokenStream) -> Option<Punctuated<Expr, Token![,]>> {
    Punctuated::parse_terminated.parse2(input).ok()
}

fn evaluate(path: &Expr) -> Option<String> {
    match bare(path) {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text.value()),
        Expr::Macro(call) => {
            let arguments = arguments(call.mac.tokens.clone())?;
            match call.mac.path.segments.last()?.ident.to_string().as_str() {
                "concat" => arguments.iter().map(evaluate).collect(),
                "env" => env::var(evaluate(arguments.first()?)?).ok(),
                _ => None,
            }
        }
        _ => None,
    }
}

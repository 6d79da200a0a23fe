//! Refuses a string that `cargo fmt` would change.
//!
//! rustfmt cannot parse a map of `values!`, nor any call in braces. It shifts the lines of such a
//! call as text, and takes some lines of a string for code. No stable setting turns that off, and a
//! macro cannot tell afterwards which spaces were meant.

use argosmith_model::shifts_with_its_call;
use proc_macro2::{Span, TokenStream, TokenTree};

use crate::findings::Raised;
use crate::site::{Site, in_build_stage};

const MESSAGE: &str = "`cargo fmt` would change the spaces in this string, and so what is deployed\n\
    help: move it to a `const` outside the macro, or write its line breaks as `\\n`";

/// Checks the call being expanded. `is_rust` says whether rustfmt can parse its arguments.
pub fn check(input: &TokenStream, is_rust: impl FnOnce() -> bool, raised: &mut Raised) {
    if in_build_stage() {
        return;
    }
    let call = Span::call_site().source_text().unwrap_or_default();
    let Some((_, last_line)) = call.rsplit_once('\n') else {
        return;
    };
    let only_closes = last_line.trim().chars().all(|c| ")]}".contains(c));
    if call.ends_with('}') || only_closes && !is_rust() {
        refuse_strings(input.clone(), raised);
    }
}

fn refuse_strings(tokens: TokenStream, raised: &mut Raised) {
    for tree in tokens {
        match tree {
            TokenTree::Group(group) => refuse_strings(group.stream(), raised),
            TokenTree::Literal(text) if shifts_with_its_call(&text.to_string()) => {
                raised.error(MESSAGE, &Site::at(text.span()));
            }
            _ => {}
        }
    }
}

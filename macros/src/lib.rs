//! The macros of Argosmith. Use them through the `argosmith` crate.

mod declare;
mod expand;
mod findings;
mod formatting;
mod include;
mod literal;
mod mount;
mod parse;
mod site;
mod values;

use proc_macro::TokenStream;

include!(concat!(env!("OUT_DIR"), "/kinds.rs"));

/// Free-form data, written like JSON: `values!({ "replicas": 2, "image": { "tag": TAG } })`.
///
/// A value is `null`, a `{ map }`, a `[list]`, or any Rust expression that serde can serialize. A
/// key is a string, a bare word, or an expression in parentheses.
#[proc_macro]
pub fn values(input: TokenStream) -> TokenStream {
    values::expand(input.into()).into()
}

/// Adds what a function returns to the fleet: one declaration, or a `Vec` of them.
///
/// The function takes no arguments and runs once. Other declarations refer to it by calling it.
#[proc_macro_attribute]
pub fn declare(arguments: TokenStream, function: TokenStream) -> TokenStream {
    declare::expand(arguments.into(), function.into()).into()
}

/// The whole of a config's `build.rs`: it runs the declarations and checks the fleet.
#[proc_macro]
pub fn build(_: TokenStream) -> TokenStream {
    mount::build().into()
}

/// Ends a config's `lib.rs`: it makes sure that no finding is lost.
#[proc_macro]
pub fn fleet(_: TokenStream) -> TokenStream {
    if site::in_build_stage() {
        mount::proxies()
    } else {
        findings::remaining()
    }
    .into()
}

/// What `include_str!` stands for in the build stage.
#[doc(hidden)]
#[proc_macro]
pub fn __include_text(input: TokenStream) -> TokenStream {
    include::expand(input.into()).into()
}

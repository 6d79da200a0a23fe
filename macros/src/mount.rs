//! Makes the config's own sources a part of its build script.
//!
//! Values and type errors must keep their real positions, so rustc itself has to read `lib.rs`.
//! `include!` does that, but refuses a file with `//!` or `#![…]`. Such a file becomes a module
//! instead, and proxies let `crate::` reach what is private to it.

use std::fs;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, File, FnArg, Item, Visibility};

use crate::site::package_folder;

/// `None` if it does not parse, which rustc then reports better than we could.
fn library() -> Option<File> {
    syn::parse_file(&fs::read_to_string(package_folder().join("src/lib.rs")).ok()?).ok()
}

/// The expansion of `build!()`.
pub fn build() -> TokenStream {
    let library = library();
    let calls_fleet = |item: &Item| matches!(item, Item::Macro(call) if call.mac.path.segments.last().is_some_and(|last| last.ident == "fleet"));
    let mounted = match library {
        Some(library) if !library.items.iter().any(calls_fleet) => {
            let message = "src/lib.rs does not call `argosmith::fleet!()`, so a finding could be lost\nhelp: add `argosmith::fleet!();` as its last line";
            Error::new(Span::call_site(), message).to_compile_error()
        }
        Some(library) if library.attrs.is_empty() => quote!(include!("src/lib.rs");),
        _ => quote! {
            // A library's unused items are public, and must not fail its `#![deny(warnings)]` here.
            #[allow(unused)]
            #[path = "src/lib.rs"]
            mod config;
            use config::{__proxies::*, *};
        },
    };
    quote! {
        macro_rules! include_str {
            ($($path:tt)*) => { ::argosmith::prelude::__include_text!($($path)*) };
        }
        #mounted
        fn main() -> ::std::process::ExitCode {
            ::argosmith::__private::run(env!("CARGO_PKG_NAME"))
        }
    }
}

/// The expansion of `fleet!()` in the build stage.
pub fn proxies() -> TokenStream {
    let Some(library) = library().filter(|library| !library.attrs.is_empty()) else {
        return TokenStream::new();
    };
    let proxies = library.items.iter().filter_map(proxy);
    quote!(pub(crate) mod __proxies { use super::*; #(#proxies)* })
}

/// A visible stand-in for a private module, constant or plain function.
fn proxy(item: &Item) -> Option<TokenStream> {
    let (attrs, vis, proxy) = match item {
        Item::Mod(module) => {
            let name = &module.ident;
            (
                &module.attrs,
                &module.vis,
                quote!(mod #name { pub(crate) use super::super::#name::*; }),
            )
        }
        Item::Const(constant) if constant.ident != "_" => {
            let (name, type_) = (&constant.ident, &constant.ty);
            (
                &constant.attrs,
                &constant.vis,
                quote!(const #name: #type_ = super::#name;),
            )
        }
        Item::Fn(function) => {
            let (name, output) = (&function.sig.ident, &function.sig.output);
            let words = function.sig.to_token_stream().to_string();
            if !function.sig.generics.params.is_empty()
                || words
                    .split(|c: char| !c.is_alphanumeric())
                    .any(|word| word == "impl" || word == "async")
            {
                return None;
            }
            let inputs = function.sig.inputs.iter().filter_map(|input| match input {
                FnArg::Typed(input) => Some(&input.ty),
                FnArg::Receiver(_) => None,
            });
            (
                &function.attrs,
                &function.vis,
                quote!(const #name: fn(#(#inputs),*) #output = super::#name;),
            )
        }
        _ => return None,
    };
    let conditions = attrs
        .iter()
        .filter(|attribute| attribute.path().is_ident("cfg"));
    matches!(vis, Visibility::Inherited).then(|| quote!(#(#conditions)* pub(crate) #proxy))
}

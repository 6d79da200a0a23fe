//! `values!`: JSON-like data in which every node has its own origin.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, LitStr, Result, Token, braced, bracketed, parenthesized, token};

use crate::findings::Raised;
use crate::site::Site;
use crate::{formatting, literal};

pub fn expand(input: TokenStream) -> TokenStream {
    let mut raised = Raised::default();
    let is_rust = || syn::parse2::<Expr>(input.clone()).is_ok();
    formatting::check(&input, is_rust, &mut raised);
    let top = |input: ParseStream<'_>| {
        // The call's own brackets may stand for the outer map's: `values! { "a": 1 }`.
        let is_key = input.peek2(Token![:]) && !input.peek2(Token![::]);
        if is_key || input.is_empty() {
            map(input, Site::call(), &mut raised)
        } else {
            node(input, None, &mut raised)
        }
    };
    let values = top.parse2(input).unwrap_or_else(|error| {
        raised.syntax(&error);
        quote!(::argosmith::prelude::Values::default())
    });
    raised.before(values)
}

/// A map or list under a key takes the key's position, which is where people look for it.
fn node(input: ParseStream<'_>, key: Option<Span>, raised: &mut Raised) -> Result<TokenStream> {
    let content;
    let alone = |input: ParseStream<'_>| {
        let ahead = input.fork();
        ahead.parse::<proc_macro2::TokenTree>().is_ok()
            && (ahead.is_empty() || ahead.peek(Token![,]))
    };
    if input.peek(token::Brace) {
        let braces = braced!(content in input);
        return map(
            &content,
            Site::at(key.unwrap_or(braces.span.open())),
            raised,
        );
    }
    if input.peek(token::Bracket) && alone(input) {
        let brackets = bracketed!(content in input);
        let origin = raise(&Site::at(key.unwrap_or(brackets.span.open())), raised);
        let items = separated(&content, |content| node(content, None, raised))?;
        return Ok(quote!(::argosmith::prelude::Values::list(::std::vec![#(#items),*], #origin)));
    }
    let expr: Expr = input.parse()?;
    let site = Site::of(&expr);
    let origin = raise(&site, raised);
    let data = match &expr {
        Expr::Path(path) if path.path.is_ident("null") => quote!(&()),
        // Rust would take a bare number for an `i32`, which an account id outgrows.
        _ if let Some(number) = literal::integer(&expr) => quote!(&#number),
        _ => quote_spanned!(site.first=> &(#expr)),
    };
    Ok(quote!(::argosmith::prelude::Values::of(#data, #origin)))
}

fn map(input: ParseStream<'_>, site: Site, raised: &mut Raised) -> Result<TokenStream> {
    let origin = raise(&site, raised);
    let entries = separated(input, |input| {
        let span = input.span();
        let key = key(input)?;
        if input.parse::<Option<Token![:]>>()?.is_none() {
            return Err(
                input.error("expected `:`\nhelp: write `\"key\": value`, with the key in quotes")
            );
        }
        let value = node(input, Some(span), raised)?;
        Ok(quote!((::std::string::ToString::to_string(&(#key)), #value)))
    })?;
    Ok(quote!(::argosmith::prelude::Values::map(::std::vec![#(#entries),*], #origin)))
}

fn key(input: ParseStream<'_>) -> Result<TokenStream> {
    if input.peek(token::Paren) {
        let content;
        parenthesized!(content in input);
        return content.parse();
    }
    let text = match input.parse::<Option<LitStr>>()? {
        Some(text) => text.value(),
        None => Ident::parse_any(input)
            .map_err(|_| input.error("expected a key in quotes"))?
            .unraw()
            .to_string(),
    };
    Ok(quote!(#text))
}

fn separated(
    input: ParseStream<'_>,
    mut one: impl FnMut(ParseStream<'_>) -> Result<TokenStream>,
) -> Result<Vec<TokenStream>> {
    let mut all = Vec::new();
    while !input.is_empty() {
        all.push(one(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(all)
}

fn raise(site: &Site, raised: &mut Raised) -> Literal {
    raised.at(site, || Ok(()));
    site.origin()
}

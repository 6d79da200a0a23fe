//! `#[declare]`.

use std::mem;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, ItemFn, ReturnType, Type};

use crate::findings::Raised;
use crate::site::{Site, in_build_stage};

pub fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    // The body is only passed on, and reading it would take longer than all the rest.
    let mut head: Vec<_> = item.clone().into_iter().collect();
    let body = match head.last_mut() {
        Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace => Some(mem::replace(
            body,
            Group::new(Delimiter::Brace, TokenStream::new()),
        )),
        _ => None,
    };
    let declared = syn::parse2(head.into_iter().collect())
        .map_err(|error| Error::new(error.span(), "`#[declare]` goes on a function"))
        .and_then(|function| declare(&arguments, &function, body));
    // The item stays, so that its callers give no errors of their own.
    declared.unwrap_or_else(|error| [error.to_compile_error(), item].into_iter().collect())
}

fn declare(
    arguments: &TokenStream,
    function: &ItemFn,
    body: Option<Group>,
) -> syn::Result<TokenStream> {
    let returned = validate(arguments, function)?;
    let ItemFn {
        attrs,
        vis,
        sig,
        block,
        ..
    } = function;
    // A user's `macro_rules` hands a `$body` over in an invisible group, which was read after all.
    let block = body.map_or_else(|| block.to_token_stream(), |body| body.into_token_stream());
    let name = &sig.ident;
    let site = Site::at(name.span());
    if !in_build_stage() {
        let mut raised = Raised::default();
        raised.at(&site, || Ok(()));
        let raised = raised.statements();
        let check =
            quote_spanned!(returned.span()=> ::argosmith::__private::can_declare::<#returned>(););
        return Ok(
            quote!(#[allow(dead_code, unused_braces)] #(#attrs)* #vis #sig { #raised #check #block }),
        );
    }
    let (origin, text) = (site.origin(), name.to_string());
    let entry = quote_spanned!(returned.span()=> |fleet, origin| <#returned as ::argosmith::__private::Declare>::declare(#name(), fleet, origin));
    let once = quote_spanned!(returned.span()=> ::argosmith::__private::once::<#returned>);
    Ok(quote! {
        #(#attrs)* #vis #sig {
            static __FUNCTION: ::argosmith::__private::Function =
                ::argosmith::__private::Function { module: module_path!(), name: #text, origin: ::argosmith::__private::Origin::new(#origin), declare: #entry };
            ::argosmith::__private::inventory::submit!(::argosmith::__private::Registered(&__FUNCTION));
            fn __body() -> #returned #block
            #once(&__FUNCTION, __body)
        }
    })
}

fn validate<'a>(arguments: &TokenStream, function: &'a ItemFn) -> syn::Result<&'a Type> {
    let sig = &function.sig;
    if !arguments.is_empty() {
        return Err(Error::new_spanned(
            arguments,
            "`#[declare]` takes no arguments",
        ));
    }
    if !sig.inputs.is_empty() || !sig.generics.params.is_empty() || sig.asyncness.is_some() {
        let message = "a `#[declare]` function is a plain function without arguments\nhelp: remove `#[declare]` here, and call this function from one that has it";
        return Err(Error::new(sig.ident.span(), message));
    }
    match &sig.output {
        ReturnType::Type(_, returned) => Ok(returned),
        ReturnType::Default => {
            let message = "a `#[declare]` function returns what it declares\nhelp: add its type, such as `-> RunnerPool`, and leave out the last `;`";
            Err(Error::new(sig.ident.span(), message))
        }
    }
}
